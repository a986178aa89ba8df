#include "core/movie/image_movie.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/codecs/codecs.hpp"

namespace cellreel {
namespace {

constexpr std::size_t largestFileBytes = std::size_t{1} << 30U;

class ImageMovie final : public Movie {
 public:
  explicit ImageMovie(const Path& path) {
    const std::string encoded = readTextFile(path, "PNG or JPEG image", largestFileBytes);
    // The JPEG decoder would fill a missing end with grey.
    const bool jpeg = encoded.starts_with("\xFF\xD8");
    const bool whole = jpeg ? encoded.find("\xFF\xD9", encoded.rfind("\xFF\xDA")) != std::string::npos
                            : encoded.rfind("IEND") != std::string::npos;
    if (whole) image_ = codecs().decodeImage(encoded);
    if (image_.bytes.empty())
      throw InputError(fmt::format("Cannot read {}: it is cut short or damaged.", inQuotes(path)));
    if (greater(image_.size.width, image_.size.height) > maxFrameSide)
      throw InputError(fmt::format("Cannot read {}: a side is over {} pixels.", inQuotes(path), maxFrameSide));
    info_.size = image_.size;
    info_.sampleType = image_.type;
    info_.channels = image_.samples;
    info_.colour = image_.samples == 3;
    info_.files = {path};
  }

  void read(Plane plane, const Frame& frame) const override {
    const std::size_t bytes = bytesPerSample(image_.type);
    loadSamples(&image_.bytes[plane.channel * bytes], image_.type, image_.samples * bytes,
                static_cast<int>(image_.size.pixels()), frame, 0, 0);
  }

 private:
  DecodedImage image_;
};

}  // namespace

std::shared_ptr<const Movie> openImageMovie(const Path& path) {
  return std::make_shared<ImageMovie>(path);
}

}  // namespace cellreel
