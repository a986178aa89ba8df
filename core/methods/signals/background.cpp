#include "core/methods/signals/background.hpp"

#include <fmt/format.h>

#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

/// The level of no light, or the nearest to it that is known.
struct DarkLevel {
  double level = NAN;
  std::string origin{};
};

DarkLevel darkLevelOf(const BackgroundSamples& own, const std::vector<BackgroundSamples>& channels) {
  double lowest = HUGE_VAL;
  for (const auto& [frame, floor] : own.floors)
    if (floor) lowest = lesser(lowest, floor->level + floor->noise);
  const double offset = own.offsets.empty() ? NAN : median(own.offsets);
  const auto misfitOf = [&](double level) { return std::isnan(offset) ? level : std::abs(level - offset); };
  DarkLevel dark;
  for (const BackgroundSamples& other : channels)
    for (const auto& [frame, floor] : other.floors)
      if (&other != &own && floor && floor->isPlain() && floor->level < lowest &&
          !(misfitOf(floor->level) >= misfitOf(dark.level)))
        dark = {floor->level, "the background of " + other.name};
  // The other channel may have a glow or a detector of its own. Noise tells the offset only roughly.
  const bool agrees = std::isnan(offset) || misfitOf(dark.level) < (lowest - offset) / 4;
  return agrees ? dark : DarkLevel{offset, "the camera's offset as its noise tells it"};
}

BackgroundRule ruleOf(const BackgroundSamples& own, const DarkLevel& dark) {
  BackgroundRule rule{.mayBeCells = own.mayBeCells};
  std::optional<int> shownIn;
  bool anyHides = false;
  for (const auto& [frame, floor] : own.floors) {
    const bool shows = floor && (!own.mayBeCells || std::isnan(dark.level) || floor->isBackground(dark.level));
    anyHides = anyHides || !shows;
    if (shows) std::tie(rule.standIn, shownIn) = std::pair(Background::of(*floor), frame);
  }
  if (shownIn && anyHides)
    rule.notice =
        fmt::format("Where cells cover all the background of {}, that of frame {} is taken.", own.name, *shownIn);
  if (shownIn || !anyHides || std::isnan(dark.level)) return rule;
  return {
      .standIn = Background::even(dark.level),
      .isFixed = true,
      .notice = fmt::format("No pixel shows the background of {}, so it is taken as {:.4g}, {}. If the medium glows, "
                            "give an empty well's level to the stage Background.",
                            own.name, dark.level, dark.origin)};
}

}  // namespace

Background BackgroundRule::from(const std::optional<Floor>& floor) const {
  const bool hidden = !floor || (mayBeCells && std::isfinite(standIn.level) && !floor->isBackground(standIn.level));
  if (floor && !isFixed && !hidden) return Background::of(*floor);
  return {standIn.field, standIn.level, floor ? floor->noise : standIn.noise};
}

std::vector<BackgroundRule> backgroundRulesFrom(const std::vector<BackgroundSamples>& channels) {
  std::vector<BackgroundRule> rules;
  rules.reserve(channels.size());
  for (const BackgroundSamples& own : channels) rules.push_back(ruleOf(own, darkLevelOf(own, channels)));
  return rules;
}

}  // namespace cellreel
