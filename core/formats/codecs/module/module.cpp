#include "core/formats/codecs/module/decoders.hpp"
#include "core/formats/codecs/module/ffmpeg.hpp"

namespace cellreel {
namespace {

class LibraryCodecs final : public Codecs {
 public:
  LibraryCodecs() noexcept { av_log_set_level(AV_LOG_QUIET); }

  std::unique_ptr<Hdf5File> openHdf5(const std::string& path) const override { return openWithLibhdf5(path); }

  std::unique_ptr<VideoDecoder> openVideo(const std::string& path, int mostFrames) const override {
    return ffmpeg::makeDecoder(path, mostFrames);
  }

  std::unique_ptr<VideoEncoder> startVideo(const std::string& path, Size size, int framesPerSecond) const override {
    return ffmpeg::makeEncoder(path, size, framesPerSecond);
  }
};

const LibraryCodecs instance;

}  // namespace
}  // namespace cellreel

extern "C" const cellreel::Codecs* const cellreelCodecs = &cellreel::instance;
