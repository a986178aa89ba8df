#include "core/formats/wells.hpp"

#include <fmt/format.h>

#include <regex>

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

std::optional<Well> wellIn(const std::string& name) {
  constexpr std::size_t longestName = 200;
  static const std::regex pattern(R"((?:^|[^a-z0-9]|well)(a[a-f]|[a-z])[/ -]{0,3}0?(\d{1,2})(?!\d))");
  const std::string lower = lowerCase(name.substr(0, longestName));
  std::smatch match;
  if (!std::regex_search(lower, match, pattern)) return {};
  const Well well{match.str(1).back() - 'a' + (match.length(1) > 1 ? letters : 0), std::stoi(match.str(2)) - 1};
  return well.column >= 0 && well.column < mostColumns ? std::optional(well) : std::nullopt;
}

}  // namespace cellreel
