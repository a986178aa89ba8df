#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "core/codecs/codecs.hpp"

namespace cellreel {
namespace {

class OpenCvEncoder final : public VideoEncoder {
 public:
  OpenCvEncoder(const std::string& path, Size size, double framesPerSecond)
      : frame_(size.height, size.width, CV_8UC4),
        writer_(path, cv::CAP_FFMPEG,
                path.ends_with(".avi") ? cv::VideoWriter::fourcc('M', 'J', 'P', 'G')
                                       : cv::VideoWriter::fourcc('a', 'v', 'c', '1'),
                framesPerSecond, frame_.size()) {}

  bool started() const { return writer_.isOpened(); }

  void write(const u8* pixels) override {
    std::memcpy(frame_.data, pixels, frame_.total() * frame_.elemSize());
    cv::Mat converted;
    cv::cvtColor(frame_, converted, cv::COLOR_RGBA2BGR);
    writer_.write(converted);
  }

 private:
  cv::Mat frame_;
  cv::VideoWriter writer_;
};

class OpenCvCodecs final : public Codecs {
 public:
  DecodedImage decodeImage(const std::string& encoded) const override {
    cv::Mat image = cv::imdecode(std::vector<u8>(encoded.begin(), encoded.end()),
                                 cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR | cv::IMREAD_IGNORE_ORIENTATION);
    if (image.empty()) return {};
    if (image.channels() == 3) cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
    return {{image.cols, image.rows},
            image.depth() == CV_16U ? SampleType::UInt16 : SampleType::UInt8,
            image.channels(),
            {image.datastart, image.dataend}};
  }

  std::unique_ptr<VideoEncoder> startVideo(const std::string& path, Size size, double framesPerSecond) const override {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    auto encoder = std::make_unique<OpenCvEncoder>(path, size, framesPerSecond);
    return encoder->started() ? std::move(encoder) : nullptr;
  }
};

const OpenCvCodecs instance;

}  // namespace
}  // namespace cellreel

extern "C" const cellreel::Codecs* const cellreelCodecs = &cellreel::instance;
