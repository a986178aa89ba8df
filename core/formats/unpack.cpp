#include "core/formats/unpack.hpp"

#include <blosc.h>
#include <libdeflate.h>
#include <zstd.h>

#include "core/formats/movie.hpp"

namespace cellreel {
namespace {

/// Results grow as they need to, so that a false size in a header costs no memory.
std::size_t firstRoomFor(std::string_view packed) {
  return greater<std::size_t>(8 * packed.size(), 1U << 20U);
}

std::optional<std::string> unpackDeflate(std::string_view packed, std::size_t mostBytes) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto decompress =
      packed.starts_with("\x1F\x8B") ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
  for (std::size_t room = firstRoomFor(packed);; room *= 4) {
    std::string bytes(lesser(room, mostBytes), '\0');
    std::size_t read = 0;
    std::size_t count = 0;
    const auto status =
        decompress(state.get(), packed.data(), packed.size(), bytes.data(), bytes.size(), &read, &count);
    bytes.resize(count);
    if (status == LIBDEFLATE_SUCCESS) return bytes;
    if (status != LIBDEFLATE_INSUFFICIENT_SPACE || room >= mostBytes) return {};
  }
}

std::optional<std::string> unpackZstd(std::string_view packed, std::size_t mostBytes) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  std::string bytes;
  for (std::size_t room = firstRoomFor(packed); bytes.size() <= mostBytes; room *= 2) {
    const std::size_t before = bytes.size();
    bytes.resize(lesser(room, mostBytes + 1));
    ZSTD_outBuffer out{bytes.data(), bytes.size(), before};
    const std::size_t status = ZSTD_decompressStream(context.get(), &out, &in);
    bytes.resize(out.pos);
    if (status == 0 && bytes.size() <= mostBytes) return bytes;
    if (ZSTD_isError(status) != 0 || out.pos < out.size) break;
  }
  return {};
}

std::optional<std::string> unpackBlosc(std::string_view packed, std::size_t mostBytes) {
  std::size_t count = 0;
  if (blosc_cbuffer_validate(packed.data(), packed.size(), &count) != 0 || count > mostBytes) return {};
  std::string bytes(count, '\0');
  return blosc_decompress_ctx(packed.data(), bytes.data(), count, 1) == std::ssize(bytes)
             ? std::optional(std::move(bytes))
             : std::nullopt;
}

}  // namespace

std::string unpack(const Path& source, Packing packing, std::string_view packed, std::size_t mostBytes) {
  constexpr std::array unpackers{unpackDeflate, unpackZstd, unpackBlosc};
  auto bytes = unpackers.at(static_cast<std::size_t>(packing))(packed, lesser(mostBytes, maxUnpackedBytes));
  if (!bytes) failToRead(source, "its compressed data are damaged or too large");
  return std::move(*bytes);
}

}  // namespace cellreel
