#version 330 core

uniform sampler2D pixels;
uniform vec2 origin;        // the frame's top left corner, in window pixels
uniform float texelsPerPixel;
uniform vec2 contrast;      // black and white, as the texture gives them
uniform float gamma;
uniform vec3 stops[5];
out vec4 colour;

// Where one linear tap reads texels `first` and `first + 1` by the share of each that lies in `span`, and its weight.
vec2 tapOver(vec2 span, float first) {
  vec2 shares = max(min(first + vec2(1.0, 2.0), span.y) - max(first + vec2(0.0, 1.0), span.x), 0.0);
  float weight = shares.x + shares.y;
  return vec2(first + 0.5 + shares.y / max(weight, 1e-6), weight);
}

float valueAt(vec2 texel) {
  ivec2 size = textureSize(pixels, 0);
  if (texelsPerPixel <= 1.0) return texelFetch(pixels, min(ivec2(texel), size - 1), 0).r;
  // Reduced, a pixel is the exact mean of its footprint. Beyond 24 texels a side, evenly spaced pairs stand for it.
  vec2 low = texel - texelsPerPixel / 2.0;
  vec2 high = low + texelsPerPixel;
  float stride = 2.0 * ceil(texelsPerPixel / 24.0);
  vec2 sum = vec2(0.0);
  for (float y = floor(low.y); y < high.y; y += stride) {
    vec2 row = tapOver(vec2(low.y, high.y), y);
    for (float x = floor(low.x); x < high.x; x += stride) {
      vec2 column = tapOver(vec2(low.x, high.x), x);
      sum += row.y * column.y * vec2(textureLod(pixels, vec2(column.x, row.x) / size, 0.0).r, 1.0);
    }
  }
  return sum.x / sum.y;
}

void main() {
  float value = valueAt((gl_FragCoord.xy - origin) * vec2(texelsPerPixel, -texelsPerPixel));
  if (isnan(value)) value = contrast.x;
  float place = 4.0 * pow(clamp((value - contrast.x) / (contrast.y - contrast.x), 0.0, 1.0), gamma);
  vec3 mixed = stops[0];
  for (int stop = 1; stop < 5; ++stop) mixed = mix(mixed, stops[stop], clamp(place - (stop - 1), 0.0, 1.0));
  colour = vec4(mixed, 1.0);
}
