#include "core/formats/sequence/plate_index.hpp"

#include <fmt/format.h>
#include <climits>
#include <map>
#include <set>

#include "core/base/point.hpp"
#include "core/base/text.hpp"
#include "core/formats/units.hpp"
#include "core/formats/xml.hpp"

namespace cellreel {
namespace {

constexpr const char* yokogawaRecords = "MeasurementData.mlf";
constexpr const char* cq1Index = "MeasurementResult.ome.xml";

bool isOperettaIndex(const Path& file) {
  return extensionOf(file) == ".xml" && lowerCase(file.filename().string()).starts_with("index.");
}

/// The frames' folder, and the two above it.
std::vector<Path> foldersAround(const FolderReading& reading) {
  std::vector<Path> folders{fullPath(reading.names.front().path).parent_path()};
  while (folders.size() < 3) folders.push_back(folders.back().parent_path());
  return folders;
}

/// Empty if there is no such file.
pugi::xml_document plateIndexIn(const Path& file) {
  // A screen's index describes each of its many images.
  constexpr std::size_t mostBytes = std::size_t{1} << 30U;
  constexpr int mostTags = 40'000'000;
  if (!isFile(file)) return {};
  return parseXml(file, readTextFile(file, "plate's index", mostBytes), pugi::encoding_auto, mostTags);
}

/// Notes what an index says about each image that is there.
class IndexedFrames {
 public:
  explicit IndexedFrames(FolderReading& reading) : reading_(reading) {
    for (FrameName& name : reading.names) byFile_[lowerCase(name.path.filename().string())] = &name;
  }

  FrameName* find(const std::string& url) const {
    const std::string file = lowerCase(trimmed(url.substr(url.find_last_of("/\\") + 1)));
    return byFile_.contains(file) ? byFile_.at(file) : nullptr;
  }

  void noteDepth(const FrameName& name, std::optional<double> depthUm) {
    const auto slice = parseNumber(name.slice);
    if (!slice || !depthUm || reading_.calibration.zStepUm) return;
    const Point first =
        depths_.try_emplace({name.position, name.channel, name.time}, Point{*slice, *depthUm}).first->second;
    if (first.x != *slice)
      reading_.calibration.zStepUm = toMicrometres(std::abs((*depthUm - first.y) / (*slice - first.x)), "um");
  }

 private:
  FolderReading& reading_;
  std::map<std::string, FrameName*> byFile_;
  /// The first slice that was seen of each stack, and its depth.
  std::map<std::array<std::string, 3>, Point> depths_;
};

Path findOperettaIndex(const FolderReading& reading) {
  for (const Path& folder : foldersAround(reading))
    for (const bool apart : {false, true}) {
      std::set<Path> found;
      std::error_code ignored;
      for (const auto& entry : std::filesystem::directory_iterator(apart ? folder / "index" : folder, ignored))
        if (apart ? extensionOf(entry.path()) == ".xml" : isOperettaIndex(entry.path())) found.insert(entry.path());
      if (!found.empty()) return *found.begin();
    }
  return {};
}

/// Harmony gives lengths in metres, unless it names another unit.
std::optional<double> micrometresIn(pugi::xml_node length) {
  const auto value = parseNumber(length.child_value());
  const auto factor = toMicrometres(1, length.attribute("Unit").as_string("m"));
  return value && factor ? std::optional(*value * *factor) : std::nullopt;
}

void readYokogawaRecords(const Path& folder, FolderReading& reading) {
  const pugi::xml_document details = plateIndexIn(folder / "MeasurementDetail.mrf");
  const pugi::xml_node detail = childNamed(details, "MeasurementDetail");
  const pugi::xml_document settings =
      plateIndexIn(folder / Path(detail.attribute("bts:MeasurementSettingFileName").value()).filename());
  std::map<std::string, std::string> channelNames;
  for (const pugi::xml_node channel : childNamed(settings.document_element(), "ChannelList").children()) {
    const std::string target = channel.attribute("bts:Target").value();
    channelNames[channel.attribute("bts:Ch").value()] =
        target.empty() ? channel.attribute("bts:Acquisition").value() : target;
  }
  for (const pugi::xml_node channel : childrenNamed(detail, "MeasurementChannel")) {
    if (reading.calibration.pixelSizeUm && channel.attribute("bts:Ch").value() != reading.names.front().channel)
      continue;
    reading.calibration.pixelSizeUm = toMicrometres(numberIn(channel, "bts:HorizontalPixelDimension"), "um");
    reading.calibration.setPixelHeight(toMicrometres(numberIn(channel, "bts:VerticalPixelDimension"), "um"));
  }
  for (FrameName& name : reading.names) name.channelName = channelNames[name.channel];

  IndexedFrames frames(reading);
  const pugi::xml_document records = plateIndexIn(folder / yokogawaRecords);
  for (const pugi::xml_node record : records.document_element().children())
    if (FrameName* name = frames.find(record.child_value())) {
      name->timeS = secondsOfStamp(record.attribute("bts:Time").value());
      frames.noteDepth(*name, numberIn(record, "bts:Z"));
      if (const auto well = Well::at(record.attribute("bts:Row").as_int(), record.attribute("bts:Column").as_int()))
        name->place.well = well;
    }
}

/// Returns the number of the plate's columns, or 0.
int readCq1Index(const Path& file, FolderReading& reading) {
  const pugi::xml_document index = plateIndexIn(file);
  const auto images = childrenNamed(index.document_element(), "Image");
  // The first may be a map of the plate.
  if (const pugi::xml_node pixels = images.empty() ? pugi::xml_node() : childNamed(images.back(), "Pixels")) {
    reading.calibration = {.pixelSizeUm = toMicrometres(numberIn(pixels, "PhysicalSizeX"), "um"),
                           .frameIntervalS = toSeconds(numberIn(pixels, "TimeIncrement"), "s"),
                           .zStepUm = toMicrometres(numberIn(pixels, "PhysicalSizeZ"), "um")};
    const auto channels = childrenNamed(pixels, "Channel");
    for (FrameName& name : reading.names)
      if (const int channel = parseInteger(name.channel).value_or(0); channel > 0 && channel <= std::ssize(channels))
        name.channelName = channels[channel - 1].attribute("Name").value();
  }
  return childNamed(index.document_element(), "Plate").attribute("Columns").as_int();
}

/// Of the usual plates that have these wells, that on which they fill the smallest rectangle.
int likeliestColumns(const std::set<int>& numbers) {
  return std::ranges::min(std::array{12, 24, 48}, {}, [&](int columns) {
    if (*numbers.rbegin() > columns * columns * 2 / 3) return INT_MAX;
    std::set<int> used;
    for (const int number : numbers) used.insert((number - 1) % columns);
    return (*used.rbegin() - *used.begin() + 1) *
           ((*numbers.rbegin() - 1) / columns - (*numbers.begin() - 1) / columns + 1);
  });
}

void placeNumberedWells(int columns, FolderReading& reading) {
  std::set<int> numbers;
  for (const FrameName& name : reading.names)
    if (!name.place.well && name.wellNumber > 0) numbers.insert(*name.wellNumber);
  if (numbers.empty()) return;
  if (columns < 1) {
    columns = likeliestColumns(numbers);
    reading.notices.push_back(
        fmt::format("The wells are only numbered, and {} is missing. A plate of {} wells is assumed.", cq1Index,
                    columns * columns * 2 / 3));
  }
  for (FrameName& name : reading.names)
    if (!name.place.well && name.wellNumber > 0)
      name.place.well = Well::at((*name.wellNumber - 1) / columns + 1, (*name.wellNumber - 1) % columns + 1);
}

}  // namespace

bool isPlateIndex(const Path& file) {
  return isOperettaIndex(file) || file.filename() == yokogawaRecords || file.filename() == cq1Index ||
         extensionOf(file) == ".wpi" || extensionOf(file) == ".mrf";
}

void addOperettaIndex(FolderReading& reading) {
  const pugi::xml_document index = plateIndexIn(findOperettaIndex(reading));
  const pugi::xml_node root = index.document_element();
  // Newer versions say once for each channel what older ones repeat for each image.
  std::map<std::string, pugi::xml_node> channels;
  for (const pugi::xml_node map : root.child("Maps").children("Map"))
    for (const pugi::xml_node entry : map.children("Entry"))
      if (!entry.child("ChannelName").empty()) channels[entry.attribute("ChannelID").value()] = entry;
  const bool hasOffsets =
      !root.child("Images")
           .find_child([](pugi::xml_node image) { return parseNumber(image.child_value("MeasurementTimeOffset")) > 0; })
           .empty();

  IndexedFrames frames(reading);
  for (const pugi::xml_node image : root.child("Images").children("Image")) {
    FrameName* name = frames.find(image.child_value("URL"));
    if (name == nullptr) continue;
    const auto fact = [&](const char* tag) {
      return image.child(tag).empty() ? channels[image.child_value("ChannelID")].child(tag) : image.child(tag);
    };
    name->channelName = fact("ChannelName").child_value();
    name->timeS = hasOffsets ? parseNumber(image.child_value("MeasurementTimeOffset"))
                             : secondsOfStamp(image.child_value("AbsTime"));
    frames.noteDepth(*name,
                     micrometresIn(image.child(image.child("PositionZ").empty() ? "AbsPositionZ" : "PositionZ")));
    if (reading.calibration.pixelSizeUm) continue;
    reading.calibration.pixelSizeUm = toMicrometres(micrometresIn(fact("ImageResolutionX")), "um");
    reading.calibration.setPixelHeight(micrometresIn(fact("ImageResolutionY")));
  }
}

void addYokogawaIndex(FolderReading& reading) {
  int columns = 0;
  const std::vector<Path> folders = foldersAround(reading);
  for (const Path& folder : {folders[0], folders[1]}) {
    if (isThere(folder / cq1Index))
      columns = readCq1Index(folder / cq1Index, reading);
    else if (isThere(folder / yokogawaRecords))
      readYokogawaRecords(folder, reading);
    else
      continue;
    break;
  }
  placeNumberedWells(columns, reading);
}

}  // namespace cellreel
