#version 330 core

uniform usampler2D pixels;
uniform vec2 origin;
uniform float texelsPerPixel;
uniform float outlineTexels;  // 0 fills
uniform float opacity;
uniform bool isMask;
out vec4 colour;              // premultiplied

uint labelAt(vec2 texel) { return texelFetch(pixels, clamp(ivec2(floor(texel)), ivec2(0), textureSize(pixels, 0) - 1), 0).r; }

vec4 shade(vec2 texel) {
  uint label = labelAt(texel);
  vec2 reach = vec2(outlineTexels, 0.0);
  bool inside = outlineTexels > 0.0 && labelAt(texel + reach) == label && labelAt(texel - reach) == label &&
                labelAt(texel + reach.yx) == label && labelAt(texel - reach.yx) == label;
  if (label == 0u || inside) return vec4(0.0);
  if (isMask) return vec4(1.0, 0.78, 0.2, 1.0);
  // Steps of the golden ratio keep the hues of nearby numbers apart.
  float hue = float((label * 2654435769u) >> 16u) / 65536.0;
  return vec4(mix(vec3(1.0), clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0), 0.7), 1.0);
}

void main() {
  vec2 texel = (gl_FragCoord.xy - origin) * vec2(texelsPerPixel, -texelsPerPixel);
  int taps = texelsPerPixel > 1.0 ? 2 : 1;
  vec4 sum = vec4(0.0);
  for (int tap = 0; tap < taps; ++tap) sum += shade(texel + ((tap + 0.5) / taps - 0.5) * texelsPerPixel);
  colour = sum * (opacity / taps);
}
