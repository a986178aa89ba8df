// The program that decodes JPEG XR for the others.
#include <algorithm>
#include <csignal>
#include <cstring>
#include <future>

#include "core/base/system/streams.hpp"
#include "core/formats/codecs/jpeg_xr.hpp"

// Last, since it defines `min` and `max`.
#include <JXRGlue.h>

namespace cellreel {
namespace {

bool decodeInto(std::span<u8> pixels, std::string& encoded, const JpegXrRequest& like) {
  WMPStream* stream = nullptr;
  PKImageDecode* decoder = nullptr;
  if (Failed(CreateWS_Memory(&stream, encoded.data(), encoded.size()))) return false;
  const std::shared_ptr<WMPStream> closing(stream, [](WMPStream* open) { open->Close(&open); });
  if (Failed(PKImageDecode_Create_WMP(&decoder))) return false;
  const std::shared_ptr<PKImageDecode> releasing(decoder, [](PKImageDecode* made) { made->Release(&made); });
  if (Failed(decoder->Initialize(decoder, stream))) return false;

  PKPixelInfo pixel{};
  pixel.pGUIDPixFmt = &decoder->guidPixFormat;
  const std::size_t sampleBytes = like.sampleBytes;
  const std::size_t pixelBytes = like.samples * sampleBytes;
  if (Failed(PixelFormatLookup(&pixel, LOOKUP_FORWARD)) || pixel.cbitUnit != 8 * pixelBytes ||
      pixel.cChannel != static_cast<std::size_t>(like.samples))
    return false;
  constexpr int macroblock = 16;
  const Size coded{static_cast<int>(decoder->uWidth), static_cast<int>(decoder->uHeight)};
  if (std::abs(i64{coded.width} - like.width) > macroblock || std::abs(i64{coded.height} - like.height) > macroblock ||
      lesser(coded.width, coded.height) < 1)
    return false;

  const PKRect whole{0, 0, coded.width, coded.height};
  std::vector<u8> rows(coded.pixels() * pixelBytes);
  if (Failed(decoder->Copy(decoder, &whole, rows.data(), coded.width * pixelBytes))) return false;
  for (std::size_t row = 0; row < static_cast<std::size_t>(lesser(coded.height, like.height)); ++row)
    std::memcpy(&pixels[row * like.width * pixelBytes], &rows[row * coded.width * pixelBytes],
                lesser(coded.width, like.width) * pixelBytes);
  if ((pixel.grBit & PK_pixfmtBGR) != 0)
    for (u8* blue = pixels.data(); blue < pixels.data() + pixels.size(); blue += pixelBytes)
      std::swap_ranges(blue, blue + sampleBytes, blue + 2 * sampleBytes);
  return true;
}

bool answerNextRequest() {
  constexpr std::chrono::seconds patience(120);
  JpegXrRequest request;
  if (std::fread(&request, sizeof request, 1, stdin) != 1) return false;
  std::string encoded(request.encodedBytes, '\0');
  if (std::fread(encoded.data(), encoded.size(), 1, stdin) != 1) return false;
  std::vector<u8> pixels(request.decodedBytes());
  auto decoded = std::async(std::launch::async, [&] { return decodeInto(pixels, encoded, request); });
  if (decoded.wait_for(patience) != std::future_status::ready) std::_Exit(1);
  return decoded.get() && std::fwrite(pixels.data(), pixels.size(), 1, stdout) == 1 && std::fflush(stdout) == 0;
}

}  // namespace
}  // namespace cellreel

int main() {
  cellreel::prepareStreams();
  // A crash leaves no dump and opens no dialog.
  for (const int fault : {SIGABRT, SIGSEGV}) std::signal(fault, [](int /*signal*/) { std::_Exit(1); });
  try {
    while (cellreel::answerNextRequest()) {
    }
  } catch (const std::exception&) {
    return 1;
  }
}
