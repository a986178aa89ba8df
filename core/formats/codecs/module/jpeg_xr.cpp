#include "core/formats/codecs/module/decoders.hpp"

#ifndef _WIN32
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <csignal>
#include <functional>

// Last, since it defines `min` and `max`.
#include <JXRGlue.h>

namespace cellreel {
namespace {

std::size_t sampleBytesOf(const DecodedImage& image) {
  if (image.type == SampleType::UInt8) return 1;
  return image.type == SampleType::UInt16 ? 2 : 4;
}

bool decodeInto(std::span<u8> pixels, std::string& encoded, const DecodedImage& like) {
  WMPStream* stream = nullptr;
  PKImageDecode* decoder = nullptr;
  if (Failed(CreateWS_Memory(&stream, encoded.data(), encoded.size()))) return false;
  const std::shared_ptr<WMPStream> closing(stream, [](WMPStream* open) { open->Close(&open); });
  if (Failed(PKImageDecode_Create_WMP(&decoder))) return false;
  const std::shared_ptr<PKImageDecode> releasing(decoder, [](PKImageDecode* made) { made->Release(&made); });
  if (Failed(decoder->Initialize(decoder, stream))) return false;

  PKPixelInfo pixel{};
  pixel.pGUIDPixFmt = &decoder->guidPixFormat;
  const std::size_t sampleBytes = sampleBytesOf(like);
  const std::size_t pixelBytes = like.samples * sampleBytes;
  if (Failed(PixelFormatLookup(&pixel, LOOKUP_FORWARD)) || pixel.cbitUnit != 8 * pixelBytes ||
      pixel.cChannel != static_cast<std::size_t>(like.samples))
    return false;
  constexpr int macroblock = 16;
  const Size coded{static_cast<int>(decoder->uWidth), static_cast<int>(decoder->uHeight)};
  if (std::abs(i64{coded.width} - like.size.width) > macroblock ||
      std::abs(i64{coded.height} - like.size.height) > macroblock || lesser(coded.width, coded.height) < 1)
    return false;

  const PKRect whole{0, 0, coded.width, coded.height};
  std::vector<u8> rows(coded.pixels() * pixelBytes);
  if (Failed(decoder->Copy(decoder, &whole, rows.data(), coded.width * pixelBytes))) return false;
  for (std::size_t row = 0; row < static_cast<std::size_t>(lesser(coded.height, like.size.height)); ++row)
    std::memcpy(&pixels[row * like.size.width * pixelBytes], &rows[row * coded.width * pixelBytes],
                lesser(coded.width, like.size.width) * pixelBytes);
  if ((pixel.grBit & PK_pixfmtBGR) != 0)
    for (u8* blue = pixels.data(); blue < pixels.data() + pixels.size(); blue += pixelBytes)
      std::swap_ranges(blue, blue + sampleBytes, blue + 2 * sampleBytes);
  return true;
}

/// jxrlib aborts or crashes on some damaged data, so it works in a child process.
bool fillSafely(std::span<u8> pixels, const std::function<bool(std::span<u8>)>& fill) {
#ifdef _WIN32
  return fill(pixels);
#else
  // The last byte tells of success, since a parent that ignores SIGCHLD never learns how its child ended.
  void* shared = mmap(nullptr, pixels.size() + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw MemoryError("There is no memory left to decode JPEG XR.");
  const std::shared_ptr<void> unmapping(shared, [&](void* start) { munmap(start, pixels.size() + 1); });
  const std::span result(static_cast<u8*>(shared), pixels.size() + 1);
  const pid_t child = fork();
  if (child < 0) throw MemoryError("There is no memory left to decode JPEG XR.");
  if (child == 0) {
    constexpr unsigned patienceS = 120;
    alarm(patienceS);
    // Its copies of open files would keep their locks, and its last words are not for users.
    closefrom(0);
    for (const int fault : {SIGABRT, SIGSEGV}) std::signal(fault, [](int /*signal*/) { _exit(1); });
    try {
      result.back() = fill(result.first(pixels.size())) ? 1 : 0;
    } catch (const std::bad_alloc&) {
      _exit(1);
    }
    _exit(0);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  std::memcpy(pixels.data(), shared, pixels.size());
  return result.back() == 1;
#endif
}

}  // namespace

DecodedImage decodeWithJxrlib(std::string encoded, DecodedImage like) {
  like.bytes.resize(like.size.pixels() * like.samples * sampleBytesOf(like));
  if (!fillSafely(like.bytes, [&](std::span<u8> pixels) { return decodeInto(pixels, encoded, like); })) return {};
  return like;
}

}  // namespace cellreel
