#include "core/formats/image/image_codecs.hpp"

#include <spng.h>
#include <turbojpeg.h>
#include <zlib.h>
#include <memory>

#include "core/base/error.hpp"
#include "core/formats/movie.hpp"

namespace cellreel {
namespace {

using PngContext = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

/// Greys say more than their indices, and so does a black that marks the background.
bool numbersItsColours(spng_ctx* png) {
  spng_plte palette{};
  spng_get_plte(png, &palette);
  const auto colours = std::span(palette.entries).first(palette.n_entries);
  const auto isGrey = [](spng_plte_entry colour) { return colour.red == colour.green && colour.red == colour.blue; };
  const auto isBlack = [&](spng_plte_entry colour) { return isGrey(colour) && colour.red == 0; };
  return !std::ranges::all_of(colours, isGrey) && (isBlack(colours.front()) || std::ranges::none_of(colours, isBlack));
}

/// Gives each sample of fewer than eight bits a byte of its own.
std::vector<u8> unpackedSamples(const std::vector<u8>& packed, Size size, int bits) {
  std::vector<u8> samples(size.pixels());
  const std::size_t rowBytes = packed.size() / size.height;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const std::size_t bit = index % size.width * bits;
    samples[index] = packed[index / size.width * rowBytes + bit / 8] >> (8 - bits - bit % 8) & ((1U << bits) - 1);
  }
  return samples;
}

}  // namespace

DecodedImage decodeJpeg(const std::string& encoded) {
  const std::unique_ptr<void, decltype(&tjDestroy)> jpeg(tjInitDecompress(), tjDestroy);
  const auto* bytes = reinterpret_cast<const u8*>(encoded.data());
  DecodedImage image;
  int subsampling = 0;
  int colours = 0;
  tjDecompressHeader3(jpeg.get(), bytes, encoded.size(), &image.size.width, &image.size.height, &subsampling, &colours);
  if (image.size.pixels() == 0 || greater(image.size.width, image.size.height) > maxFrameSide) return image;
  image.samples = colours == TJCS_GRAY ? 1 : 3;
  image.bytes.resize(image.size.pixels() * image.samples);
  const int failed = tjDecompress2(jpeg.get(), bytes, encoded.size(), image.bytes.data(), 0, 0, 0,
                                   image.samples == 1 ? TJPF_GRAY : TJPF_RGB, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS);
  // Cameras write stray bytes, which only draw a warning.
  return failed != 0 && tjGetErrorCode(jpeg.get()) == TJERR_FATAL ? DecodedImage() : image;
}

DecodedImage decodePng(const std::string& encoded, bool asLabels) {
  const PngContext png(spng_ctx_new(0), spng_ctx_free);
  spng_set_png_buffer(png.get(), encoded.data(), encoded.size());
  spng_set_image_limits(png.get(), maxFrameSide, maxFrameSide);
  spng_ihdr header{};
  if (spng_get_ihdr(png.get(), &header) != 0) return {};
  const bool deep = header.bit_depth == 16;
  const bool grey = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE;
  const bool indices = asLabels && header.color_type == SPNG_COLOR_TYPE_INDEXED && numbersItsColours(png.get());
  const int format = grey || indices ? SPNG_FMT_PNG : deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGB8;
  std::size_t bytes = 0;
  spng_decoded_image_size(png.get(), format, &bytes);
  DecodedImage image{.size = {static_cast<int>(header.width), static_cast<int>(header.height)},
                     .type = deep ? SampleType::UInt16 : SampleType::UInt8,
                     .samples = format == SPNG_FMT_PNG ? 1 : 3,
                     .bytes = std::vector<u8>(bytes)};
  if (spng_decode_image(png.get(), image.bytes.data(), bytes, format, 0) != 0) return {};

  for (std::size_t pixel = 0; format == SPNG_FMT_RGBA16 && pixel < image.size.pixels(); ++pixel)
    std::memmove(&image.bytes[6 * pixel], &image.bytes[8 * pixel], 6);
  if (format != SPNG_FMT_PNG || header.bit_depth >= 8) return image;
  image.bytes = unpackedSamples(image.bytes, image.size, header.bit_depth);
  if (grey)
    for (u8& value : image.bytes) value *= 255 / ((1U << header.bit_depth) - 1);
  return image;
}

std::string encodePng(const void* samples, Size size, SampleType type) {
  const PngContext png(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_ihdr header{};
  header.width = size.width;
  header.height = size.height;
  header.bit_depth = 8 * bytesPerSample(type);
  spng_set_ihdr(png.get(), &header);
  spng_set_option(png.get(), SPNG_ENCODE_TO_BUFFER, 1);
  // The fastest way that still packs masks and labels well.
  spng_set_option(png.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_SUB);
  spng_set_option(png.get(), SPNG_IMG_COMPRESSION_STRATEGY, Z_RLE);
  int error =
      spng_encode_image(png.get(), samples, size.pixels() * bytesPerSample(type), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
  if (error != 0) throw IoError(std::string("Cannot make a PNG: ") + spng_strerror(error) + ".");
  std::size_t bytes = 0;
  const std::unique_ptr<void, decltype(&std::free)> encoded(spng_get_png_buffer(png.get(), &bytes, &error), std::free);
  return {static_cast<const char*>(encoded.get()), bytes};
}

}  // namespace cellreel
