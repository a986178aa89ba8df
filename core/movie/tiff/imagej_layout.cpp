#include <fmt/format.h>

#include <map>

#include "core/base/text.hpp"
#include "core/movie/tiff/tiff_layout.hpp"
#include "core/movie/units.hpp"

namespace cellreel {
namespace {

class Description {
 public:
  explicit Description(std::string_view text) {
    for (const std::string& line : split(text, "\r\n"))
      if (const auto equals = line.find('='); equals != std::string::npos)
        values_[line.substr(0, equals)] = line.substr(equals + 1);
  }
  std::string text(const std::string& key, const std::string& fallback = {}) const {
    return values_.contains(key) ? values_.at(key) : fallback;
  }
  std::optional<double> number(const std::string& key) const { return parseNumber(text(key)); }
  int count(const std::string& key) const { return greater(1, parseInteger(text(key)).value_or(1)); }

 private:
  std::map<std::string, std::string> values_;
};

/// ImageJ writes all planes back to back, and leaves out the later directories when they would lie beyond 4 GB.
void addPagesWithoutDirectories(TiffLayout& layout, std::size_t images) {
  PageInFile next = layout.pages.front();
  const u64 step = next.page.plainBytes();
  if (!next.page.plainOffset) return;
  const u64 start = *next.page.plainOffset;
  // Other programs put a directory between the planes.
  if (next.file->lastDirectory() > start && next.file->lastDirectory() < start + images * step) return;
  if (layout.pages.size() > 1 && layout.pages[1].page.plainOffset != start + step) return;
  // One directory and no second plane's worth of bytes is a single image with a stale description.
  for (u64 index = layout.pages.size(); index < images && start + (index + 1) * step <= next.file->bytes(); ++index) {
    next.page.plainOffset = start + index * step;
    layout.pages.push_back(next);
  }
}

}  // namespace

std::optional<TiffLayout> imageJLayout(const std::shared_ptr<const TiffFile>& file) {
  if (!file->description().starts_with("ImageJ=")) return {};
  const Description description(file->description());
  TiffLayout layout = plainLayout(file);
  MovieInfo& info = layout.info;
  const int images = description.count("images");
  if (file->pages().size() == 1 || file->cutShort()) addPagesWithoutDirectories(layout, images);
  info.notices.clear();
  info.channels = description.count("channels");
  info.slices = description.count("slices");
  info.frames = description.count("frames");
  const double promised = static_cast<double>(info.frames) * info.channels * info.slices;
  const auto present = static_cast<int>(layout.pages.size());
  if (promised < present || (promised > present && promised != images)) {
    if (promised > 1)
      info.notices.push_back(fmt::format("The file describes {} planes but holds {}, so they are read as a flat stack.",
                                         promised, present));
    info.channels = info.slices = 1;
    info.frames = greater(present, images);
  }
  info.calibration = {toMicrometres(file->pixelWidth(), description.text("unit")),
                      toSeconds(description.number("finterval"), description.text("tunit", "s"))};
  // This is how ImageJ stores signed 16-bit values.
  if (layout.pages.front().page.type == SampleType::UInt16 && description.text("cf") == "0" &&
      description.number("c0") == -32768 && description.number("c1") == 1)
    layout.valueOffset = -32768;
  return layout;
}

}  // namespace cellreel
