#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/formats/czi/czi_segments.hpp"
#include "core/formats/last_parsed.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/units.hpp"
#include "core/formats/xml.hpp"

namespace cellreel {
namespace {

class CziMovie final : public FileMovie {
 public:
  CziMovie(const Path& path, std::optional<int> position) : FileMovie(path) {
    static LastParsed<CziContents> last;
    const auto parsed = last.of(path, [&] { return std::make_shared<const CziContents>(readCziContents(file_)); });
    const CziContents& contents = *parsed;
    if (contents.subblocks.empty()) file_.fail("it is cut short before the end of its first frame");
    const std::vector<int> scenes = keepOnePlace(contents.subblocks, position);
    layOutAxes();
    // With no second plane to compare, a part of a mosaic would pass for all of it.
    if (contents.recovered && info_.planeCount() == 1) file_.fail("it is cut short before the end of its first frame");
    if (!contents.xml.empty()) readMetadata(parseXml(path, contents.xml), scenes);
    // With several scenes or slices, some files stamp more than each time point.
    if (std::ssize(contents.stampsS) >= info_.frames && std::ssize(contents.stampsS) < 2 * info_.frames)
      info_.timesS.assign(contents.stampsS.begin(), contents.stampsS.begin() + info_.frames);
    keepWholeFrames(path);
    if (contents.recovered && info_.notices.empty())
      info_.noteShortfall(inQuotes(path) + " is cut short: only its whole frames are used.");
  }

  bool has(Plane plane) const override { return std::ssize(tilesOf(plane)) >= tilesInAPlane_; }

  void read(Plane plane, const Frame& frame) const override {
    const auto tiles = tilesOf(plane);
    if (tiles.size() != 1 || tiles.front().size != info_.size) std::memset(frame.data(), 0, frame.bytes());
    for (const CziSubblock& tile : tiles)
      readCziSubblock(file_, tile, lesser(channels_.at(plane.channel).second, tile.samples - 1), frame,
                      static_cast<int>(tile.left), static_cast<int>(tile.top));
  }

 private:
  static auto planeOf(const CziSubblock& subblock) {
    return std::tuple(subblock.time, subblock.channel, subblock.slice);
  }

  std::span<const CziSubblock> tilesOf(Plane plane) const {
    return std::ranges::equal_range(
        subblocks_, std::tuple<i64, i64, i64>(plane.time, channels_.at(plane.channel).first, plane.slice), {}, planeOf);
  }

  /// Returns the scene of each position.
  std::vector<int> keepOnePlace(const std::vector<CziSubblock>& all, std::optional<int> position) {
    std::set<std::array<int, 5>> places;
    for (const CziSubblock& subblock : all) places.insert(subblock.place);
    info_.setPosition(position, std::ssize(places));
    const auto wanted = *std::next(places.begin(), info_.position);
    std::ranges::copy_if(all, std::back_inserter(subblocks_),
                         [&](const CziSubblock& each) { return each.place == wanted; });
    std::vector<int> scenes;
    scenes.reserve(places.size());
    for (const auto& place : places) scenes.push_back(place.front());
    return scenes;
  }

  void readScenes(pugi::xml_node list, const std::vector<int>& scenes) {
    std::map<int, Position> byIndex;
    for (const pugi::xml_node scene : childrenNamed(list, "Scene")) {
      const pugi::xml_node shape = scene.child("Shape");
      const auto well = Well::at(shape.child("RowIndex").text().as_int(), shape.child("ColumnIndex").text().as_int());
      byIndex[scene.attribute("Index").as_int(static_cast<int>(byIndex.size()))] = {
          .name = scene.attribute("Name").value(), .well = well ? well : wellIn(shape.attribute("Name").value())};
    }
    // A scene that was split off keeps its index in the description, but not in its planes.
    if (byIndex.size() == 1) byIndex[scenes.front()] = byIndex.begin()->second;
    for (const int scene : scenes)
      if (byIndex.contains(scene)) info_.positionList.push_back(byIndex.at(scene));
  }

  void layOutAxes() {
    for (const auto axis : {&CziSubblock::left, &CziSubblock::top, &CziSubblock::time, &CziSubblock::slice}) {
      const i64 least = std::ranges::min(subblocks_, {}, axis).*axis;
      for (CziSubblock& subblock : subblocks_) subblock.*axis -= least;
    }
    // Tiles are pasted in this order, so that the higher lie on top.
    std::ranges::stable_sort(subblocks_, {},
                             [](const CziSubblock& subblock) { return std::pair(planeOf(subblock), subblock.tile); });

    std::map<i64, int> samplesOfChannel;
    i64 width = 0;
    i64 height = 0;
    info_.sampleType = SampleType::UInt8;
    for (std::ptrdiff_t index = 0, tiles = 0; index < std::ssize(subblocks_); ++index) {
      const CziSubblock& subblock = subblocks_[index];
      samplesOfChannel[subblock.channel] = subblock.samples;
      width = greater(width, subblock.left + subblock.size.width);
      height = greater(height, subblock.top + subblock.size.height);
      if (bytesPerSample(subblock.type) > bytesPerSample(info_.sampleType)) info_.sampleType = subblock.type;
      tiles = index > 0 && planeOf(subblocks_[index - 1]) == planeOf(subblock) ? tiles + 1 : 1;
      tilesInAPlane_ = greater(tilesInAPlane_, tiles);
    }
    for (const auto& [channel, samples] : samplesOfChannel)
      for (int sample = 0; sample < samples; ++sample) channels_.emplace_back(channel, sample);
    info_.colour = samplesOfChannel.begin()->second == 3;
    info_.setSize(file_.path(), width, height);
    info_.setAxes(file_.path(), subblocks_.back().time + 1, std::ssize(channels_),
                  std::ranges::max(subblocks_, {}, &CziSubblock::slice).slice + 1);
  }

  void readMetadata(const pugi::xml_document& xml, const std::vector<int>& scenes) {
    const pugi::xml_node metadata = xml.first_element_by_path("ImageDocument/Metadata");
    const pugi::xml_node width =
        metadata.first_element_by_path("Scaling/Items").find_child_by_attribute("Distance", "Id", "X");
    const pugi::xml_node axes = metadata.first_element_by_path("Information/Image/Dimensions");
    info_.calibration = {
        toMicrometres(parseNumber(width.child_value("Value")), "m"),
        toSeconds(parseNumber(axes.first_element_by_path("T/Positions/Interval").child_value("Increment")), "s")};
    const pugi::xml_node height = width.parent().find_child_by_attribute("Distance", "Id", "Y");
    info_.calibration.setPixelHeight(toMicrometres(parseNumber(height.child_value("Value")), "m"));
    const pugi::xml_node depth = width.parent().find_child_by_attribute("Distance", "Id", "Z");
    info_.calibration.zStepUm = toMicrometres(parseNumber(depth.child_value("Value")), "m");
    for (const std::string& offset :
         split(axes.first_element_by_path("T/Positions/List").child_value("Offsets"), " \n"))
      if (std::ssize(info_.timesS) < info_.frames) info_.timesS.push_back(parseNumber(offset).value_or(NAN));
    readScenes(axes.first_element_by_path("S/Scenes"), scenes);

    const auto described = childrenNamed(axes.child("Channels"), "Channel");
    for (const auto& [channel, sample] : channels_) {
      std::string name =
          channel >= 0 && channel < std::ssize(described) ? described[channel].attribute("Name").value() : "";
      if (std::ranges::count(channels_, channel, &std::pair<i64, int>::first) > 1)
        name += std::array{" red", " green", " blue"}.at(sample);
      info_.channelNames.emplace_back(trimmed(name));
    }
  }

  std::vector<CziSubblock> subblocks_;
  /// For each of the movie's channels, the stored channel and its sample.
  std::vector<std::pair<i64, int>> channels_;
  std::ptrdiff_t tilesInAPlane_ = 1;
};

}  // namespace

MoviePointer openCziMovie(const Path& path, std::optional<int> position) {
  return std::make_shared<CziMovie>(path, position);
}

}  // namespace cellreel
