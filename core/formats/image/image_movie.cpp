#include <fmt/format.h>
#include <zlib.h>

#include "core/formats/codecs/codecs.hpp"

#include "core/formats/readers.hpp"

namespace cellreel {
namespace {

/// Gives a PNG's palette the greys 0, 1, 2 and so on, so that it decodes to its indices. False if it has none, or if
/// its colours say more: they are greys already, or black is not the first.
bool showIndices(const BinaryFile& file, std::string& png) {
  constexpr u64 signatureBytes = 8;
  const Block chunks(file, png, true);
  u64 at = signatureBytes;
  while (chunks.text(at + 4, 4) != "PLTE") {
    if (chunks.text(at + 4, 4) == "IDAT") return false;
    at += u64{12} + chunks.at<u32>(at);
  }
  const std::string_view colours = chunks.text(at + 8, chunks.at<u32>(at) + u64{4}).substr(0, chunks.at<u32>(at));
  const std::string_view black("\0\0\0", 3);
  bool grey = true;
  bool laterBlack = false;
  for (std::size_t first = 0; first + 3 <= colours.size(); first += 3) {
    grey = grey && colours[first] == colours[first + 1] && colours[first] == colours[first + 2];
    laterBlack = laterBlack || colours.substr(first, 3) == black;
  }
  constexpr char paletteType = 3;
  if (png.at(25) != paletteType || grey || (laterBlack && !colours.starts_with(black))) return false;
  for (std::size_t index = 0; index < colours.size(); ++index) png[at + 8 + index] = static_cast<char>(index / 3);
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(&png[at + 4]), colours.size() + 4);
  for (std::size_t byte = 0; byte < 4; ++byte)
    png[at + 8 + colours.size() + byte] = static_cast<char>(checksum >> (24 - 8 * byte));
  return true;
}

class ImageMovie final : public FileMovie {
 public:
  ImageMovie(const Path& path, bool asLabels) : FileMovie(path) {
    std::string encoded = file_.bytes(0, file_.size(), maxUnpackedBytes / 2);
    // The JPEG decoder would fill a missing end with grey.
    const bool jpeg = encoded.starts_with("\xFF\xD8");
    const bool whole = jpeg ? encoded.find("\xFF\xD9", encoded.rfind("\xFF\xDA")) != std::string::npos
                            : encoded.rfind("IEND") != std::string::npos;
    // The header's size is checked before the decoder believes it.
    const Block header(file_, encoded.substr(0, 24), true);
    if (!jpeg) info_.setSize(path, header.at<u32>(16), header.at<u32>(20));
    const bool indexed = asLabels && whole && !jpeg && showIndices(file_, encoded);
    if (whole) image_ = codecs().decodeImage(encoded);
    if (image_.bytes.empty()) file_.fail("it is cut short or damaged");
    info_.setSize(path, image_.size.width, image_.size.height);
    info_.sampleType = image_.type;
    info_.channels = indexed ? 1 : image_.samples;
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
