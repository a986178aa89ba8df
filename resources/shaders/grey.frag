#version 330 core

uniform sampler2D pixels;
uniform vec2 origin;        // the frame's top left corner, in window pixels
uniform float texelsPerPixel;
uniform vec2 contrast;      // black and white, as the texture gives them
uniform float gamma;
uniform vec3 stops[5];
out vec4 colour;

float valueAt(vec2 texel) {
  ivec2 size = textureSize(pixels, 0);
  if (texelsPerPixel <= 1.0) return texelFetch(pixels, min(ivec2(texel), size - 1), 0).r;
  // Reduced, a pixel is the mean of its footprint. Each linear tap averages two texels a side.
  int taps = min(int(ceil(texelsPerPixel / 2.0)), 12);
  float sum = 0.0;
  for (int y = 0; y < taps; ++y)
    for (int x = 0; x < taps; ++x)
      sum += textureLod(pixels, (texel + ((vec2(x, y) + 0.5) / taps - 0.5) * texelsPerPixel) / size, 0.0).r;
  return sum / (taps * taps);
}

void main() {
  float value = valueAt((gl_FragCoord.xy - origin) * vec2(texelsPerPixel, -texelsPerPixel));
  float place = 4.0 * pow(clamp((value - contrast.x) / (contrast.y - contrast.x), 0.0, 1.0), gamma);
  vec3 mixed = stops[0];
  for (int stop = 1; stop < 5; ++stop) mixed = mix(mixed, stops[stop], clamp(place - (stop - 1), 0.0, 1.0));
  colour = vec4(mixed, 1.0);
}
