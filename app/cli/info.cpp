#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/text.hpp"

namespace cellreel::cli {

void showInfo(MovieArguments arguments, bool json) {
  unfoldProject(arguments);
  const Source source = openSource(arguments);
  const MovieInfo& info = source.info();
  printNotices(info.notices);
  Json facts{{"width", info.size.width},
             {"height", info.size.height},
             {"frames", info.frames},
             {"channels", info.channels},
             {"slices", info.slices},
             {"positions", info.positions},
             {"dtype", nameOf(info.sampleType)},
             {"pixel_size_um", jsonOrNull(info.calibration.pixelSizeUm)},
             {"frame_interval_s", jsonOrNull(info.calibration.frameIntervalS)},
             {"channel_names", info.channelNames}};
  if (info.calibration.pixelAspect != 1) facts["pixel_aspect"] = info.calibration.pixelAspect;
  if (json || info.slices > 1) facts["z_step_um"] = jsonOrNull(info.calibration.zStepUm);
  if (info.calibration.zStepPx) facts["z_step_px"] = *info.calibration.zStepPx;
  if (json || (!info.positionList.empty() && info.positions > 1))
    facts["position_names"] = info.positionList.empty() ? Json() : Json(info.positionNames());
  Json wells = Json::array();
  for (const Position& position : placedOnPlates(positionsOf(info))) {
    // The "T3" of a file's name is more likely a time than the well T03.
    const bool shown = position.well && (!position.wellIsDoubtful ||
                                         position.file.string().find(position.well->name()) != std::string::npos);
    wells.push_back(shown ? Json(position.well->name()) : Json());
  }
  const bool hasWells = std::ranges::any_of(wells, &Json::is_string);
  if (json || hasWells) facts["wells"] = hasWells ? wells : Json();
  std::vector<int> missing;
  for (int frame = 0; frame < info.frames; ++frame)
    if (!source.has(frame)) missing.push_back(frame);
  if (json || !missing.empty()) facts["missing_frames"] = missing;
  if (json) {
    facts["frame_times_s"] = info.timesS.empty() ? Json() : Json(info.timesS);
    fmt::print("{}\n", jsonText(facts));
    return;
  }
  for (const auto& [name, value] : facts.items()) {
    std::vector<std::string> items;
    for (const Json& item : value) items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    std::string text = joined(items);
    if (value.is_null()) text = "unknown";
    if (value.is_number()) text = fmt::format("{:.7g}", value.get<double>());
    if (value.is_string()) text = value.get<std::string>();
    fmt::print("{:<18}{}\n", name, text);
  }
}

}  // namespace cellreel::cli
