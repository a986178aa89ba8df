#include "core/formats/unpack.hpp"

#define ZLIB_CONST
#include <blosc.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/on_exit.hpp"
#include "core/formats/movie.hpp"

namespace cellreel {
namespace {

/// The result grows as it comes, so that a false size in a header costs no memory.
std::optional<std::string> unpackInSteps(std::size_t mostBytes,
                                         const std::function<std::optional<bool>(char*, std::size_t&)>& fill) {
  constexpr std::size_t firstStep = 1U << 20U;
  std::string bytes;
  while (bytes.size() <= mostBytes) {
    const std::size_t before = bytes.size();
    std::size_t count = lesser(greater(before, firstStep), mostBytes + 1 - before);
    bytes.resize(before + count);
    const auto ended = fill(&bytes[before], count);
    bytes.resize(before + count);
    if (ended == true && bytes.size() <= mostBytes) return bytes;
    if (!ended || count == 0) break;
  }
  return {};
}

std::optional<std::string> unpackDeflate(std::string_view packed, std::size_t mostBytes) {
  constexpr int eitherHeader = 32 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, eitherHeader) != Z_OK) return {};
  const OnExit closing([&] { inflateEnd(&stream); });
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  return unpackInSteps(mostBytes, [&](char* out, std::size_t& count) -> std::optional<bool> {
    stream.next_out = reinterpret_cast<Bytef*>(out);
    stream.avail_out = static_cast<uInt>(count);
    const int status = inflate(&stream, Z_NO_FLUSH);
    count -= stream.avail_out;
    return status == Z_OK || status == Z_STREAM_END ? std::optional(status == Z_STREAM_END) : std::nullopt;
  });
}

std::optional<std::string> unpackZstd(std::string_view packed, std::size_t mostBytes) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  return unpackInSteps(mostBytes, [&](char* bytes, std::size_t& count) -> std::optional<bool> {
    ZSTD_outBuffer out{bytes, count, 0};
    const std::size_t status = ZSTD_decompressStream(context.get(), &out, &in);
    count = out.pos;
    return ZSTD_isError(status) != 0 ? std::nullopt : std::optional(status == 0);
  });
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
