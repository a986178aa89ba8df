#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/formats/codecs/codecs.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/units.hpp"
#include "core/formats/unpacked_chunks.hpp"

namespace cellreel {
namespace {

/// The full resolution of Imaris 5.5 and later.
class ImarisMovie final : public FileMovie {
 public:
  explicit ImarisMovie(const Path& path) : FileMovie(path) {
    try {
      store_ = codecs().openHdf5(path.string());
      readAxes();
      readCalibration();
    } catch (const CodecError& error) {
      file_.fail(error.what());
    }
    keepWholeFrames(path);
  }

  bool has(Plane plane) const override { return store_->has(volumeOf(plane.time, plane.channel)); }

  void read(Plane plane, const Frame& frame) const override {
    file_.requireUnchanged();
    try {
      const std::string name = volumeOf(plane.time, plane.channel);
      const Hdf5File::Volume stored = store_->describe(name);
      if (stored.type != info_.sampleType) file_.fail("its images differ in kind");
      const std::size_t sliceBytes = info_.size.pixels() * bytesPerSample(stored.type);
      const auto together = static_cast<int>(
          clamped<i64>(lesser<i64>(stored.chunkDepth, static_cast<i64>(unpacked_.mostBytesOfAPlane() / sliceBytes)), 1,
                       info_.slices));
      const int first = plane.slice / together * together;
      const int count = lesser(together, info_.slices - first);
      const auto unpack = [&] { return store_->read(name, first, count, info_.size); };
      const auto slices = count > 1 ? unpacked_.of(keyOf(name, first), count * sliceBytes, unpack)
                                    : std::make_shared<const std::string>(unpack());
      loadGrid(&slices->at((plane.slice - first) * sliceBytes), SampleGrid::dense(stored.type, info_.size, 1), frame, 0,
               0);
    } catch (const CodecError& error) {
      file_.fail(error.what());
    }
  }

 private:
  static std::string timePoint(int time) { return fmt::format("/DataSet/ResolutionLevel 0/TimePoint {}", time); }
  static std::string volumeOf(int time, int channel) {
    return fmt::format("{}/Channel {}/Data", timePoint(time), channel);
  }
  std::string fact(const std::string& name) const { return store_->text("/DataSetInfo/Image", name); }

  void readAxes() {
    if (!store_->has(volumeOf(0, 0))) file_.fail("it is HDF5, but not from Imaris. Save it from Fiji as TIFF");
    int frames = 0;
    int channels = 0;
    while (frames <= maxPlanes && store_->has(timePoint(frames))) ++frames;
    while (channels <= maxChannels && store_->has(volumeOf(0, channels))) ++channels;
    // The stored volume is padded to whole chunks.
    const Hdf5File::Volume stored = store_->describe(volumeOf(0, 0));
    const auto side = [&](const std::string& axis, i64 padded) {
      auto stated = parseInteger(store_->text(timePoint(0) + "/Channel 0", "ImageSize" + axis));
      if (!stated) stated = parseInteger(fact(axis));
      return stated ? lesser<i64>(*stated, padded) : padded;
    };
    info_.setSize(file_.path(), side("X", stored.width), side("Y", stored.height));
    info_.setAxes(file_.path(), frames, channels, side("Z", stored.depth));
    info_.sampleType = stored.type;
    for (int channel = 0; channel < channels; ++channel)
      info_.channelNames.push_back(validUtf8(store_->text(fmt::format("/DataSetInfo/Channel {}", channel), "Name")));
  }

  void readCalibration() {
    const auto pixelAlong = [&](const std::string& axis, int pixels) {
      const double extent =
          parseNumber(fact("ExtMax" + axis)).value_or(0) - parseNumber(fact("ExtMin" + axis)).value_or(0);
      return toMicrometres(extent / pixels, fact("Unit").empty() ? "um" : fact("Unit"));
    };
    info_.calibration.pixelSizeUm = pixelAlong("0", info_.size.width);
    info_.calibration.setPixelHeight(pixelAlong("1", info_.size.height));
    info_.calibration.zStepUm = pixelAlong("2", info_.slices);
    for (int time = 1; time <= info_.frames; ++time)
      info_.timesS.push_back(secondsOfStamp(store_->text("/DataSetInfo/TimeInfo", fmt::format("TimePoint{}", time))));
  }

  std::unique_ptr<Hdf5File> store_;
  mutable UnpackedChunks unpacked_;
};

}  // namespace

MoviePointer openImarisMovie(const Path& path) {
  return std::make_shared<ImarisMovie>(path);
}

}  // namespace cellreel
