#pragma once

#include <string>
#include <vector>

namespace cellreel {

/// The unit in which times are shown.
struct TimeUnit {
  /// "s", "min" or "h"
  std::string name = "s";
  double seconds = 1;

  static TimeUnit suiting(double longestS);
};

/// That of a column's stored values. Their time is in seconds, or in frames for a movie without times.
struct ColumnUnit {
  /// Without the time: "µm²", "%", or nothing.
  std::string sign{};
  /// 1 for a duration, and -1 for a rate.
  int timePower = 0;
  bool inFrames = false;

  static ColumnUnit duration(bool timed) { return {.timePower = 1, .inFrames = !timed}; }
  static ColumnUnit rate(std::string sign, bool timed) { return {std::move(sign), -1, !timed}; }
  static ColumnUnit grey() { return {"grey levels"}; }

  /// "µm/min"
  std::string text(const TimeUnit& time = {}) const;
  void serialize(auto& archive) { archive(sign, timePower, inFrames); }
};

/// A column as people read it, on the screen or on a figure's axis.
struct Quantity {
  /// "speed, µm/min"
  std::string title;
  /// Takes a stored value to the unit of the title.
  double factor = 1;
  /// "µm/min"
  std::string unit{};
};

/// Only measures are compared between conditions. A diagnostic says how far to trust them.
enum class ColumnKind { Measure, Diagnostic, Identifier };

/// What a column of numbers means. Whoever fills it says so, and nothing is read back from its name.
struct Column {
  Column() = default;
  /// A bare name is its own title.
  Column(const std::string& bare) : name(bare), title(bare) {}
  Column(const char* bare) : Column(std::string(bare)) {}
  Column(std::string ownName, std::string ownTitle, ColumnUnit ownUnit = {}, ColumnKind ownKind = ColumnKind::Measure)
      : name(std::move(ownName)), title(std::move(ownTitle)), unit(std::move(ownUnit)), kind(ownKind) {}

  Column asUsual(bool isUsual = true) const;
  Column ofWholeCells() const;
  Column ofOutlines() const;
  Column asTrace() const;
  Column withWords(std::vector<std::string> all) const;
  /// That which a value stands for; nothing for a column of numbers.
  std::string wordOf(double value) const;
  /// The only place where units are converted.
  Quantity shownIn(const TimeUnit& time, bool millimetres = false) const;
  void serialize(auto& archive) {
    archive(name, title, unit, kind, usual, needsWholeCell, needsOutline, isTrace, words);
  }

  std::string name;
  /// Without the unit.
  std::string title;
  ColumnUnit unit;
  ColumnKind kind = ColumnKind::Measure;
  /// A report shows it unless it is asked for others.
  bool usual = false;
  /// It is a size, a shape or a sum, which a cell that the frame cuts does not show.
  bool needsWholeCell = false;
  /// It takes the true outline, which a cell that tracking fills in lacks.
  bool needsOutline = false;
  /// A report shows each cell's course over time.
  bool isTrace = false;
  /// If there are any, its values count them from 0, and files and tables show the words.
  std::vector<std::string> words;
};

std::vector<std::string> namesOf(const std::vector<Column>& columns);
/// Null if there is none of this name.
const Column* findColumn(const std::vector<Column>& columns, std::string_view name);

}  // namespace cellreel
