#include "core/formats/roi/roi_archive.hpp"

#include <zip.h>

namespace cellreel {

std::string roiHeader(RoiType type, int left, int top, int right, int bottom) {
  constexpr u16 version = 228;
  std::string roi = "Iout";
  roi.resize(roiHeaderBytes);
  putBigEndian(roi, 4, version);
  putBigEndian(roi, 6, type);
  for (std::size_t offset = 8; const int edge : {top, left, bottom, right})
    putBigEndian(roi, std::exchange(offset, offset + 2), static_cast<u16>(edge));
  return roi;
}

RoiArchive::RoiArchive(const Path& path, bool overwrite)
    : path_(path), archive_(path, overwrite), spool_(path, true), stream_(spool_.temporary(), std::ios::binary) {}

void RoiArchive::add(const std::string& name, const std::string& bytes) {
  stream_ << bytes;
  requireWritten(stream_, path_);
  entries_.emplace_back(name, std::ssize(bytes));
}

void RoiArchive::commit(const std::string& comment) {
  stream_.close();
  requireWritten(stream_, path_);
  if (entries_.empty())
    // The library writes nothing for an archive without entries, which is only its closing record.
    archive_.write(std::string("PK\5\6") + std::string(18, '\0'));
  else
    writeArchive(comment);
  archive_.commit();
}

void RoiArchive::writeArchive(const std::string& comment) {
  // The library will not open an empty file; its own temporary one is hidden too, being named after this.
  std::filesystem::remove(archive_.temporary());
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip(
      zip_open(archive_.temporary().string().c_str(), ZIP_CREATE, nullptr), zip_discard);
  if (!zip) failToWrite(path_, "the archive cannot be started");
  for (u64 offset = 0; const auto& [name, bytes] : entries_) {
    zip_source_t* source =
        zip_source_file(zip.get(), spool_.temporary().string().c_str(), std::exchange(offset, offset + bytes), bytes);
    const zip_int64_t index = source == nullptr ? -1 : zip_file_add(zip.get(), name.c_str(), source, 0);
    if (index < 0 || zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) != 0)
      failToWrite(path_, zip_strerror(zip.get()));
  }
  zip_set_archive_comment(zip.get(), comment.data(), static_cast<u16>(comment.size()));
  if (zip_close(zip.get()) != 0) failToWrite(path_, zip_strerror(zip.get()));
  std::ignore = zip.release();
}
}  // namespace cellreel
