#pragma once

#include "core/methods/statistics/comparison.hpp"
#include "core/results/experiment/doses.hpp"
#include "core/results/experiment/replicates.hpp"

namespace cellreel {

/// Which sites make one replicate, and which replicates one group. `n` counts replicates, never cells or fields.
struct Design {
  /// One condition at one dose, with one value of each factor.
  struct Group {
    std::string condition;
    std::string doseText;
    Dose dose;
    /// Its value of each of `factors`, and these as people read them.
    Words levels{};
    std::string levelText{};
    std::vector<Replicate> replicates{};
    /// The group that it is compared with. A control is its own.
    std::optional<int> control{};
    bool isPositive = false;
    /// As the user wants it in figures. Lower ranks come first.
    std::string shownName{};
    std::optional<u32> colour{};
    int rank = 0;

    /// What its doses have in common.
    std::string seriesTitle() const { return condition + levelText; }
    std::string title() const { return shownName.empty() ? givenTitle() : shownName; }
    std::string givenTitle() const {
      return (doseText.empty() || dose.amount == 0 ? condition : condition + " " + doseText) + levelText;
    }
    /// One for each replicate: the mean of its samples' means.
    std::vector<double> valuesOf(const std::vector<double>& bySite) const;
  };

  /// Without conditions, each movie is one. Controls are known by their names, unless these two name them by title or
  /// by condition.
  explicit Design(const Layout& layout, const std::string& control = {}, const std::string& positive = {});

  /// Null without one.
  const Group* controlOf(const Group& group) const { return group.control ? &groups[*group.control] : nullptr; }
  bool isControl(const Group& group) const { return controlOf(group) == &group; }
  bool hasControl() const;
  /// Of each group's replicates.
  std::vector<int> counts() const;
  /// Which of the further columns split the groups, or nothing if there are no such columns.
  std::string splitText() const;

  /// By their factors and conditions in the order of their first sites, and then by dose.
  std::vector<Group> groups;
  /// The headings of the columns that split groups beside the condition and the dose, and of those that do not.
  Words factors;
  Words otherColumns;
  /// "wells", "movies" or "replicates"
  std::string replicateWord = "movies";
  std::vector<std::string> notices;
};

}  // namespace cellreel
