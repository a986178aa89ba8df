#include "core/formats/codecs/module/decoders.hpp"

// Last, since it defines `min` and `max`.
#include <JXRGlue.h>

namespace cellreel {

DecodedImage decodeWithJxrlib(std::string encoded, DecodedImage like) {
  WMPStream* stream = nullptr;
  PKImageDecode* decoder = nullptr;
  if (Failed(CreateWS_Memory(&stream, encoded.data(), encoded.size()))) return {};
  const std::shared_ptr<WMPStream> closing(stream, [](WMPStream* open) { open->Close(&open); });
  if (Failed(PKImageDecode_Create_WMP(&decoder))) return {};
  const std::shared_ptr<PKImageDecode> releasing(decoder, [](PKImageDecode* made) { made->Release(&made); });
  if (Failed(decoder->Initialize(decoder, stream))) return {};

  PKPixelInfo pixel{};
  pixel.pGUIDPixFmt = &decoder->guidPixFormat;
  const std::size_t sampleBytes = like.type == SampleType::UInt8 ? 1 : like.type == SampleType::UInt16 ? 2 : 4;
  const std::size_t pixelBytes = like.samples * sampleBytes;
  if (Failed(PixelFormatLookup(&pixel, LOOKUP_FORWARD)) || pixel.cbitUnit != 8 * pixelBytes ||
      pixel.cChannel != static_cast<std::size_t>(like.samples) ||
      Size{static_cast<int>(decoder->uWidth), static_cast<int>(decoder->uHeight)} != like.size)
    return {};

  like.bytes.resize(like.size.pixels() * pixelBytes);
  const PKRect whole{0, 0, like.size.width, like.size.height};
  if (Failed(decoder->Copy(decoder, &whole, like.bytes.data(), like.size.width * pixelBytes))) return {};
  if ((pixel.grBit & PK_pixfmtBGR) != 0)
    for (u8* blue = like.bytes.data(); blue < like.bytes.data() + like.bytes.size(); blue += pixelBytes)
      std::swap_ranges(blue, blue + sampleBytes, blue + 2 * sampleBytes);
  return like;
}

}  // namespace cellreel
