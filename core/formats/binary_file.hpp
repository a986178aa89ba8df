#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/portable.hpp"

namespace cellreel {

constexpr std::size_t maxMetadataBytes = std::size_t{64} << 20U;

/// Throws an InputError that names the file. `cause` has no capital and no full stop.
[[noreturn]] void failToRead(const Path& path, std::string_view cause);

/// Files that this thread opens while one of these lives are still being recorded, so a change to them is no error.
class StillRecording {
 public:
  StillRecording();
  StillRecording(const StillRecording&) = delete;
  StillRecording& operator=(const StillRecording&) = delete;
  ~StillRecording();

  static bool holds();
};

/// A file of a movie, as it was when it was opened. Reading is safe from any thread.
class BinaryFile {
 public:
  explicit BinaryFile(Path path);

  const Path& path() const { return path_; }
  u64 size() const { return size_; }
  bool holds(u64 offset, u64 count) const { return offset <= size_ && count <= size_ - offset; }

  /// Throws if the bytes are not there, or the file has changed.
  void read(u64 offset, void* target, std::size_t count) const;
  /// A block of at most `limit` bytes.
  std::string bytes(u64 offset, u64 count, std::size_t limit = maxMetadataBytes) const;
  void requireUnchanged() const;
  [[noreturn]] void fail(std::string_view cause) const { failToRead(path_, cause); }

 private:
  Path path_;
  u64 size_ = 0;
  std::filesystem::file_time_type written_;
  bool mayChange_ = StillRecording::holds();
};

/// Bytes from a file, whose fields are checked against their end.
class Block {
 public:
  Block(const BinaryFile& file, std::string bytes, bool bigEndian = false)
      : file_(&file), bytes_(std::move(bytes)), bigEndian_(bigEndian) {}
  Block(const BinaryFile& file, u64 offset, u64 count, bool bigEndian = false)
      : Block(file, file.bytes(offset, count), bigEndian) {}

  u64 size() const { return bytes_.size(); }
  const std::string& bytes() const { return bytes_; }

  std::string_view text(u64 offset, u64 count) const;

  template <class T>
  T at(u64 offset) const {
    std::array<char, sizeof(T)> field{};
    copy(offset, field);
    if (bigEndian_) std::ranges::reverse(field);
    return std::bit_cast<T>(field);
  }

  /// Up to the first zero byte.
  std::string name(u64 offset, u64 count) const {
    const std::string_view field = text(offset, count);
    return std::string(field.substr(0, field.find('\0')));
  }

  /// `count` UTF-16 units as UTF-8, with a question mark for each half of a surrogate pair.
  std::string utf16(u64 offset, u64 count) const {
    std::u16string units;
    for (u64 index = 0; index < count && at<char16_t>(offset + 2 * index) != 0; ++index) {
      const auto unit = at<char16_t>(offset + 2 * index);
      units += unit >= 0xD800 && unit < 0xE000 ? u'?' : unit;
    }
    const std::u8string text = Path(units).u8string();
    return {text.begin(), text.end()};
  }

 private:
  void copy(u64 offset, std::span<char> target) const;

  const BinaryFile* file_;
  std::string bytes_;
  bool bigEndian_;
};

/// One number from a file.
template <class T>
T fieldAt(const BinaryFile& file, u64 offset, bool bigEndian = false) {
  return Block(file, offset, sizeof(T), bigEndian).at<T>(0);
}

}  // namespace cellreel
