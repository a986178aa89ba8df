#pragma once

#include <deque>
#include <fstream>

#include "core/formats/roi/roi.hpp"

namespace cellreel {

template <class T>
void putBigEndian(std::string& bytes, std::size_t offset, T value) {
  bytes.resize(greater(bytes.size(), offset + sizeof(T)));
  std::ranges::reverse_copy(std::bit_cast<std::array<char, sizeof(T)>>(value), &bytes[offset]);
}

/// The first header of a ROI, with the box that holds it.
std::string roiHeader(RoiType type, int left, int top, int right, int bottom);

/// An ImageJ ROI set in the making. The library writes an archive only when it is closed, so the entries wait in a
/// file.
class RoiArchive {
 public:
  RoiArchive(const Path& path, bool overwrite);

  void add(const std::string& name, const std::string& bytes);
  /// Readers take every entry for a ROI, so all else must go into the `comment`.
  void commit(const std::string& comment = {});

 private:
  void writeArchive(const std::string& comment);

  Path path_;
  PendingFile archive_;
  PendingFile spool_;
  std::ofstream stream_;
  std::deque<std::pair<std::string, i64>> entries_;
};

}  // namespace cellreel
