#pragma once

#include "core/engine/binding.hpp"
#include "core/methods/tracking/track_doubts.hpp"
#include "core/methods/tracking/track_table.hpp"
#include "core/results/movie_tables.hpp"

namespace cellreel {

/// The tables of one measured stage over a whole movie, in memory.
struct MovieMeasures {
  std::string id;
  std::vector<Rate> rates;
  Table cells;
  Table frames;
  /// Without columns unless the cells are tracked, or an assay follows them.
  Table tracks;
  std::shared_ptr<const Lineage> lineage;
  /// Each frame's first row of `cells`, and then their number.
  std::vector<std::size_t> firstRows;
  /// The frames that fits leave out.
  std::set<int> unfit{};
  /// Of the pixels that the tables count in.
  Framing framing{};
  /// See `columnsOf`.
  std::vector<Column> columns{};
  /// The worst first.
  std::vector<Doubt> doubts{};
  /// The errors to expect among the links that are not in `doubts`.
  double unlistedErrors = 0;
  /// A label is the same cell in all frames.
  bool keepsNumbers = false;
  std::vector<std::string> notices{};

  std::optional<std::size_t> rowOf(int frame, u32 label) const;
  std::optional<std::size_t> trackRowOf(u32 label) const;
  /// From chosen rows of `cells` to the rows of their tracks, and back to all cells of those.
  std::vector<bool> tracksOf(const std::vector<bool>& chosenCells) const;
  std::vector<bool> cellsOf(const std::vector<bool>& chosenTracks) const;
  /// Points are in the movie's pixels.
  std::optional<std::size_t> rowNearest(int frame, Point point) const;
  u32 labelIn(std::size_t row) const { return static_cast<u32>(cells.at(row, cells.indexOf("label"))); }
  int frameIn(std::size_t row) const { return static_cast<int>(cells.at(row, 0)); }
  Point centreIn(std::size_t row) const {
    const auto at = [&](const char* column) { return cells.at(row, cells.indexOf(column)); };
    return framing.toMovie({at("x_px"), at("y_px"), framing.size.isVolume() ? at("z_px") : 0});
  }
  const Column& described(std::string_view column) const {
    return (cells.has(column) ? cells : tracks).described(column);
  }
  /// A column of `cells` or of `tracks`, with one value for each row of `cells`.
  std::vector<double> valuesOf(std::string_view column) const { return columnOfCellOrTrack(cells, tracks, column); }
};

/// One for each measured stage. Frames whose labels are as they were in an earlier call are not computed again.
std::vector<MovieMeasures> measureMovie(Lane& lane, const Plan& plan, const Progress& progress = {});

}  // namespace cellreel
