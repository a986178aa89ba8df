#include "core/formats/provenance.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/units.hpp"
#include "core/formats/zip_reader.hpp"

namespace cellreel {
namespace {

std::string provenanceInZip(const Path& path) {
  std::string text = readZipComment(path);
  // Version 0.1.0 wrote an entry.
  readZipEntries(
      path, maxMetadataBytes, [](const std::string& name) { return name == provenanceEntry; },
      [&](const std::string& /*name*/, std::string bytes) { text = std::move(bytes); });
  return text;
}

}  // namespace

void addFacts(Json& provenance, const FrameFacts& facts) {
  provenance["frames"] = facts.frames;
  if (facts.calibration.pixelSizeUm) provenance["pixel_size_um"] = *facts.calibration.pixelSizeUm;
  if (facts.calibration.pixelAspect != 1) provenance["pixel_aspect"] = facts.calibration.pixelAspect;
  if (facts.calibration.zStepUm) provenance["z_step_um"] = *facts.calibration.zStepUm;
  if (facts.calibration.zStepPx) provenance["z_step_px"] = *facts.calibration.zStepPx;
  if (facts.calibration.frameIntervalS) provenance["frame_interval_s"] = *facts.calibration.frameIntervalS;
  if (!facts.timesS.empty()) provenance["times_s"] = facts.timesS;
  if (!facts.missingFrames.empty()) provenance["missing_frames"] = facts.missingFrames;
}

std::string shortProvenance(const std::string& provenance, std::size_t mostBytes) {
  if (provenance.size() <= mostBytes) return provenance;
  Json json = parseJson(provenance);
  json.erase("times_s");
  json["recipe"].erase("markup");
  const std::string text = jsonText(json, -1);
  return text.size() <= mostBytes ? text : "";
}

std::optional<FrameFacts> factsIn(const std::string& provenance) {
  if (provenance.empty()) return {};
  try {
    const Json json = parseJson(provenance);
    if (!json.value("program", "").starts_with("Cellreel")) return {};
    return FrameFacts{
        json.value("frames", 0),
        {toMicrometres(json.value("pixel_size_um", 0.0), "um"), toSeconds(json.value("frame_interval_s", 0.0), "s"),
         clamped(json.value("pixel_aspect", 1.0), 1e-3, 1e3), toMicrometres(json.value("z_step_um", 0.0), "um"),
         json.value("z_step_px", 0.0) > 0 ? std::optional(json.value("z_step_px", 0.0)) : std::nullopt},
        json.value("times_s", std::vector<double>()),
        json.value("missing_frames", std::vector<int>())};
  } catch (const std::exception&) {
    return {};  // other programs keep their own text in the same places
  }
}

std::vector<i64> missingPlanesIn(const std::string& provenance) {
  try {
    return parseJson(provenance).value(missingPlanesEntry, std::vector<i64>());
  } catch (const std::exception&) {
    return {};
  }
}

std::string sidecarNamed(const std::string& unnumbered) {
  const auto dot = unnumbered.rfind('.');
  return unnumbered.substr(0, dot) + (lowerCase(unnumbered).ends_with(".png") ? "png-" : "") + provenanceEntry;
}

Path sidecarOf(const Path& frame) {
  const std::string name = frame.filename().string();
  const auto digitAt = [&](std::size_t index) { return name[index] >= '0' && name[index] <= '9'; };
  // Any of the name's numbers may be the frame's, as in "well2007_ch1.tif".
  for (std::size_t end = frame.stem().string().size(); end > 0; --end)
    for (std::size_t start = end; !digitAt(end) && start > 0 && digitAt(start - 1); --start) {
      Path sidecar = frame.parent_path() / sidecarNamed(name.substr(0, start - 1) + name.substr(end));
      if (isFile(sidecar)) return sidecar;
    }
  return {};
}

std::string readProvenance(const Path& result) {
  std::string text;
  if (result.filename().string().ends_with(provenanceEntry))
    text = readTextFile(result, "description", maxMetadataBytes);
  else if (extensionOf(result) == ".zip")
    text = provenanceInZip(result);
  else
    text = openMovie(result.string())->info().provenance;
  if (const Path sidecar = sidecarOf(result); !factsIn(text) && !sidecar.empty()) return readProvenance(sidecar);
  if (!factsIn(text))
    throw InputError(fmt::format("{} was not written by Cellreel, so it holds no recipe.", inQuotes(result)));
  return text;
}

}  // namespace cellreel
