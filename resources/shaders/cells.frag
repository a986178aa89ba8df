#version 330 core
// The colour of a cell, for the shaders that are linked with this.
uniform usampler2D cells;     // rising labels, each with its colour as ARGB; A is 0 unless it is marked
uniform int cellCount;
uniform vec3 usualColour;     // of a mask, and of a label that `cells` lacks

uvec2 cellAt(int index) {
  int width = textureSize(cells, 0).x;
  return texelFetch(cells, ivec2(index % width, index / width), 0).rg;
}

vec4 lookOf(uint label) {
  int low = 0;
  for (int high = cellCount; low < high;) {
    int middle = (low + high) / 2;
    if (cellAt(middle).r < label) low = middle + 1;
    else high = middle;
  }
  if (low == cellCount || cellAt(low).r != label) return vec4(usualColour, 0.0);
  return vec4((uvec4(cellAt(low).g) >> uvec4(16, 8, 0, 24)) & 255u) / 255.0;
}
