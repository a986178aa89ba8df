#pragma once

#include "core/base/column.hpp"

namespace cellreel {

/// Arithmetic on columns. It can read nothing else, and change nothing.
class Expression {
 public:
  /// Throws an InputError that names the place of a mistake.
  explicit Expression(const std::string& text);

  const std::vector<std::string>& variables() const { return variables_; }
  /// "at character 7"
  std::string placeOf(const std::string& variable) const;

  /// `columns` are those of the variables. A row in which one is blank stays blank.
  std::vector<double> evaluate(const std::vector<std::vector<double>>& columns, std::size_t rows) const;
  /// From the variables' units. Where these do not fit together, it has none.
  ColumnUnit unitFrom(const std::vector<ColumnUnit>& units) const;

  static std::vector<std::string> functionNames();

 private:
  std::string text_;
  std::vector<std::string> variables_;
};

}  // namespace cellreel
