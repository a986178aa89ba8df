#include "core/results/experiment/sheet.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr std::size_t longestCondition = 500;

std::string tidied(const std::string& field) {
  if (field.size() > longestCondition)
    throw InputError(fmt::format("One of its fields has more than {} characters.", longestCondition));
  std::string text = replaced(withoutGuard(field), "\u00A0", " ");
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return joined(split(text, " "), " ");
}

}  // namespace

Sheet::Sheet(const std::string& ownName, std::vector<Words> cells) : name(tidied(ownName)), rows(std::move(cells)) {
  for (Words& row : rows) {
    std::ranges::transform(row, row.begin(), tidied);
    while (!row.empty() && row.back().empty()) row.pop_back();
    if (row.size() > mostConditionColumns)
      throw InputError(fmt::format("It has more than {} columns.", mostConditionColumns));
  }
  std::erase(rows, Words());
  if (rows.size() > mostConditionRows) throw InputError(fmt::format("It has more than {} rows.", mostConditionRows));
}

const std::string& Sheet::at(std::size_t row, std::size_t column) const {
  static const std::string blank;
  return row < rows.size() && column < rows[row].size() ? rows[row][column] : blank;
}

}  // namespace cellreel
