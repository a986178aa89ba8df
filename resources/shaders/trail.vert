#version 330 core

// Each instance is one step of a trail, drawn as a strip of four corners.
layout(location = 0) in vec4 ends;  // in window pixels, from the top left
layout(location = 1) in vec3 tint;
uniform vec2 viewport;
uniform float width;
out vec3 colourOfStep;

void main() {
  vec2 way = ends.zw - ends.xy;
  vec2 along = way / max(length(way), 1e-6) * width / 2.0;
  vec2 place = (gl_VertexID < 2 ? ends.xy - along : ends.zw + along) + vec2(-along.y, along.x) * (gl_VertexID % 2 * 2 - 1);
  gl_Position = vec4((place / viewport * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
  colourOfStep = tint;
}
