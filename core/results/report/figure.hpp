#pragma once

#include "core/base/csv.hpp"
#include "core/results/report/digest.hpp"

namespace cellreel {

/// Red, green and blue, as in 0x0072B2.
using FigureColour = u32;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, without their yellow.
constexpr std::array<FigureColour, 6> safeColours{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};
constexpr FigureColour controlColour = 0x404040;
/// Viridis, from 0 to 1.
FigureColour rampColour(double share);

/// What a figure shows, apart from how it is drawn.
struct Figure {
  struct Axis {
    /// With its unit.
    std::string title{};
    bool logarithmic = false;
    /// Empty for numbers.
    std::map<double, std::string> ticks{};
    /// Nothing to fit what is drawn.
    std::optional<std::pair<double, double>> range{};
    bool reversed = false;
    /// The user's, which go before `range`.
    std::optional<double> low{};
    std::optional<double> high{};
  };

  struct Mark {
    Point at;
    /// The ends of its band or error bar.
    double low = NAN;
    double high = NAN;
    /// Where a click on it leads.
    CellPlace place{};
  };

  enum class Style { Line, ThinLine, FaintDots, Dots, Mean, Tile, Area, ScaleBar };

  struct Series {
    Style style = Style::Line;
    FigureColour colour = controlColour;
    /// A mark at NaN breaks a line.
    std::vector<Mark> marks{};
    /// For the legend, or nothing.
    std::string name{};
    /// Tells the dots of one series of replicates from another's.
    int shape = 0;
  };

  /// A square of 1 by 1 about `at`, with rows of red, green and blue.
  struct Image {
    Point at;
    int side = 0;
    std::vector<u8> pixels;
  };

  /// Colours that fill the axes, row by row from the top.
  struct Map {
    std::vector<FigureColour> colours;
    /// Where a click leads: by row, and by column.
    std::vector<CellPlace> cells;
    std::vector<int> frames;
  };

  /// Its files' name, without an ending.
  std::string name;
  /// It stands above the plot, and `caption` below it.
  std::string title;
  std::string caption{};
  Axis x{};
  Axis y{};
  std::vector<Series> series{};
  std::vector<std::pair<Point, std::string>> labels{};
  std::vector<Image> images{};
  std::optional<Map> map{};
  /// Places on the x axis.
  std::vector<double> stimuli{};
  /// The colours of `rampColour`, with their title and range.
  std::optional<Axis> colourBar{};
  /// A unit is as long on both axes.
  bool equalScales = false;
  TextTable numbers{};
  /// A figure with panels has no axes of its own.
  std::vector<Figure> panels{};
  int panelColumns = 1;
  /// Of a panel.
  std::string letter{};
  /// In print.
  double widthMm = 0;

  /// Its limits and scales can be changed without bending a picture.
  bool hasFreeAxes() const { return !map && !colourBar && images.empty() && panels.empty(); }
};

/// "0.031", "12.4" or "1250"
std::string roughly(double value);

}  // namespace cellreel
