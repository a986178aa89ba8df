#pragma once

#include <map>
#include <optional>

#include "core/formats/binary_file.hpp"

namespace cellreel {

/// A TIFF directory as it lies in the file. Vendors' tags break rules that libtiff enforces.
class TiffDirectory {
 public:
  struct Entry {
    u64 count = 0;
    u64 itemBytes = 0;
    /// Where the values lie.
    u64 offset = 0;
    /// The entry's own field, read as an offset.
    u64 field = 0;
  };

  /// Without an offset, the first.
  explicit TiffDirectory(const BinaryFile& file, std::optional<u64> offset = {});

  bool bigEndian() const { return bigEndian_; }
  u64 next() const { return next_; }
  bool has(u16 tag) const { return entries_.contains(tag); }
  /// Empty where the tag is absent.
  Entry entry(u16 tag) const { return has(tag) ? entries_.at(tag) : Entry(); }
  /// Up to the first zero byte.
  std::string text(u16 tag) const;
  std::vector<u64> numbers(u16 tag) const;
  u64 number(u16 tag, u64 fallback = 0) const { return entry(tag).count > 0 ? numbers(tag).front() : fallback; }

  /// Whether more than `count` directories follow. It reads nothing but their links, and so is quick.
  bool isFollowedByOver(u64 count) const;

 private:
  const BinaryFile* file_;
  bool bigEndian_ = false;
  bool big_ = false;
  std::map<u16, Entry> entries_;
  u64 next_ = 0;
};

}  // namespace cellreel
