#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "core/formats/codecs/module/decoders.hpp"
#include "core/formats/codecs/module/ffmpeg.hpp"

namespace cellreel {
namespace {

class LibraryCodecs final : public Codecs {
 public:
  LibraryCodecs() {
    av_log_set_level(AV_LOG_QUIET);
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  }

  DecodedImage decodeImage(const std::string& encoded) const override {
    cv::Mat image;
    try {
      image = cv::imdecode(std::vector<u8>(encoded.begin(), encoded.end()),
                           cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR | cv::IMREAD_IGNORE_ORIENTATION);
    } catch (const cv::Exception&) {
      return {};
    }
    if (image.empty() || (image.depth() != CV_8U && image.depth() != CV_16U)) return {};
    if (image.channels() == 3) cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
    return {{image.cols, image.rows},
            image.depth() == CV_16U ? SampleType::UInt16 : SampleType::UInt8,
            image.channels(),
            {image.datastart, image.dataend}};
  }

  DecodedImage decodeJpegXr(const std::string& encoded, DecodedImage like) const override {
    return decodeWithJxrlib(encoded, std::move(like));
  }

  std::unique_ptr<Hdf5File> openHdf5(const std::string& path) const override { return openWithLibhdf5(path); }

  std::string encodePng(const void* samples, Size size, SampleType type) const override {
    std::vector<u8> encoded;
    cv::imencode(
        ".png",
        cv::Mat(size.height, size.width, type == SampleType::UInt8 ? CV_8U : CV_16U, const_cast<void*>(samples)),
        encoded);
    return {encoded.begin(), encoded.end()};
  }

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
