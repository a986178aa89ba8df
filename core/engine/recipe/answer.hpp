#pragma once

#include "core/base/csv.hpp"
#include "core/base/json.hpp"

namespace cellreel {

/// What a recipe is for, in a biologist's words.
struct Answer {
  std::string title;
  /// Empty for a recipe that is only another way to find cells.
  std::string question{};
  /// Among the questions.
  int order = 0;
  /// The built-in recipe that also tracks the cells, or nothing.
  std::string withTracks{};
  /// Without these, the answer is in pixels or frames.
  bool needsPixelSize = false;
  bool needsInterval = false;
  /// What each channel shows, and where it is chosen: "channel" for the recipe's own, or "ID.PARAM".
  std::vector<std::pair<std::string, std::string>> channels{};
  /// The names of the measures and the figures that answer it, the most telling first. A * stands for any text.
  Words measures{};
  Words figures{};

  bool operator==(const Answer&) const = default;
};

/// Throws an InputError that names what is wrong.
Answer answerFromJson(const Json& json);
Json toJson(const Answer& answer);
/// The index of the first pattern that fits the name, or their number.
std::size_t rankAmong(const Words& patterns, const std::string& name);

}  // namespace cellreel
