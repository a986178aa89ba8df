#pragma once

#include <map>

#include "core/base/column.hpp"
#include "core/base/files.hpp"
#include "core/engine/recipe/answer.hpp"

namespace cellreel {

/// What the columns of one measured stage's tables mean. A file beside the tables holds it.
struct StoredColumns {
  std::vector<Column> cells{};
  std::vector<Column> frames{};
  std::vector<Column> tracks{};
  std::vector<Column> rates{};
  /// In the unit of the tables' time.
  std::vector<double> stimuli{};
  /// What the run that made the tables had to say.
  std::vector<std::string> notices{};
  /// That of their recipe.
  Answer answer{};
  /// By name, where the tables are those of one movie.
  std::map<std::string, double> fittedRates{};
  /// Of all files that their run wrote, after the stem of the first table.
  std::set<std::string> fileEndings{};

  /// "T-columns.json" for "T.csv".
  static Path pathBeside(const Path& cells);
  /// Empty where there is no such file.
  static StoredColumns readBeside(const Path& cells);
  std::string json() const;

  /// The columns that have these names. Those that it lacks are known as version 0.2.0 named them.
  StoredColumns describing(const std::vector<std::string>& ofCells, const std::vector<std::string>& ofFrames,
                           const std::vector<std::string>& ofRates) const;
  /// Appends the columns and the stimuli that it lacks.
  void add(const StoredColumns& more);
};

}  // namespace cellreel
