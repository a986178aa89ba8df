#include "core/formats/wells.hpp"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr int letters = 26;
/// Of a plate with 1536 wells.
constexpr int mostColumns = 48;

}  // namespace

std::string Well::rowName() const {
  return (row < letters ? "" : "A") + std::string(1, static_cast<char>('A' + row % letters));
}

std::string Well::name() const {
  return fmt::format("{}{:02}", rowName(), column + 1);
}

std::optional<Well> wellIn(const std::string& name, std::size_t* start) {
  constexpr std::size_t longestName = 200;
  // "B07" says more than the "s1" that may stand before it.
  static const std::regex usual(R"((?:^|[^a-z0-9]|well)([a-p])(\d\d)(?!\d))");
  static const std::regex any(R"((?:^|[^a-z0-9]|well)(a[a-f]|[a-z])[/ -]{0,3}0?(\d{1,2})(?!\d))");
  const std::string lower = lowerCase(name.substr(0, longestName));
  std::smatch match;
  if (!std::regex_search(lower, match, usual) && !std::regex_search(lower, match, any)) return {};
  if (start != nullptr) *start = match.position(1);
  const Well well{match.str(1).back() - 'a' + (match.length(1) > 1 ? letters : 0), std::stoi(match.str(2)) - 1};
  return well.column >= 0 && well.column < mostColumns ? std::optional(well) : std::nullopt;
}

bool areWells(const std::vector<std::string>& names) {
  std::set<int> rows;
  for (const std::string& name : names) {
    const auto well = wellIn(name);
    if (!well) return false;
    rows.insert(well->row);
  }
  return rows.size() > 1 || (rows.size() == 1 && *rows.begin() < 'm' - 'a' && *rows.begin() != 'f' - 'a');
}

}  // namespace cellreel
