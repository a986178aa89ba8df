#include <algorithm>

#include "core/formats/codecs/module/ffmpeg.hpp"

namespace cellreel::ffmpeg {
namespace {

template <class Sample, class Convert>
DecodedImage greyImageOf(const AVFrame& picture, const Convert& convert) {
  const Size size{picture.width, picture.height};
  DecodedImage image{size, sizeof(Sample) == 1 ? SampleType::UInt8 : SampleType::UInt16, 1,
                     std::vector<u8>(size.pixels() * sizeof(Sample))};
  const AVPixFmtDescriptor* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  std::array<const u8*, 4> planes{picture.data[0], picture.data[1], picture.data[2], picture.data[3]};
  std::vector<u16> row(size.width);
  for (int y = 0; y < size.height; ++y) {
    av_read_image_line(row.data(), planes.data(), &picture.linesize[0], format, 0, y, 0, size.width, 0);
    std::ranges::transform(row, View<Sample>{reinterpret_cast<Sample*>(image.bytes.data()), size}.row(y), convert);
  }
  return image;
}

DecodedImage colourImageOf(const AVFrame& picture) {
  const Size size{picture.width, picture.height};
  const bool deep = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format))->comp[0].depth > 8;
  const int pixelBytes = deep ? 6 : 3;
  const Converter converter(
      sws_getContext(size.width, size.height, static_cast<AVPixelFormat>(picture.format), size.width, size.height,
                     deep ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
                     nullptr, nullptr, nullptr),
      sws_freeContext);
  if (!converter) throw CodecError("its kind of pixel is not supported. Save it as TIFF");
  constexpr int unchanged = 1 << 16;
  sws_setColorspaceDetails(converter.get(), sws_getCoefficients(picture.colorspace),
                           picture.color_range == AVCOL_RANGE_JPEG ? 1 : 0, sws_getCoefficients(SWS_CS_DEFAULT), 1, 0,
                           unchanged, unchanged);
  // The converter's vector code may write past the last row.
  constexpr std::size_t slack = 256;
  DecodedImage image{size, deep ? SampleType::UInt16 : SampleType::UInt8, 3,
                     std::vector<u8>(pixelBytes * size.pixels() + slack)};
  const std::array<u8*, 4> planes{image.bytes.data()};
  const std::array<int, 4> strides{pixelBytes * size.width};
  check(
      sws_scale(converter.get(), &picture.data[0], &picture.linesize[0], 0, size.height, planes.data(), strides.data()),
      "its pixels cannot be converted");
  return image;
}

}  // namespace

DecodedImage imageOf(const AVFrame& picture) {
  if (picture.format == AV_PIX_FMT_PAL8) {
    const std::span palette(reinterpret_cast<const u32*>(picture.data[1]), AVPALETTE_COUNT);
    const auto isGrey = [](u32 colour) { return (colour & 0xFFFFFFU) == (colour & 0xFFU) * 0x010101U; };
    if (!std::ranges::all_of(palette, isGrey)) return colourImageOf(picture);
    return greyImageOf<u8>(picture, [&](u16 index) { return static_cast<u8>(palette[index]); });
  }
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  if (format.nb_components > 2 || format.comp[0].depth > 16) return colourImageOf(picture);
  return format.comp[0].depth > 8 ? greyImageOf<u16>(picture, std::identity())
                                  : greyImageOf<u8>(picture, [](u16 value) { return static_cast<u8>(value); });
}

}  // namespace cellreel::ffmpeg
