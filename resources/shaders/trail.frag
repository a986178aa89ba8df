#version 330 core

in vec3 colourOfStep;
out vec4 colour;

void main() {
  colour = vec4(colourOfStep, 1.0);
}
