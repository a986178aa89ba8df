#include <fmt/format.h>

#include <charconv>
#include <map>

#include "core/formats/readers.hpp"
#include "core/formats/units.hpp"
#include "core/formats/xml.hpp"

namespace cellreel {
namespace {

enum LifAxis { LifX = 1, LifY, LifZ, LifTime, LifWavelength, LifTile = 10 };

struct LifDimension {
  i64 count = 1;
  u64 stride = 0;
  /// In `unit`.
  double step = 0;
  std::string unit;
};

struct LifImage {
  std::string name;
  pugi::xml_node element;
  std::map<int, LifDimension> dimensions{};

  pugi::xml_node part(const char* path) const {
    return element.first_element_by_path("Data/Image").first_element_by_path(path);
  }
  LifDimension along(int axis) const { return dimensions.contains(axis) ? dimensions.at(axis) : LifDimension(); }
};

/// Keeps every sum of indices times strides within 64 bits.
constexpr u64 longestLifStride = u64{1} << 40U;

void listLifImages(const BinaryFile& file, pugi::xml_node parent, int depth, std::vector<LifImage>& images) {
  if (depth > 32) file.fail("its metadata nests more than 32 levels deep");
  for (const pugi::xml_node element : parent.children("Element")) {
    LifImage image{element.attribute("Name").value(), element};
    for (const pugi::xml_node axis : image.part("ImageDescription/Dimensions").children("DimensionDescription")) {
      const i64 count = clamped<i64>(axis.attribute("NumberOfElements").as_llong(), 1, maxPlanes + 1);
      image.dimensions[axis.attribute("DimID").as_int()] = {
          count, lesser<u64>(axis.attribute("BytesInc").as_ullong(), longestLifStride),
          std::abs(numberIn(axis, "Length").value_or(0)) / static_cast<double>(count - 1),
          axis.attribute("Unit").value()};
    }
    if (!image.dimensions.empty() && element.child("Memory").attribute("Size").as_ullong(1) > 0)
      images.push_back(image);
    listLifImages(file, element.child("Children"), depth + 1, images);
  }
}

/// A file is a project of unrelated images. Each tile of each image counts as a position.
class LifMovie final : public FileMovie {
 public:
  LifMovie(const Path& path, std::optional<int> position) : FileMovie(path) {
    const u64 xmlBytes = 2ULL * fieldAt<u32>(file_, 9);
    const pugi::xml_document xml = parseXml(path, file_.bytes(13, xmlBytes), pugi::encoding_utf16_le);
    const pugi::xml_node root = xml.child("LMSDataContainerHeader");
    std::vector<LifImage> images;
    listLifImages(file_, root, 0, images);
    if (images.empty()) file_.fail("it holds no images");

    std::vector<std::pair<const LifImage*, i64>> places;
    for (const LifImage& image : images) {
      const i64 tiles = image.along(LifTile).count;
      if (std::ssize(places) + tiles > maxPlanes / 10)
        file_.fail(fmt::format("it has more than {} positions", maxPlanes / 10));
      for (i64 tile = 0; tile < tiles; ++tile) {
        places.emplace_back(&image, tile);
        info_.positionList.push_back({tiles > 1 ? fmt::format("{:.200}, tile {}", image.name, tile) : image.name});
      }
    }
    info_.setPosition(position, std::ssize(places));
    const auto [chosen, tile] = places.at(info_.position);
    LifImage image = *chosen;
    findBlock(13 + xmlBytes, root.attribute("Version").as_int() >= 2,
              image.element.child("Memory").attribute("MemoryBlockID").value());
    tileOffset_ = tile * image.along(LifTile).stride;
    layOutAxes(image);
    readTimes(image);
    keepWholeFrames(path);
  }

  bool has(Plane plane) const override { return offsetOf(plane) + grid_.spanBytes() <= blockBytes_; }
  void read(Plane plane, const Frame& frame) const override {
    readGrid(file_, blockStart_ + offsetOf(plane), grid_, frame);
  }

 private:
  u64 offsetOf(Plane plane) const {
    return tileOffset_ + channelOffsets_.at(plane.channel) + plane.time * time_.stride + plane.slice * depth_.stride;
  }

  void findBlock(u64 offset, bool longSizes, const std::string& id) {
    const u64 headerBytes = longSizes ? 22 : 18;
    while (file_.holds(offset, headerBytes)) {
      const Block header(file_, offset, headerBytes);
      if (header.at<u32>(0) != 0x70) break;
      const u64 idUnits = header.at<u32>(headerBytes - 4);
      const std::string name = Block(file_, offset + headerBytes, 2 * idUnits).utf16(0, idUnits);
      blockStart_ = offset + headerBytes + 2 * idUnits;
      blockBytes_ = lesser(longSizes ? header.at<u64>(9) : header.at<u32>(9), file_.size() - blockStart_);
      if (name == id) return;
      offset = blockStart_ + blockBytes_;
    }
    file_.fail("it is cut short before the end of its first frame");
  }

  void layOutAxes(LifImage& image) {
    // A vertical or line scan has depth or time as its rows.
    for (const int rows : {LifZ, LifTime})
      if (!image.dimensions.contains(LifY) && image.dimensions.contains(rows))
        image.dimensions[LifY] = image.dimensions.extract(rows).mapped();
    for (const auto& [axis, dimension] : image.dimensions)
      if (dimension.count > 1 && axis != LifTile && (axis < LifX || axis > LifWavelength))
        file_.fail(fmt::format("LIF images with axis {}, such as '{}', are not supported. Export it as TIFF from LAS X",
                               axis, image.name));

    std::vector<pugi::xml_node> channels = childrenNamed(image.part("ImageDescription/Channels"), "ChannelDescription");
    const LifDimension spectrum = image.along(LifWavelength);
    time_ = image.along(LifTime);
    depth_ = image.along(LifZ);
    info_.setSize(file_.path(), image.along(LifX).count, image.along(LifY).count);
    info_.setAxes(file_.path(), time_.count, std::ssize(channels) * spectrum.count, depth_.count);
    info_.calibration = {toMicrometres(image.along(LifX).step, image.along(LifX).unit),
                         toSeconds(time_.step, time_.unit)};
    info_.calibration.setPixelHeight(toMicrometres(image.along(LifY).step, image.along(LifY).unit));
    info_.calibration.zStepUm = toMicrometres(depth_.step, depth_.unit);

    const auto colourOf = [](pugi::xml_node channel) { return channel.attribute("ChannelTag").as_int(); };
    info_.colour = channels.size() == 3 && spectrum.count == 1 && std::ranges::count(channels, 0, colourOf) == 0;
    if (info_.colour) std::ranges::sort(channels, {}, colourOf);
    const auto typeOf = [](pugi::xml_node channel) {
      const unsigned bits = std::bit_ceil(clamped(channel.attribute("Resolution").as_uint(), 8U, 128U));
      return sampleTypeNamed(fmt::format("{}{}", channel.attribute("DataType").as_int() == 1 ? "float" : "uint", bits));
    };
    const auto type = typeOf(channels.front());
    if (!type || std::ranges::count(channels, type, typeOf) != std::ssize(channels))
      file_.fail("LIF images with mixed or unusual samples are not supported. Export it as TIFF from LAS X");
    info_.sampleType = *type;
    grid_ = {*type, info_.size, image.along(LifX).stride, image.along(LifY).stride};
    if (grid_.pixelStride > maxChannels * sizeof(double)) file_.fail("its metadata is damaged");

    for (const pugi::xml_node channel : channels)
      for (i64 band = 0; band < spectrum.count; ++band) {
        channelOffsets_.push_back(lesser<u64>(channel.attribute("BytesInc").as_ullong(), longestLifStride) +
                                  band * spectrum.stride);
        info_.channelNames.push_back(spectrum.count > 1 ? fmt::format("Band {}", band)
                                                        : channel.attribute("LUTName").value());
      }
  }

  /// There is a stamp for each plane, in the order in which the planes are stored.
  void readTimes(const LifImage& image) {
    const pugi::xml_node list = image.part("TimeStampList");
    std::vector<u64> ticks;
    for (const pugi::xml_node stamp : list.children("TimeStamp"))
      ticks.push_back(stamp.attribute("HighInteger").as_ullong() << 32U | stamp.attribute("LowInteger").as_ullong());
    for (const char *at = list.text().get(), *end = at + std::strlen(at); at < end; ++at)
      if (u64 value = 0; std::isxdigit(static_cast<u8>(*at)) != 0) {
        at = std::from_chars(at, end, value, 16).ptr;
        ticks.push_back(value);
      }

    const u64 allBytes = image.element.child("Memory").attribute("Size").as_ullong();
    if (std::ssize(ticks) < info_.frames || allBytes < ticks.size() || allBytes % ticks.size() != 0) return;
    for (int frame = 0; frame < info_.frames; ++frame) {
      const u64 index = (tileOffset_ + frame * time_.stride) / (allBytes / ticks.size());
      constexpr double secondsPerTick = 1e-7;
      info_.timesS.push_back(index < ticks.size()
                                 ? static_cast<double>(static_cast<i64>(ticks[index] - ticks.front())) * secondsPerTick
                                 : NAN);
    }
  }

  u64 blockStart_ = 0;
  u64 blockBytes_ = 0;
  u64 tileOffset_ = 0;
  SampleGrid grid_;
  LifDimension time_;
  LifDimension depth_;
  std::vector<u64> channelOffsets_;
};

}  // namespace

MoviePointer openLifMovie(const Path& path, std::optional<int> position) {
  return std::make_shared<LifMovie>(path, position);
}

}  // namespace cellreel
