#pragma once

#include <fstream>

#include "core/results/experiment/conditions.hpp"

namespace cellreel {

/// Writes rows under the union of their columns, each led by its position and that one's conditions.
class JoinedTable {
 public:
  JoinedTable(const Path& path, const Layout& layout, const std::vector<Words>& headers);

  /// One row of the layout's position with this index.
  void add(std::size_t position, const Words& columns, const Words& values);
  /// All rows of a file.
  void add(std::size_t position, const Path& table);
  void commit();

 private:
  void startPosition(std::size_t position, const Words& columns);
  void addRow(const Words& values);

  Path path_;
  const Layout& layout_;
  PendingFile file_;
  std::ofstream stream_;
  std::map<std::string, std::size_t> places_;
  std::string lead_;
  std::vector<std::size_t> order_;
};

/// As the table's first row has them.
Words headingsOf(std::istream& table);

}  // namespace cellreel
