#include <fmt/format.h>

#include "core/formats/codecs/codecs.hpp"

#include "core/formats/readers.hpp"

namespace cellreel {
namespace {

class ImageMovie final : public FileMovie {
 public:
  explicit ImageMovie(const Path& path) : FileMovie(path) {
    const std::string encoded = file_.bytes(0, file_.size(), maxUnpackedBytes / 2);
    // The JPEG decoder would fill a missing end with grey.
    const bool jpeg = encoded.starts_with("\xFF\xD8");
    const bool whole = jpeg ? encoded.find("\xFF\xD9", encoded.rfind("\xFF\xDA")) != std::string::npos
                            : encoded.rfind("IEND") != std::string::npos;
    // The header's size is checked before the decoder believes it.
    const Block header(file_, encoded.substr(0, 24), true);
    if (!jpeg) info_.setSize(path, header.at<u32>(16), header.at<u32>(20));
    if (whole) image_ = codecs().decodeImage(encoded);
    if (image_.bytes.empty()) file_.fail("it is cut short or damaged");
    info_.setSize(path, image_.size.width, image_.size.height);
    info_.sampleType = image_.type;
    info_.channels = image_.samples;
    info_.colour = image_.samples == 3;
  }

  void read(Plane plane, const Frame& frame) const override {
    file_.requireUnchanged();
    image_.load(plane.channel, frame);
  }

 private:
  DecodedImage image_;
};

}  // namespace

MoviePointer openImageMovie(const Path& path) {
  return std::make_shared<ImageMovie>(path);
}

}  // namespace cellreel
