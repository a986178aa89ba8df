#include <cmath>
#include <functional>

#include "core/base/text.hpp"
#include "core/formats/tiff/tiff_layout.hpp"
#include "core/formats/units.hpp"
#include "core/formats/xml.hpp"

namespace cellreel {
namespace {

constexpr u16 settingsTag = 33628;
constexpr u16 planesTag = 33629;
constexpr double secondsInADay = 86400;

std::optional<double> stackPixelSize(const TiffFile& file) {
  const BinaryFile& binary = file.binary();
  const TiffDirectory::Entry entry = file.head().entry(settingsTag);
  const Block pairs(binary, entry.field, 8 * entry.count);
  std::map<u32, u32> settings;
  for (u64 at = 0; at < pairs.size(); at += 8) settings[pairs.at<u32>(at)] = pairs.at<u32>(at + 4);
  constexpr u32 calibrated = 3;
  constexpr u32 pixelWidth = 4;
  constexpr u32 unit = 6;
  if (settings[calibrated] == 0 || settings[pixelWidth] == 0 || settings[unit] == 0) return {};
  const Block ratio(binary, settings[pixelWidth], 8);
  const u32 length = fieldAt<u32>(binary, settings[unit]);
  return toMicrometres(static_cast<double>(ratio.at<u32>(0)) / ratio.at<u32>(4),
                       Block(binary, settings[unit] + 4ULL, length).name(0, length));
}

TiffLayout stackLayout(const TiffPointer& file) {
  TiffLayout layout = plainLayout(file);
  MovieInfo& info = layout.info;
  info.calibration.pixelSizeUm = stackPixelSize(*file);
  const TiffDirectory::Entry entry = file->head().entry(planesTag);
  if (entry.count == 0 || layout.pages.size() > 1) return layout;

  info.setAxes(file->path(), static_cast<i64>(entry.count), 1, 1);
  if (entry.count > 1 && !layout.pages.front().page.plainOffset)
    failToRead(file->path(),
               "compressed MetaMorph stacks are not supported. Save it uncompressed, or from Fiji as TIFF");
  layout.addPagesBackToBack(entry.count);

  constexpr u64 recordBytes = 24;
  if (!file->binary().holds(entry.field, entry.count * recordBytes)) return layout;
  const Block records(file->binary(), entry.field, entry.count * recordBytes);
  bool stepsInDepth = false;
  for (u64 at = 0; at < records.size(); at += recordBytes) {
    stepsInDepth = stepsInDepth || records.at<u32>(at) != 0;
    info.timesS.push_back(records.at<u32>(at + 8) * secondsInADay + records.at<u32>(at + 12) / 1000.0);
  }
  if (stepsInDepth) {
    std::swap(info.frames, info.slices);
    info.timesS.resize(1);
    info.calibration.zStepUm =
        toMicrometres(std::abs(1.0 * records.at<std::int32_t>(0) / records.at<std::int32_t>(4)), "um");
  }
  return layout;
}

/// From "20230222 09:31:30.123".
double secondsOf(const std::string& stamp) {
  const std::vector<std::string> parts = split(stamp, " :");
  if (parts.size() != 4 || parts[0].size() != 8) return NAN;
  const int date = greater(0, parseInteger(parts[0]).value_or(0));
  const int year = date / 10000;
  const int month = date / 100 % 100;
  return daysOfDate(year, month, date % 100) * secondsInADay + parseNumber(parts[1]).value_or(NAN) * 3600 +
         parseNumber(parts[2]).value_or(NAN) * 60 + parseNumber(parts[3]).value_or(NAN);
}

TiffLayout seriesLayout(const TiffPointer& file) {
  TiffLayout layout = plainLayout(file);
  MovieInfo& info = layout.info;
  std::vector<std::optional<double>> depths;
  for (const TiffPage& page : file->pages()) {
    const std::string text = TiffDirectory(file->binary(), page.directory).text(TiffFile::descriptionTag);
    std::map<std::string, std::string> notes;
    if (text.starts_with("<MetaData>")) {
      const pugi::xml_document xml = parseXml(file->path(), text);
      for (const pugi::xml_node note : xml.child("MetaData").child("PlaneInfo").children())
        notes[note.attribute("id").value()] = note.attribute("value").value();
    }
    info.timesS.push_back(secondsOf(notes["acquisition-time-local"]));
    depths.push_back(parseNumber(notes["z-position"]));
    if (notes["spatial-calibration-state"] == "on")
      info.calibration.pixelSizeUm =
          toMicrometres(parseNumber(notes["spatial-calibration-x"]), notes["spatial-calibration-units"]);
    if (info.channelNames.empty()) info.channelNames = {notes["_IllumSetting_"]};
  }
  // An autofocus moves a movie up and down, but only a stack moves one way throughout.
  if (std::ranges::adjacent_find(depths, std::greater_equal()) == depths.end() ||
      std::ranges::adjacent_find(depths, std::less_equal()) == depths.end()) {
    const double span = depths.back().value_or(NAN) - depths.front().value_or(NAN);
    info.calibration.zStepUm = toMicrometres(std::abs(span) / (info.frames - 1), "um");
    std::swap(info.frames, info.slices);
    info.timesS.resize(1);
  }
  return layout;
}

}  // namespace

std::optional<TiffLayout> metaMorphLayout(const TiffPointer& file) {
  if (file->description().starts_with("<MetaData>")) return seriesLayout(file);
  if (file->head().has(settingsTag) || file->head().has(planesTag)) return stackLayout(file);
  return {};
}

}  // namespace cellreel
