#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "core/base/text.hpp"

namespace cellreel::cli {

void printNotices(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) fmt::print(stderr, "Note: {}\n", notice);
}

void showInfo(const MovieArguments& arguments, bool json) {
  const Source source(openMovie(arguments.location, arguments.options), arguments.selection);
  const MovieInfo& info = source.info();
  printNotices(info.notices);
  const Json facts{{"width", info.size.width},
                   {"height", info.size.height},
                   {"frames", info.frames},
                   {"channels", info.channels},
                   {"slices", info.slices},
                   {"positions", info.positions},
                   {"dtype", nameOf(info.sampleType)},
                   {"pixel_size_um", jsonOrNull(info.calibration.pixelSizeUm)},
                   {"frame_interval_s", jsonOrNull(info.calibration.frameIntervalS)},
                   {"channel_names", info.channelNames}};
  if (json) {
    fmt::print("{}\n", jsonText(facts));
    return;
  }
  for (const auto& [name, value] : facts.items()) {
    std::string text = joined(info.channelNames);
    if (value.is_null()) text = "unknown";
    if (value.is_number()) text = fmt::format("{:.7g}", value.get<double>());
    if (value.is_string()) text = value.get<std::string>();
    fmt::print("{:<18}{}\n", name, text);
  }
}

}  // namespace cellreel::cli
