#include <fmt/format.h>

#include <map>
#include <numeric>

#include "core/base/text.hpp"
#include "core/formats/tiff/tiff_layout.hpp"
#include "core/formats/units.hpp"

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

/// ImageJ has no channel names, but the first planes' labels often are: "DAPI", or Bio-Formats' "c:1/2 t:1/9 - name".
std::vector<std::string> channelNamesOf(const TiffFile& file, const MovieInfo& info) {
  constexpr u16 lengthsTag = 50838;
  constexpr u16 notesTag = 50839;
  const TiffDirectory::Entry notes = file.head().entry(notesTag);
  if (info.channels < 2 || notes.count == 0 || !file.binary().holds(notes.offset, notes.count)) return {};
  const std::vector<u64> lengths = file.head().numbers(lengthsTag);
  if (lengths.empty() || lengths.front() > notes.count) return {};

  const bool bigEndian = file.head().bigEndian();
  const Block kinds(file.binary(), notes.offset, lengths.front(), bigEndian);
  constexpr u32 labelKind = 0x6C61626C;  // "labl"
  u64 first = 1;
  u64 at = 4;
  for (; at + 8 <= kinds.size() && kinds.at<u32>(at) != labelKind; at += 8) first += kinds.at<u32>(at + 4);
  if (at + 8 > kinds.size() || first + info.channels > lengths.size()) return {};

  std::vector<std::string> names;
  u64 offset = std::accumulate(lengths.begin(), lengths.begin() + static_cast<i64>(first), notes.offset);
  for (int channel = 0; channel < info.channels; offset += lengths[first + channel++]) {
    constexpr u64 longestName = 200;
    const u64 bytes = lesser(lengths[first + channel], longestName);
    const std::string label = Block(file.binary(), offset, bytes, bigEndian).utf16(0, bytes / 2);
    names.push_back(label.starts_with("c:") ? std::string() : label.substr(0, label.find('\n')));
  }
  return names;
}

/// ImageJ writes all planes back to back, and leaves out the later directories when they would lie beyond 4 GB.
void addPagesWithoutDirectories(TiffLayout& layout, std::size_t images) {
  const auto& [file, page] = layout.pages.front();
  if (!page.plainOffset) return;
  const u64 start = *page.plainOffset;
  // Other programs put a directory between the planes.
  if (file->lastDirectory() > start && file->lastDirectory() < start + images * page.plainBytes()) return;
  if (layout.pages.size() > 1 && layout.pages[1].page.plainOffset != start + page.plainBytes()) return;
  layout.addPagesBackToBack(images);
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
  info.setAxes(file->path(), images, 1, 1);
  info.setAxes(file->path(), description.count("frames"), description.count("channels"), description.count("slices"));
  const i64 promised = info.planeCount();
  const auto present = static_cast<int>(layout.pages.size());
  if (promised < present || (promised > present && promised != images)) {
    if (promised > 1)
      info.notices.push_back(fmt::format("The file describes {} planes but holds {}, so they are read as a flat stack.",
                                         promised, present));
    info.channels = info.slices = 1;
    info.frames = greater(present, images);
  }
  // Bio-Formats writes the resolution in centimetres, whatever unit it names.
  const bool inCentimetres = file->measuresInCentimetres() && toMicrometres(1, description.text("unit"));
  const std::string unit = inCentimetres ? "cm" : description.text("unit");
  info.calibration = {toMicrometres(file->pixelWidth(), unit),
                      toSeconds(description.number("finterval"), description.text("tunit", "s"))};
  info.calibration.setPixelHeight(
      toMicrometres(file->pixelHeight(), inCentimetres ? unit : description.text("yunit", unit)));
  info.calibration.zStepUm = toMicrometres(std::abs(description.number("spacing").value_or(0)),
                                           description.text("zunit", description.text("unit")));
  if (const double spacing = std::abs(description.number("spacing").value_or(0));
      spacing > 0 && description.text("unit").starts_with("pixel"))
    info.calibration.zStepPx = spacing;
  info.slicesAre = Slices::Bare;
  if (description.text("cf") == "0" && description.number("c0") == -32768)
    info.notices.emplace_back(
        "ImageJ shows these signed values 32768 lower than they are stored. The stored ones are used.");
  else if (!description.text("cf").empty())
    info.notices.emplace_back(
        "The file has an ImageJ intensity calibration, which is not applied. The stored values are used.");
  info.provenance = description.text("cellreel");
  info.channelNames = channelNamesOf(*file, info);
  return layout;
}

}  // namespace cellreel
