#include "core/formats/wells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr int letters = 26;
/// Of a plate with 1536 wells.
constexpr int mostColumns = 48;

constexpr int rowsOf384 = 16;

struct WellCandidate {
  WellInName found;
  int merit = 0;
};

std::vector<WellCandidate> wellCandidatesIn(const std::string& name) {
  constexpr std::size_t longestName = 255;
  static const std::regex form(R"((^|[^a-z0-9]|well[ _-]?)(a[a-f]|[a-z])[/ -]{0,3}(0?\d{1,2})(?!\d))",
                               std::regex::icase);
  const std::string text = name.substr(0, longestName);
  std::vector<WellCandidate> candidates;
  for (auto match = std::sregex_iterator(text.begin(), text.end(), form); match != std::sregex_iterator(); ++match) {
    const Well well{rowNamed(match->str(2)).value(), std::stoi(match->str(3)) - 1};
    const bool announced = match->length(1) > 1;
    const bool capital = match->str(2) != lowerCase(match->str(2));
    const bool padded = match->length(3) > 1;
    const bool usualRow = well.row < rowsOf384;
    if (well.column < 0 || well.column >= mostColumns || !(usualRow || capital || announced)) continue;
    const auto start = static_cast<std::size_t>(match->position(2));
    const auto end = static_cast<std::size_t>(match->position() + match->length());
    candidates.push_back({{well, start, end, announced || (usualRow && (capital || padded))},
                          (announced ? 20 : 0) + (capital ? 2 : 0) + (padded ? 2 : 0) + (usualRow ? 4 : 0) +
                              (well.row < 8 && well.column < 12 ? 1 : 0)});
  }
  return candidates;
}

}  // namespace

std::optional<Well> Well::at(int row, int column) {
  constexpr int mostRows = 32;
  if (row < 1 || row > mostRows || column < 1 || column > mostColumns) return {};
  return Well{row - 1, column - 1};
}

std::string Well::rowName() const {
  return (row < letters ? "" : "A") + std::string(1, static_cast<char>('A' + row % letters));
}

std::string Well::name() const {
  return fmt::format("{}{:02}", rowName(), column + 1);
}

std::optional<int> rowNamed(std::string_view name) {
  const std::string lower = lowerCase(name);
  if (lower.size() == 1 && lower[0] >= 'a' && lower[0] <= 'z') return lower[0] - 'a';
  if (lower.size() == 2 && lower[0] == 'a' && lower[1] >= 'a' && lower[1] <= 'f') return letters + lower[1] - 'a';
  return {};
}

std::vector<std::optional<WellInName>> wellsIn(const std::vector<std::string>& names) {
  std::map<std::string, std::vector<WellCandidate>> byName;
  for (const std::string& name : names)
    if (!byName.contains(name)) byName[name] = wellCandidatesIn(name);
  // The first candidates of all names are compared with each other, then the second, and so on.
  std::map<std::size_t, std::set<Well>> wellsByTurn;
  for (const auto& [name, candidates] : byName)
    for (std::size_t turn = 0; turn < candidates.size(); ++turn) wellsByTurn[turn].insert(candidates[turn].found.well);
  for (auto& [name, candidates] : byName)
    for (std::size_t turn = 0; turn < candidates.size(); ++turn) {
      const std::set<Well>& seen = wellsByTurn[turn];
      // A passage or a day keeps its letter, and often its number.
      candidates[turn].merit += (seen.size() > 1 ? 2 : 0) + (seen.begin()->row != seen.rbegin()->row ? 4 : 0);
    }
  std::vector<std::optional<WellInName>> found(names.size());
  for (std::size_t index = 0; index < names.size(); ++index)
    if (const auto& candidates = byName.at(names[index]); !candidates.empty())
      found[index] = std::ranges::max(candidates, {}, &WellCandidate::merit).found;
  return found;
}

std::optional<Well> wellIn(const std::string& name) {
  const auto found = wellsIn({name}).front();
  return found ? std::optional(found->well) : std::nullopt;
}

}  // namespace cellreel
