#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "core/movie/samples.hpp"

namespace cellreel {

constexpr int maxFrameSide = 32768;

struct Calibration {
  std::optional<double> pixelSizeUm;
  std::optional<double> frameIntervalS;
  bool operator==(const Calibration&) const = default;
};

struct Plane {
  int time = 0;
  int channel = 0;
  int slice = 0;
};

struct MovieInfo {
  Size size;
  int frames = 1;
  int channels = 1;
  int slices = 1;
  int positions = 1;
  SampleType sampleType = SampleType::UInt16;
  /// The first three channels are red, green and blue.
  bool colour = false;
  Calibration calibration;
  std::vector<std::string> channelNames;
  std::vector<std::string> notices;
  /// The files that hold the pixels, which no export may replace.
  std::vector<Path> files;

  i64 planeCount() const { return static_cast<i64>(frames) * channels * slices; }
  /// Channels run fastest, then slices.
  i64 numberOf(Plane plane) const {
    return plane.channel + channels * (plane.slice + static_cast<i64>(slices) * plane.time);
  }
  Plane planeAt(i64 number) const {
    return {static_cast<int>(number / channels / slices), static_cast<int>(number % channels),
            static_cast<int>(number / channels % slices)};
  }
};

/// One position of a recording. Planes are read on demand, from any thread.
class Movie {
 public:
  virtual ~Movie() = default;
  const MovieInfo& info() const { return info_; }
  /// `frame` is host memory of the movie's size and `loadedType`.
  virtual void read(Plane plane, const Frame& frame) const = 0;

 protected:
  MovieInfo info_;
};

}  // namespace cellreel
