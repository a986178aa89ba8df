#include <functional>
#include <mutex>

#include "core/base/statistics.hpp"
#include "core/formats/codecs/codecs.hpp"
#include "core/formats/readers.hpp"

namespace cellreel {
namespace {

class VideoMovie final : public FileMovie {
 public:
  explicit VideoMovie(const Path& path) : FileMovie(path) {
    namingTheFile([&] { decoder_ = codecs().openVideo(path.string(), maxPlanes); });
    show(0);
    info_.setSize(path, image_.size.width, image_.size.height);
    info_.setAxes(path, decoder_->frameCount(), image_.samples, 1);
    info_.sampleType = image_.type;
    info_.colour = image_.samples == 3;
    info_.readsInTurn = true;
    keepUnevenTimes();
    if (decoder_->lossy())
      info_.notices.emplace_back("The video is compressed with loss, so its intensities are not the camera's.");
    if (decoder_->cutShort()) info_.noteShortfall(inQuotes(path) + " is cut short: only its whole frames are used.");
  }

  void read(Plane plane, const Frame& frame) const override {
    const std::scoped_lock lock(mutex_);
    file_.requireUnchanged();
    show(plane.time);
    if (image_.size != info_.size || image_.samples != info_.channels || image_.type != info_.sampleType)
      file_.fail("its frames change in size or kind");
    image_.load(plane.channel, frame);
  }

 private:
  /// An even rate is only that of playback, but gaps are the recording's own.
  void keepUnevenTimes() {
    std::vector<double> steps;
    for (int frame = 1; frame < info_.frames; ++frame)
      steps.push_back(static_cast<double>(decoder_->tickOf(frame)) - static_cast<double>(decoder_->tickOf(frame - 1)));
    const double usual = median(steps);
    if (std::ranges::all_of(steps, [&](double step) { return std::abs(step - usual) <= 0.2 * usual; })) return;
    for (int frame = 0; frame < info_.frames; ++frame)
      info_.timesS.push_back(static_cast<double>(decoder_->tickOf(frame)) * decoder_->secondsPerTick());
    info_.unevenPlayback = true;
    info_.notices.emplace_back(
        "The video has gaps or an uneven rate. Give the usual interval, and speeds will allow for that.");
  }

  void namingTheFile(const std::function<void()>& work) const {
    try {
      work();
    } catch (const CodecError& error) {
      file_.fail(error.what());
    }
  }

  void show(int time) const {
    if (shown_ != time) namingTheFile([&] { image_ = decoder_->decode(time); });
    shown_ = time;
  }

  mutable std::mutex mutex_;
  std::unique_ptr<VideoDecoder> decoder_;
  mutable DecodedImage image_;
  mutable int shown_ = -1;
};

}  // namespace

MoviePointer openVideoMovie(const Path& path) {
  return std::make_shared<VideoMovie>(path);
}

}  // namespace cellreel
