#version 330 core

uniform usampler2D pixels;
uniform vec2 origin;
uniform float texelsPerPixel;
uniform float outlineTexels;
uniform float fill;           // the strength within the outline
uniform float markedFill;
uniform float opacity;
out vec4 colour;              // premultiplied

uint labelAt(vec2 texel) {
  return texelFetch(pixels, clamp(ivec2(floor(texel)), ivec2(0), textureSize(pixels, 0) - 1), 0).r;
}

// Darkens the pixels just within an outline, which a bright field or composite would drown.
const float rim = 0.8;

vec4 lookOf(uint label);

bool liesInside(vec2 texel, uint label, float depth) {
  vec2 reach = vec2(depth, 0.0);
  return labelAt(texel + reach) == label && labelAt(texel - reach) == label && labelAt(texel + reach.yx) == label &&
         labelAt(texel - reach.yx) == label;
}

vec4 shade(vec2 texel) {
  uint label = labelAt(texel);
  if (label == 0u) return vec4(0.0);
  bool inside = liesInside(texel, label, outlineTexels);
  if (inside && fill + markedFill == 0.0)
    return vec4(0.0, 0.0, 0.0, liesInside(texel, label, 2.0 * outlineTexels) ? 0.0 : rim);
  vec4 look = lookOf(label);
  if (look.a > 0.0) return inside ? vec4(look.rgb, 1.0) * max(fill, markedFill) : vec4(1.0);
  return vec4(look.rgb, 1.0) * (inside ? fill : 1.0);
}

void main() {
  vec2 texel = (gl_FragCoord.xy - origin) * vec2(texelsPerPixel, -texelsPerPixel);
  int taps = texelsPerPixel > 1.0 ? 2 : 1;
  vec4 sum = vec4(0.0);
  for (int tap = 0; tap < taps; ++tap) sum += shade(texel + ((tap + 0.5) / taps - 0.5) * texelsPerPixel);
  colour = sum * (opacity / taps);
}
