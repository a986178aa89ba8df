#include "core/formats/image/image_codecs.hpp"
#include "core/formats/readers.hpp"

namespace cellreel {
namespace {

class ImageMovie final : public FileMovie {
 public:
  ImageMovie(const Path& path, bool asLabels) : FileMovie(path) {
    const std::string encoded = file_.bytes(0, file_.size(), maxUnpackedBytes / 2);
    // The JPEG decoder would fill a missing end with grey.
    const bool jpeg = encoded.starts_with("\xFF\xD8");
    const bool whole = jpeg ? encoded.find("\xFF\xD9", encoded.rfind("\xFF\xDA")) != std::string::npos
                            : encoded.rfind("IEND") != std::string::npos;
    // The header's size is checked first, so that a frame that is too large is refused as such.
    const Block header(file_, encoded.substr(0, 24), true);
    if (!jpeg) info_.setSize(path, header.at<u32>(16), header.at<u32>(20));
    if (whole) image_ = jpeg ? decodeJpeg(encoded) : decodePng(encoded, asLabels);
    if (image_.size.pixels() > 0) info_.setSize(path, image_.size.width, image_.size.height);
    if (image_.bytes.empty()) file_.fail("it is cut short or damaged");
    info_.sampleType = image_.type;
    info_.channels = image_.samples;
    info_.colour = info_.channels == 3;
  }

  void read(Plane plane, const Frame& frame) const override {
    file_.requireUnchanged();
    image_.load(plane.channel, frame);
  }

 private:
  DecodedImage image_;
};

}  // namespace

MoviePointer openImageMovie(const Path& path, bool asLabels) {
  return std::make_shared<ImageMovie>(path, asLabels);
}

}  // namespace cellreel
