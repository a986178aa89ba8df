#pragma once

#include <functional>

#include "core/base/table.hpp"
#include "core/results/experiment/conditions.hpp"

namespace cellreel {

/// Reads a table one site at a time: a batch's joined one, or that of a single movie.
class JoinedTableReader {
 public:
  explicit JoinedTableReader(Path path);

  /// Those that lead it, up to `movie`.
  const Words& conditionColumns() const { return conditionColumns_; }
  /// Those after the site's.
  const Words& columns() const { return columns_; }
  bool has(const std::string& column) const { return std::ranges::count(columns_, column) > 0; }

  using Take = std::function<void(const Site&, const Words& conditions, const Table& rows)>;
  /// The tables have those of the `wanted` columns that exist. What is no number is NaN.
  void forEachSite(const Words& wanted, const Take& take) const;

 private:
  Path path_;
  Words conditionColumns_;
  Words columns_;
  /// How many columns lead each row.
  std::size_t leadCount_ = 0;
};

}  // namespace cellreel
