#version 330 core
// One ray through a volume. Lengths are device pixels, and the box is the volume between 0 and 1.
uniform sampler3D channels[4];
uniform vec2 contrasts[4];  // black and white, as the textures give them
uniform float gammas[4];
uniform vec3 stops[20];     // five for each channel
uniform int channelCount;
uniform usampler3D labels;
uniform float opacity;      // of the cells' surfaces
uniform mat4 screenToBox;
uniform vec2 lowerLeft;
uniform vec2 perRay;
uniform vec2 depths;        // the clipping plane, and the box's far corner
uniform float stride;
uniform float pixel;        // a voxel's width, and its longest side
uniform float voxel;
uniform bool shaded;
uniform bool picking;       // the colour then holds the depth of what shows, with blue if anything does
out vec4 colour;

vec4 lookOf(uint label);

const vec3 towardsLight = vec3(-0.35, -0.5, -0.79);

vec3 inBox(vec3 way) { return mat3(screenToBox) * way; }

float shareOf(sampler3D values, vec2 contrast, vec3 place) {
  float value = textureLod(values, place, 0.0).r;
  return isnan(value) ? 0.0 : clamp((value - contrast.x) / (contrast.y - contrast.x), 0.0, 1.0);
}

vec4 sharesAt(vec3 place) {
  vec4 shares = vec4(0.0);
  if (channelCount > 0) shares[0] = shareOf(channels[0], contrasts[0], place);
  if (channelCount > 1) shares[1] = shareOf(channels[1], contrasts[1], place);
  if (channelCount > 2) shares[2] = shareOf(channels[2], contrasts[2], place);
  if (channelCount > 3) shares[3] = shareOf(channels[3], contrasts[3], place);
  return shares;
}

float greatestOf(vec4 shares) { return max(max(shares[0], shares[1]), max(shares[2], shares[3])); }

vec3 colourOf(vec4 shares) {
  vec3 sum = vec3(0.0);
  for (int channel = 0; channel < channelCount; ++channel) {
    float place = 4.0 * pow(shares[channel], gammas[channel]);
    int below = min(int(place), 3);
    sum += mix(stops[5 * channel + below], stops[5 * channel + below + 1], place - below);
  }
  return min(sum, 1.0);
}

uint labelAt(vec3 place) { return textureLod(labels, place, 0.0).r; }

// How far a place belongs to a cell, between the middles of the voxels.
float shareIn(uint label, vec3 place) {
  vec3 size = vec3(textureSize(labels, 0));
  vec3 first = floor(place * size - 0.5);
  vec3 beyond = place * size - 0.5 - first;
  float sum = 0.0;
  for (int corner = 0; corner < 8; ++corner) {
    vec3 side = vec3(corner & 1, (corner >> 1) & 1, corner >> 2);
    vec3 weights = mix(1.0 - beyond, beyond, side);
    if (labelAt((first + side + 0.5) / size) == label) sum += weights.x * weights.y * weights.z;
  }
  return sum;
}

// The way out of the cell is taken over more than a voxel, so that the slices leave no terraces.
vec3 surfaceAt(uint label, vec3 place, bool cut) {
  vec3 outward = vec3(0.0, 0.0, -1e-3);
  for (int corner = 0; corner < 14 && !cut; ++corner) {
    vec3 way = corner < 8 ? (vec3(corner & 1, (corner >> 1) & 1, corner >> 2) * 2.0 - 1.0) * 0.577
                          : vec3(equal(ivec3(corner / 2), ivec3(4, 5, 6))) * float((corner & 1) * 2 - 1);
    outward -= way * shareIn(label, place + inBox(way) * max(1.3 * voxel, 2.2 * pixel));
  }
  float lit = max(dot(normalize(outward), towardsLight), 0.0);
  vec4 look = lookOf(label);
  return mix(look.rgb, vec3(1.0), 0.75 * look.a) * (0.25 + 0.72 * lit) + 0.2 * pow(lit, 24.0);
}

// The first and the last depth within the box.
vec2 spanOf(vec3 start, vec3 way) {
  way = mix(way, vec3(1e-9), lessThan(abs(way), vec3(1e-9)));
  vec3 first = min(-start / way, (1.0 - start) / way);
  vec3 last = max(-start / way, (1.0 - start) / way);
  return vec2(max(max(first.x, first.y), max(first.z, depths.x)), min(min(last.x, last.y), last.z));
}

void main() {
  vec3 start = (screenToBox * vec4(lowerLeft + gl_FragCoord.xy * perRay, 0.0, 1.0)).xyz;
  vec3 way = inBox(vec3(0.0, 0.0, 1.0));
  vec2 span = spanOf(start, way);
  vec4 brightest = vec4(0.0);
  vec4 cloud = vec4(0.0);  // premultiplied
  uint label = 0u;
  float atLabel = 0.0;
  float atPeak = 0.0;
  float peak = 0.0;
  for (float depth = span.x + 0.01; depth < span.y && cloud.a < 0.98; depth += stride) {
    vec3 place = start + depth * way;
    if (opacity > 0.0 && label == 0u) {
      label = labelAt(place);
      atLabel = depth;
    }
    if (label != 0u && opacity >= 1.0) break;
    vec4 shares = sharesAt(place);
    float weight = greatestOf(shares);
    brightest = max(brightest, shares);
    if (shaded) {
      // The dimmest values are noise, which would add up to a fog.
      float density = smoothstep(0.15, 1.0, weight);
      float lit = density > 0.0 ? weight - greatestOf(sharesAt(place + inBox(towardsLight) * 1.5 * voxel)) : 0.0;
      weight = (1.0 - cloud.a) * (1.0 - exp(-density * stride / pixel));
      if (density > 0.0) cloud += weight * vec4(colourOf(shares / sqrt(greatestOf(shares))) * clamp(0.55 + 1.4 * lit, 0.3, 1.25), 1.0);
    }
    if (weight > peak) {
      peak = weight;
      atPeak = depth;
    }
  }
  if (picking) {
    // A little way into a cell, so that the place is surely its own.
    for (int inward = 0; inward < 3 && label != 0u; ++inward)
      if (labelAt(start + (atLabel + pixel) * way) == label) atLabel += pixel;
    float share = 255.0 * ((label != 0u ? atLabel : atPeak) - depths.x) / (depths.y - depths.x);
    colour = vec4(floor(share) / 255.0, fract(share), label != 0u || greatestOf(brightest) > 0.2 ? 1.0 : 0.0, 1.0);
    return;
  }
  colour = vec4(span.x >= span.y ? vec3(0.0) : shaded ? cloud.rgb : colourOf(brightest), 1.0);
  if (label == 0u) return;
  bool cut = atLabel < span.x + stride;
  for (float jump = stride / 2.0; jump > stride / 10.0 && !cut; jump /= 2.0)
    atLabel += shareIn(label, start + atLabel * way) > 0.5 ? -jump : jump;
  colour.rgb = mix(colour.rgb, surfaceAt(label, start + atLabel * way, cut), opacity);
}
