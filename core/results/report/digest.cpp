#include "core/results/report/digest.hpp"

#include <numeric>

#include "core/base/statistics.hpp"
#include "core/methods/measuring/cell_mean.hpp"

namespace cellreel {
namespace {

Spread spreadInFrame(int site, const Table& cells, const Column& column, int frame) {
  const auto [frames, labels, cut, place] =
      std::array{cells.indexOf("frame"), cells.indexOf("label"), cells.indexOf(cutColumn), cells.indexOf(column.name)};
  CellMean mean;
  std::array<std::vector<std::pair<double, CellPlace>>, 2> byCut;
  for (std::size_t row = 0; row < cells.rowCount(); ++row) {
    if (cells.at(row, frames) != frame) continue;
    const bool isCut = column.kind == ColumnKind::Measure && cells.at(row, cut) > 0;
    mean.add(cells.at(row, place), isCut);
    byCut.at(isCut ? 1 : 0)
        .emplace_back(cells.at(row, place), CellPlace{site, frame, static_cast<u32>(cells.at(row, labels))});
  }
  return spreadOf(byCut.at(mean.takesCutCells(column) ? 1 : 0));
}

Spread spreadOfTracks(int site, const Table& tracks, const Column& column) {
  std::vector<std::pair<double, CellPlace>> cells;
  cells.reserve(tracks.rowCount());
  const auto [label, first, place] =
      std::array{tracks.indexOf("label"), tracks.indexOf("first_frame"), tracks.indexOf(column.name)};
  for (std::size_t row = 0; row < tracks.rowCount(); ++row)
    cells.emplace_back(tracks.at(row, place), CellPlace{site, static_cast<int>(std::fmax(0, tracks.at(row, first))),
                                                        static_cast<u32>(std::fmax(0, tracks.at(row, label)))});
  return spreadOf(cells);
}

TraceSheet sheetOf(const Table& cells, const Table& frames, const Column& column, bool timed) {
  constexpr int mostSteps = 500;
  constexpr std::size_t mostCells = 300;
  std::map<int, double> times;
  for (std::size_t row = 0; row < frames.rowCount(); ++row)
    if (const double time = frames.at(row, frames.indexOf(timed ? "time_s" : "frame")); std::isfinite(time))
      times[static_cast<int>(frames.at(row, frames.indexOf("frame")))] = time;
  if (times.empty()) return {};
  TraceSheet sheet(cells, column.name, times, mostSteps);
  sheet.sortBy(sheet.onset());
  sheet.rows = thinned(sheet.rows, mostCells);
  return sheet;
}

}  // namespace

Spread spreadOf(std::vector<std::pair<double, CellPlace>> cells) {
  constexpr std::size_t mostSamples = 100;
  std::erase_if(cells, [](const auto& cell) { return !std::isfinite(cell.first); });
  double sum = 0;
  for (const auto& [value, place] : cells) sum += value;
  return {sum / static_cast<double>(cells.size()), thinned(cells, mostSamples)};
}

std::vector<Column> columnsToDigest(const DigestChoice& choice) {
  std::vector<Column> columns{"frame",
                              "label",
                              cutColumn,
                              "x_" + choice.lengthEnding(),
                              "y_" + choice.lengthEnding(),
                              "z_" + choice.lengthEnding()};
  columns.insert(columns.end(), choice.columns.begin(), choice.columns.end());
  for (const Column& column : choice.traced)
    if (findColumn(columns, column.name) == nullptr) columns.push_back(column);
  return columns;
}

TrackMeasures::TrackMeasures(const DigestChoice& choice)
    : speed("speed_" + choice.lengthEnding() + (choice.timed ? "_per_s" : "_per_frame"), "speed",
            ColumnUnit::rate(choice.calibrated ? "µm" : "px", choice.timed)),
      exponent("MSD_exponent", "MSD exponent"),
      persistence(choice.timed ? "persistence_time_s" : "persistence_time_frames", "persistence time",
                  ColumnUnit::duration(choice.timed)),
      turning("turning_angle_deg", "turning angle", {"°"}),
      forward("forward_migration_index", "forward migration index"),
      cycle(choice.timed ? "cycle_length_s" : "cycle_length_frames", "cycle length",
            ColumnUnit::duration(choice.timed)),
      survival("survival_percent", "survival", {"%"}) {}

SiteDigest digestOf(int site, const Table& cells, const Table& frames, const Table& tracks,
                    const DigestChoice& choice) {
  SiteDigest digest;
  for (const Column& column : choice.columns)
    digest.spreads[column.name] = spreadInFrame(site, cells, column, choice.frame);
  if (tracks.rowCount() == 0 || frames.rowCount() < 2) return digest;
  for (const Column& column : choice.ofTracks) digest.spreads[column.name] = spreadOfTracks(site, tracks, column);
  for (const Column& column : choice.traced) digest.traces[column.name] = sheetOf(cells, frames, column, choice.timed);
  if (choice.migrates) digestTracks(site, cells, frames, tracks, choice, digest);
  return digest;
}

}  // namespace cellreel
