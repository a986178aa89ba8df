#include "core/formats/tiff/tiff_directory.hpp"

namespace cellreel {
namespace {

/// Of an offset, a directory's count of entries, and an entry.
std::array<u64, 3> widthsOf(bool big) {
  return big ? std::array<u64, 3>{8, 8, 20} : std::array<u64, 3>{4, 2, 12};
}

u64 unsignedAt(const Block& block, u64 offset, u64 bytes) {
  if (bytes == 1) return block.at<u8>(offset);
  if (bytes == 2) return block.at<u16>(offset);
  return bytes == 4 ? block.at<u32>(offset) : block.at<u64>(offset);
}

}  // namespace

TiffDirectory::TiffDirectory(const BinaryFile& file, std::optional<u64> offset) : file_(&file) {
  constexpr std::array<u64, 19> bytesOfType{1, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 1, 1, 8, 8, 8};
  std::string head = file.bytes(0, 16);
  bigEndian_ = head.front() == 'M';
  const Block header(file, std::move(head), bigEndian_);
  big_ = header.at<u16>(2) == 43;
  const auto [word, countBytes, entryBytes] = widthsOf(big_);

  const u64 start = offset.value_or(unsignedAt(header, word, word));
  const u64 count = unsignedAt(Block(file, start, countBytes, bigEndian_), 0, countBytes);
  if (count > UINT16_MAX) file.fail("its metadata is damaged");
  const Block table(file, start + countBytes, count * entryBytes + word, bigEndian_);
  for (u64 at = 0; at < count * entryBytes; at += entryBytes) {
    const u16 type = table.at<u16>(at + 2);
    Entry entry{lesser(unsignedAt(table, at + 4, word), file.size()),
                type < bytesOfType.size() ? bytesOfType.at(type) : 1, 0, unsignedAt(table, at + 4 + word, word)};
    entry.offset = entry.count * entry.itemBytes <= word ? start + countBytes + at + 4 + word : entry.field;
    entries_.emplace(table.at<u16>(at), entry);
  }
  next_ = unsignedAt(table, count * entryBytes, word);
}

bool TiffDirectory::isFollowedByOver(u64 count) const {
  constexpr u64 windowBytes = 1 << 14;
  u64 start = 0;
  Block window(*file_, std::string());
  const auto numberAt = [&](u64 offset, u64 bytes) -> u64 {
    if (!file_->holds(offset, bytes)) return 0;
    if (offset < start || offset + bytes > start + window.size()) {
      start = offset;
      window = Block(*file_, start, lesser(windowBytes, file_->size() - start), bigEndian_);
    }
    return unsignedAt(window, offset - start, bytes);
  };
  const auto [word, countBytes, entryBytes] = widthsOf(big_);
  u64 offset = next_;
  for (; offset != 0 && count > 0; --count)
    offset = numberAt(offset + countBytes + numberAt(offset, countBytes) * entryBytes, word);
  return offset != 0;
}

std::string TiffDirectory::text(u16 tag) const {
  const Entry found = entry(tag);
  return file_->holds(found.offset, found.count) ? Block(*file_, found.offset, found.count).name(0, found.count)
                                                 : std::string();
}

std::vector<u64> TiffDirectory::numbers(u16 tag) const {
  constexpr u64 mostNumbers = 1U << 20U;
  const Entry found = entry(tag);
  if (found.count > mostNumbers) file_->fail("its metadata is damaged");
  const Block block(*file_, found.offset, found.count * found.itemBytes, bigEndian_);
  std::vector<u64> values(found.count);
  for (u64 index = 0; index < found.count; ++index)
    values[index] = unsignedAt(block, index * found.itemBytes, found.itemBytes);
  return values;
}

}  // namespace cellreel
