#pragma once

#include <vector>

#include "core/formats/binary_file.hpp"

namespace cellreel {

/// A node of an ND2 file's metadata. Names may repeat or be empty.
struct Nd2Item {
  std::string name;
  double number = 0;
  /// Text or bytes.
  std::string data;
  std::vector<Nd2Item> children;

  /// An empty item where there is none.
  const Nd2Item& operator[](std::string_view childName) const;
  /// The number as a count from 0.
  i64 count() const { return number >= 0 ? static_cast<i64>(lesser(number, 1e12)) : 0; }
  /// Flags come as bytes or as children. Those beyond the end are set.
  bool flag(std::size_t index) const;
};

/// The one group that a metadata chunk holds.
Nd2Item parseNd2Items(const BinaryFile& file, std::string bytes);

}  // namespace cellreel
