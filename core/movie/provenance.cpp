#include "core/movie/provenance.hpp"

#include <fmt/format.h>
#include <zip.h>

#include "core/base/error.hpp"
#include "core/movie/open_movie.hpp"
#include "core/movie/units.hpp"

namespace cellreel {
namespace {

std::string provenanceInZip(const Path& path) {
  const std::unique_ptr<zip_t, decltype(&zip_discard)> zip(zip_open(path.string().c_str(), ZIP_RDONLY, nullptr),
                                                           zip_discard);
  zip_stat_t entry{};
  if (!zip || zip_stat(zip.get(), provenanceEntry, 0, &entry) != 0 || entry.size > maxMetadataBytes) return {};
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(zip.get(), provenanceEntry, 0), zip_fclose);
  std::string text(entry.size, '\0');
  return file && zip_fread(file.get(), text.data(), text.size()) == std::ssize(text) ? text : std::string();
}

}  // namespace

void addFacts(Json& provenance, const FrameFacts& facts) {
  provenance["frames"] = facts.frames;
  if (facts.calibration.pixelSizeUm) provenance["pixel_size_um"] = *facts.calibration.pixelSizeUm;
  if (facts.calibration.frameIntervalS) provenance["frame_interval_s"] = *facts.calibration.frameIntervalS;
  if (!facts.timesS.empty()) provenance["times_s"] = facts.timesS;
  if (!facts.missingFrames.empty()) provenance["missing_frames"] = facts.missingFrames;
}

std::optional<FrameFacts> factsIn(const std::string& provenance) {
  if (provenance.empty()) return {};
  try {
    const Json json = parseJson(provenance);
    if (!json.value("program", "").starts_with("Cellreel")) return {};
    return FrameFacts{
        json.value("frames", 0),
        {toMicrometres(json.value("pixel_size_um", 0.0), "um"), toSeconds(json.value("frame_interval_s", 0.0), "s")},
        json.value("times_s", std::vector<double>()),
        json.value("missing_frames", std::vector<int>())};
  } catch (const std::exception&) {
    return {};  // other programs keep their own text in the same places
  }
}

Path sidecarOf(const Path& frame) {
  constexpr std::string_view digits = "0123456789";
  std::string stem = frame.stem().string();
  if (const auto last = stem.find_last_of(digits); last != std::string::npos) {
    const auto first = stem.find_last_not_of(digits, last) + 1;
    stem.erase(first, last + 1 - first);
  }
  return frame.parent_path() / (stem + "cellreel.json");
}

std::string readProvenance(const Path& result) {
  std::string text;
  if (result.filename().string().ends_with(provenanceEntry))
    text = readTextFile(result, "description", maxMetadataBytes);
  else if (std::filesystem::is_regular_file(result) && std::filesystem::is_regular_file(sidecarOf(result)) &&
           sidecarOf(result).stem() != result.stem().string() + "cellreel")
    return readProvenance(sidecarOf(result));
  else if (extensionOf(result) == ".zip")
    text = provenanceInZip(result);
  else
    text = openMovie(result.string())->info().provenance;
  if (!factsIn(text))
    throw InputError(fmt::format("{} was not written by Cellreel, so it holds no recipe.", inQuotes(result)));
  return text;
}

}  // namespace cellreel
