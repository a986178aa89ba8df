#pragma once

#include "core/base/json.hpp"
#include "core/formats/movie.hpp"

// Every result carries a JSON object that says how it was made. It also holds what some formats cannot.
namespace cellreel {

struct FrameFacts {
  int frames = 0;
  Calibration calibration{};
  /// Empty where the interval says all.
  std::vector<double> timesS{};
  /// Counted from the result's first frame. Their pixels are stand-ins.
  std::vector<int> missingFrames{};
};

void addFacts(Json& provenance, const FrameFacts& facts);
/// Of a result with several channels or slices, as `MovieInfo::numberOf` counts them.
constexpr const char* missingPlanesEntry = "missing_planes";
std::vector<i64> missingPlanesIn(const std::string& provenance);
/// Nothing unless Cellreel wrote the text.
std::optional<FrameFacts> factsIn(const std::string& provenance);

/// The file beside numbered frames that holds their provenance, from a frame's name without its number.
std::string sidecarNamed(const std::string& unnumbered);
/// The one that exists for this frame, or an empty path.
Path sidecarOf(const Path& frame);
/// How a sidecar's name ends.
constexpr const char* provenanceEntry = "cellreel.json";
/// Without its longest lists if it would not fit otherwise, or else empty.
std::string shortProvenance(const std::string& provenance, std::size_t mostBytes);
/// Of any result. Throws if it has none.
std::string readProvenance(const Path& result);

}  // namespace cellreel
