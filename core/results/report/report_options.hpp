#pragma once

#include <map>

#include "core/results/experiment/conditions.hpp"

namespace cellreel {

enum class Normalisation { None, Start, Control };
/// How the cells are drawn behind their replicates.
enum class CellsAs { Dots, Boxes, Violins };

constexpr double usualFigureWidthMm = 89;
constexpr int narrowestFigureMm = 50;
constexpr int widestFigureMm = 300;
constexpr std::size_t mostPanels = 12;

/// What is left open stays as the report has it.
struct AxisEdit {
  std::optional<std::string> title;
  std::optional<double> low;
  std::optional<double> high;
  std::optional<bool> logarithmic;

  bool operator==(const AxisEdit&) const = default;
};

struct FigureEdit {
  std::optional<std::string> title;
  AxisEdit x;
  AxisEdit y;

  bool operator==(const FigureEdit&) const = default;
};

struct GroupStyle {
  /// As the conditions give it.
  std::string title;
  /// Empty for that.
  std::string name{};
  /// Red, green and blue.
  std::optional<u32> colour{};

  bool operator==(const GroupStyle&) const = default;
};

/// All that the user has chosen about a report. Projects store it.
struct ReportOptions {
  /// Columns of the tables of frames or cells; empty for those that suit the recipe.
  Words measures{};
  /// Conditions by name; empty for those that their names mark.
  std::string control{};
  std::string positive{};
  Normalisation normalisation = Normalisation::None;
  /// Of the forward migration index: anticlockwise from the right.
  double directionDeg = 0;
  /// In place of those in the tables.
  Conditions conditions{};
  /// Every measure of the frames and every rate, not only the usual ones.
  bool everyMeasure = false;
  /// The families to draw, each by any of its cells: "12" in every movie, or "B02:12" in one. Empty for the largest.
  Words families{};
  /// Replicates of the same name are tested as pairs.
  bool paired = false;

  CellsAs cellsAs = CellsAs::Dots;
  /// "s", "min" or "h"; empty for the one that suits the movies.
  std::string timeUnit{};
  /// Measures in µm, µm² and µm³ are shown in mm, mm² and mm³.
  bool millimetres = false;
  /// In their order. Other groups follow them.
  std::vector<GroupStyle> groups{};
  /// By the figure's name.
  std::map<std::string, FigureEdit> edits{};
  double widthMm = usualFigureWidthMm;
  /// The names of the figures that make up the lettered one.
  Words panels{};
  int panelColumns = 2;
  double panelsWidthMm = 2 * usualFigureWidthMm;
  /// Of the picture from the movie; nothing for the time of the comparison.
  std::optional<int> pictureFrame{};

  bool operator==(const ReportOptions&) const = default;
};

}  // namespace cellreel
