#include <fmt/format.h>

#include <map>

#include "core/base/text.hpp"
#include "core/formats/nd2/nd2_item.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/units.hpp"
#include "core/formats/unpack.hpp"

namespace cellreel {
namespace {

class Nd2Chunks {
 public:
  struct Data {
    u64 offset = 0;
    u64 bytes = 0;
  };

  explicit Nd2Chunks(const BinaryFile& file) : file_(file) {
    if (!readMap()) scan();
  }

  const std::map<i64, u64>& frames() const { return frames_; }
  std::string bytesOf(const std::string& name) const {
    if (!named_.contains(name)) return {};
    const Data data = dataAt(named_.at(name));
    return file_.bytes(data.offset, data.bytes);
  }
  Data dataAt(u64 chunk) const {
    const Block header(file_, chunk, headerBytes);
    if (header.at<u32>(0) != signature) file_.fail("it is damaged");
    return {chunk + headerBytes + header.at<u32>(4), header.at<u64>(8)};
  }

 private:
  static constexpr u32 signature = 0x0ABECEDA;
  static constexpr u64 headerBytes = 16;

  void add(const std::string& name, u64 chunk) {
    constexpr std::string_view framePrefix = "ImageDataSeq|";
    if (name.starts_with(framePrefix))
      frames_[greater(0, parseInteger(name.substr(framePrefix.size())).value_or(0))] = chunk;
    else if (name.ends_with("LV") || name.ends_with("LV|0") || name.ends_with("TimesCache"))
      named_[name] = chunk;
  }

  bool readMap() {
    constexpr std::string_view lastName = "ND2 CHUNK MAP SIGNATURE 0000001!";
    const Block tail(file_, file_.size() - 40, 40);
    if (tail.text(0, lastName.size()) != lastName) return false;
    const Data data = dataAt(tail.at<u64>(lastName.size()));
    const Block map(file_, data.offset, data.bytes);
    for (u64 at = 0, end = 0;
         (end = map.bytes().find('!', at)) != std::string::npos && map.text(at, end + 1 - at) != lastName;
         at = end + 17)
      add(std::string(map.text(at, end - at)), map.at<u64>(end + 1));
    return true;
  }

  /// An interrupted run leaves no map. Chunks follow each other, or start on the next page.
  void scan() {
    constexpr u64 page = 4096;
    constexpr u64 longestName = 64;
    constexpr int longestGapPages = 1024;
    int gap = 0;
    for (u64 chunk = 0; file_.holds(chunk, headerBytes + longestName) && gap < longestGapPages;) {
      const Block header(file_, chunk, headerBytes + longestName);
      if (header.at<u32>(0) != signature) {
        chunk += page - chunk % page;
        ++gap;
        continue;
      }
      const Data data = dataAt(chunk);
      if (!file_.holds(data.offset, data.bytes)) return;
      const std::string name = header.name(headerBytes, longestName);
      add(name.substr(0, name.find('!')), chunk);
      chunk = data.offset + data.bytes;
      gap = 0;
    }
  }

  const BinaryFile& file_;
  std::map<std::string, u64> named_;
  std::map<i64, u64> frames_;
};

class Nd2Movie final : public FileMovie {
 public:
  Nd2Movie(const Path& path, std::optional<int> position) : FileMovie(path), chunks_(file_) {
    if (file_.bytes(48, 4) != "Ver3")
      file_.fail("ND2 files before version 3 are not supported. Save it again in NIS-Elements, or from Fiji as TIFF");
    readAttributes();
    readLoops(position);
    readChannels();
    keepWholeFrames(path);
    readTimes();
  }

  bool has(Plane plane) const override { return chunks_.frames().contains(numberOf(plane)); }

  void read(Plane plane, const Frame& frame) const override {
    const auto [offset, bytes] = chunks_.dataAt(chunks_.frames().at(numberOf(plane)));
    const u64 first = components_.at(plane.channel) * bytesPerSample(grid_.type);
    if (!packed_) {
      if (bytes < stampBytes + first + grid_.spanBytes()) file_.fail("one of its frames is too small");
      readGrid(file_, offset + stampBytes + first, grid_, frame);
      return;
    }
    const std::string rows =
        unpack(file_.path(), Packing::Deflate, file_.bytes(offset + stampBytes, bytes - stampBytes, maxUnpackedBytes),
               grid_.rowStride * grid_.size.height);
    if (rows.size() < first + grid_.spanBytes()) file_.fail("one of its frames is too small");
    loadGrid(&rows[first], grid_, frame);
  }

 private:
  static constexpr u64 stampBytes = 8;
  struct Loop {
    i64 count = 1;
    i64 stride = 0;
  };

  Nd2Item itemsOf(const std::string& chunk) const { return parseNd2Items(file_, chunks_.bytesOf(chunk)); }
  i64 numberOf(Plane plane) const {
    return plane.time * time_.stride + plane.slice * depth_.stride + info_.position * place_.stride;
  }

  void readAttributes() {
    const Nd2Item attributes = itemsOf("ImageAttributesLV");
    if (attributes.children.empty())
      file_.fail("it is cut short, and its description is lost. NIS-Elements may be able to repair it");
    info_.setSize(file_.path(), attributes["uiWidth"].count(), attributes["uiHeight"].count());
    info_.setAxes(file_.path(), 1, attributes["uiComp"].count(), 1);
    const i64 bits = attributes["uiBpcInMemory"].count();
    constexpr int wholeNumbers = 1;
    const auto type = sampleTypeNamed(
        bits == 32 && attributes["ePixelType"].count() != wholeNumbers ? "float32" : fmt::format("uint{}", bits));
    const Nd2Item& compression = attributes["eCompression"];
    if (!type || compression.count() == 1)
      file_.fail(
          "ND2 files with lossy compression or unusual samples are not supported. Export it as OME-TIFF from "
          "NIS-Elements");
    packed_ = !compression.name.empty() && compression.count() == 0;
    info_.sampleType = *type;
    grid_ = SampleGrid::dense(*type, info_.size, info_.channels);
    if (attributes["uiWidthBytes"].count() < static_cast<i64>(grid_.rowStride)) file_.fail("its metadata is damaged");
    grid_.rowStride = attributes["uiWidthBytes"].count();
  }

  static const Nd2Item& settingsOf(const Nd2Item& level) {
    const Nd2Item& wrapped = level["uLoopPars"];
    return wrapped.children.size() == 1 && !wrapped.children[0].children.empty() ? wrapped.children[0] : wrapped;
  }

  /// Notes what the loop says, and returns its axis, or null if it adds none.
  Loop* readLoop(const Nd2Item& level) {
    enum Type { Time = 1, Places = 2, Depth = 4, Spectrum = 6, Phases = 8, ManualTime = 9, AccurateDepth = 10 };
    const Nd2Item& settings = settingsOf(level);
    const i64 type = level["eType"].count();
    i64 count = settings["uiCount"].count();
    if (type == Places) {
      const auto& points = settings["Points"].children;
      const i64 listed = lesser<i64>(std::exchange(count, 0), maxPlanes);
      for (i64 index = 0; index < listed; ++index) {
        if (!level["pItemValid"].flag(index)) continue;
        ++count;
        if (index < std::ssize(points)) info_.positionList.push_back({points[index]["dPosName"].data});
      }
    }
    if (type == Phases) {
      count = 0;
      for (std::size_t index = 0; const Nd2Item& phase : settings["pPeriod"].children)
        if (settings["pPeriodValid"].flag(index++)) count += phase["uiCount"].count();
    }
    if (type == Time) info_.calibration.frameIntervalS = toSeconds(settings["dPeriod"].number, "ms");
    if ((type == Depth || type == AccurateDepth) && count > 1) {
      const double step = settings["dZStep"].number;
      const double span = settings["dZHigh"].number - settings["dZLow"].number;
      info_.calibration.zStepUm =
          toMicrometres(std::abs(step != 0 ? step : span / static_cast<double>(count - 1)), "um");
    }
    if (type == Spectrum || count <= 1) return nullptr;

    Loop* loop = type == Places ? &place_ : nullptr;
    if (type == Time || type == Phases || type == ManualTime) loop = &time_;
    if (type == Depth || type == AccurateDepth) loop = &depth_;
    if (loop == nullptr || loop->count > 1) failForLoops();
    info_.setAxes(file_.path(), count, info_.channels, 1);
    loop->count = count;
    return loop;
  }

  [[noreturn]] void failForLoops() const {
    file_.fail("ND2 files with custom or uneven loops are not supported. Export it as OME-TIFF from NIS-Elements");
  }

  /// The loop within `level`, or null. A time loop of phases may keep one with each phase, and all must agree.
  const Nd2Item* loopWithin(const Nd2Item& level) const {
    std::vector<const Nd2Item*> loops;
    const auto addLoopsOf = [&](const Nd2Item& owner) {
      for (const Nd2Item& loop : owner["ppNextLevelEx"].children)
        loops.push_back(loop["SLxExperiment"].children.empty() ? &loop : &loop["SLxExperiment"]);
    };
    addLoopsOf(level);
    const Nd2Item& settings = settingsOf(level);
    if (loops.empty())
      for (std::size_t index = 0; const Nd2Item& phase : settings["pSubLoops"].children)
        if (settings["pPeriodValid"].flag(index++)) addLoopsOf(phase);
    const auto shapeOf = [](const Nd2Item* loop) {
      return std::pair((*loop)["eType"].count(), settingsOf(*loop)["uiCount"].count());
    };
    for (const Nd2Item* loop : loops)
      if (shapeOf(loop) != shapeOf(loops.front())) failForLoops();
    return loops.empty() ? nullptr : loops.front();
  }

  void readLoops(std::optional<int> position) {
    const Nd2Item experiment = itemsOf("ImageMetadataLV");
    std::vector<Loop*> outerFirst;
    for (const Nd2Item* level = &experiment; level != nullptr; level = loopWithin(*level))
      if (Loop* loop = readLoop(*level)) outerFirst.push_back(loop);
    if (time_.count == 1) outerFirst.insert(outerFirst.begin(), &time_);
    i64 stride = 1;
    for (std::size_t index = outerFirst.size(); index-- > 0;)
      outerFirst[index]->stride = std::exchange(stride, stride * outerFirst[index]->count);

    const i64 stored = chunks_.frames().empty() ? 0 : chunks_.frames().rbegin()->first + 1;
    if (stored > stride) {
      // Only a run without an end outgrows its plan.
      if (outerFirst.front() != &time_) failForLoops();
      time_.count = (stored + time_.stride - 1) / time_.stride;
    }
    if (place_.count > 1) place_.count = lesser(place_.count, (stored + place_.stride - 1) / place_.stride);
    info_.setAxes(file_.path(), time_.count, info_.channels, depth_.count);
    info_.setPosition(position, place_.count);
  }

  void readChannels() {
    const Nd2Item picture = itemsOf("ImageMetadataSeqLV|0");
    if (picture["bCalibrated"].number != 0)
      info_.calibration.pixelSizeUm = toMicrometres(picture["dCalibration"].number, "um");
    const Nd2Item& planes = picture["sPicturePlanes"];
    const Nd2Item& described = planes[planes["sPlaneNew"].children.empty() ? "sPlane" : "sPlaneNew"];
    for (int index = 0; std::ssize(components_) < info_.channels; ++index) {
      const Nd2Item& plane = described[fmt::format("a{}", index)];
      const auto first = static_cast<int>(components_.size());
      const std::string& name = plane["sDescription"].data;
      if (plane["uiCompCount"].count() == 3 && first + 3 <= info_.channels) {
        // Colour cameras store blue first.
        info_.colour = info_.colour || first == 0;
        components_.insert(components_.end(), {first + 2, first + 1, first});
        for (const char* colour : {" red", " green", " blue"}) info_.channelNames.push_back(name + colour);
      } else {
        components_.push_back(first);
        info_.channelNames.push_back(name);
      }
    }
  }

  void readTimes() {
    const Block cache(file_, chunks_.bytesOf("CustomData|AcqTimesCache"));
    for (int frame = 0; frame < info_.frames; ++frame) {
      const i64 number = numberOf({frame, 0, 0});
      double ms = NAN;
      if (stampBytes * (number + 1) <= cache.size())
        ms = cache.at<double>(stampBytes * number);
      else if (has({frame, 0, 0}))
        ms = fieldAt<double>(file_, chunks_.dataAt(chunks_.frames().at(number)).offset);
      info_.timesS.push_back(ms / 1000);
    }
  }

  Nd2Chunks chunks_;
  SampleGrid grid_;
  bool packed_ = false;
  Loop time_;
  Loop depth_;
  Loop place_;
  /// Each channel's place within a pixel.
  std::vector<int> components_;
};

}  // namespace

MoviePointer openNd2Movie(const Path& path, std::optional<int> position) {
  return std::make_shared<Nd2Movie>(path, position);
}

}  // namespace cellreel
