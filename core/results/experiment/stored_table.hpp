#pragma once

#include "core/base/table.hpp"
#include "core/results/experiment/conditions.hpp"

namespace cellreel {

/// A table that Cellreel wrote: that of one movie, or a batch's joined one, whose rows may since have been sorted.
class StoredTable {
 public:
  explicit StoredTable(Path path);

  /// Those that lead it, up to `movie`.
  const Words& conditionColumns() const { return conditionColumns_; }
  /// Those after the site's.
  const Words& names() const { return names_; }

  struct Part {
    Site site;
    Words conditions;
    /// By frame, and then by label.
    Table rows;
    /// The fields of its first row, under `names`.
    Words texts;
  };
  /// One for each site with rows. What is no number, and a column that the table lacks, is NaN.
  std::vector<Part> parts(const std::vector<Column>& wanted) const;
  /// For the table of one movie.
  Table rows(const std::vector<Column>& wanted) const;

 private:
  Path path_;
  Words conditionColumns_;
  Words names_;
  /// How many columns lead each row.
  std::size_t leadCount_ = 0;
};

}  // namespace cellreel
