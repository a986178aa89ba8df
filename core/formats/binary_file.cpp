#include "core/formats/binary_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"

namespace cellreel {

namespace {
thread_local int recordingScopes = 0;
}

StillRecording::StillRecording() {
  ++recordingScopes;
}

StillRecording::~StillRecording() {
  --recordingScopes;
}

bool StillRecording::holds() {
  return recordingScopes > 0;
}

BinaryFile::BinaryFile(Path path) : path_(std::move(path)) {
  auto [size, written, error] = stateOfFile(path_);
  size_ = size;
  written_ = written;
  if (!error && !std::ifstream(path_)) error = {errno, std::generic_category()};
  if (error) throw IoError(fmt::format("Cannot open {}: {}.", inQuotes(path_), error.message()));
}

void failToRead(const Path& path, std::string_view cause) {
  throw InputError(fmt::format("Cannot read {}: {}.", inQuotes(path), cause));
}

void BinaryFile::requireUnchanged() const {
  if (mayChange_) return;
  const auto [size, written, error] = stateOf(path_);
  if (error) throw IoError(fmt::format("{} was moved or deleted after it was opened.", inQuotes(path_)));
  if (size != size_ || written != written_)
    throw IoError(fmt::format(
        "{} has changed since it was opened. Open the movie again, or follow it if it is still being recorded.",
        inQuotes(path_)));
}

void BinaryFile::read(u64 offset, void* target, std::size_t count) const {
  if (!holds(offset, count)) fail("it is cut short or damaged");
  // One thread copies from the page cache more slowly than the GPU filters.
  const std::size_t pieces = clamped<std::size_t>(count >> 20U, 1, 4);
  std::atomic<bool> whole = true;
  parallelFor(static_cast<int>(pieces), [&](int piece) {
    const std::size_t first = count * piece / pieces;
    std::ifstream stream(path_, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(offset + first));
    if (!stream.read(static_cast<char*>(target) + first,
                     static_cast<std::streamsize>(count * (piece + 1) / pieces - first)))
      whole = false;
  });
  requireUnchanged();
  if (!whole) throw IoError(fmt::format("Cannot read {}: the disk reports an error.", inQuotes(path_)));
}

std::string BinaryFile::bytes(u64 offset, u64 count, std::size_t limit) const {
  if (!holds(offset, count)) fail("it is cut short or damaged");
  if (count > limit) fail(fmt::format("one of its blocks is over the limit of {}", formatBytes(limit)));
  std::string block(count, '\0');
  read(offset, block.data(), count);
  return block;
}

std::string_view Block::text(u64 offset, u64 count) const {
  if (offset > size() || count > size() - offset) file_->fail("its metadata is damaged");
  return std::string_view(bytes_).substr(offset, count);
}

// Inlined, this makes GCC 12 take a short string's own buffer for uninitialised.
[[gnu::noinline]] void Block::copy(u64 offset, std::span<char> target) const {
  std::ranges::copy(text(offset, target.size()), target.begin());
}

}  // namespace cellreel
