#pragma once

#include "core/base/csv.hpp"
#include "core/results/experiment/site.hpp"

namespace cellreel {

/// What was done to each well or movie.
struct Conditions {
  /// It holds for the sites that fit all that it names.
  struct Row {
    std::string movie;
    std::optional<int> position{};
    std::optional<Well> well{};
    Words values{};

    std::string title() const;
    bool operator==(const Row&) const = default;
  };

  /// `condition`, and then any others.
  Words columns;
  std::vector<Row> rows;

  bool empty() const { return rows.empty(); }
  /// As a list that `parseConditions` reads.
  std::string csv() const;
  bool operator==(const Conditions&) const = default;
};

/// A list with a row of headings, or grids in the shape of a plate. Fields are parted by commas, semicolons or tabs.
Conditions parseConditions(std::string_view text);
/// Such text, or an `.xlsx` workbook.
Conditions readConditions(const Path& path);
/// It has a list's headings or a grid, so it is more than some cells of a spreadsheet.
bool holdsHeadings(std::string_view text);

/// For each site, the index of its row, or -1. Throws if a site has two that differ.
std::vector<int> rowsOfSites(const Conditions& conditions, const std::vector<Site>& sites);
/// Rows without values that name each well of these sites once, and each site that is in none.
std::vector<Conditions::Row> blankRowsFor(const std::vector<Site>& sites);

/// Sites with the columns that lead their tables.
struct Layout {
  /// Those of the conditions, and `well` if they name wells. Empty without conditions.
  Words columns;
  std::vector<Site> sites;
  /// For each site; blank for one without a condition.
  std::vector<Words> values;
  std::vector<std::string> notices{};

  /// One for each site.
  Words valuesIn(std::size_t column) const;
};

/// Throws if a site gets two rows, or if none gets any.
Layout layoutOf(const Conditions& conditions, std::vector<Site> sites);

}  // namespace cellreel
