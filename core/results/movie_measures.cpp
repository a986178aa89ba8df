#include "core/results/movie_measures.hpp"

#include <ranges>

#include "core/engine/measuring/measurer.hpp"
#include "core/engine/pass.hpp"
#include "core/engine/valid_area.hpp"
#include "core/results/doubts.hpp"

namespace cellreel {

namespace {

/// Among rows whose labels rise.
std::optional<std::size_t> rowWithLabel(const Table& table, std::size_t first, std::size_t end, u32 label) {
  if (first == end) return {};
  const std::size_t column = table.indexOf("label");
  const auto rows = std::views::iota(first, end);
  const auto found = std::ranges::partition_point(rows, [&](std::size_t row) { return table.at(row, column) < label; });
  return found != rows.end() && table.at(*found, column) == label ? std::optional(*found) : std::nullopt;
}

/// The rows of `to` that share a label with the chosen ones of `from`.
std::vector<bool> rowsWithLabelsOf(const Table& from, const std::vector<bool>& chosen, const Table& to) {
  std::vector<bool> rows(to.rowCount());
  if (rows.empty() || chosen.empty()) return rows;
  const std::vector<double> labels = from.column("label");
  std::vector<bool> byLabel(static_cast<std::size_t>(std::ranges::max(labels)) + 1);
  for (std::size_t row = 0; row < labels.size(); ++row)
    if (chosen[row]) byLabel[static_cast<std::size_t>(labels[row])] = true;
  for (std::size_t row = 0; const double label : to.column("label"))
    rows[row++] = label < static_cast<double>(byLabel.size()) && byLabel[static_cast<std::size_t>(label)];
  return rows;
}

}  // namespace

std::optional<std::size_t> MovieMeasures::rowOf(int frame, u32 label) const {
  if (frame < 0 || frame + 1 >= std::ssize(firstRows)) return {};
  return rowWithLabel(cells, firstRows[frame], firstRows[frame + 1], label);
}

std::optional<std::size_t> MovieMeasures::trackRowOf(u32 label) const {
  return rowWithLabel(tracks, 0, tracks.rowCount(), label);
}

std::vector<bool> MovieMeasures::tracksOf(const std::vector<bool>& chosenCells) const {
  return rowsWithLabelsOf(cells, chosenCells, tracks);
}

std::vector<bool> MovieMeasures::cellsOf(const std::vector<bool>& chosenTracks) const {
  return rowsWithLabelsOf(tracks, chosenTracks, cells);
}

std::optional<std::size_t> MovieMeasures::rowNearest(int frame, Point point) const {
  if (frame < 0 || frame + 1 >= std::ssize(firstRows)) return {};
  const auto distanceOf = [&](std::size_t row) {
    return (framing.fromMovie(centreIn(row)) - framing.fromMovie(point)).length();
  };
  std::optional<std::size_t> nearest;
  for (std::size_t row = firstRows[frame]; row < firstRows[frame + 1]; ++row)
    if (!nearest || distanceOf(row) < distanceOf(*nearest)) nearest = row;
  return nearest;
}

std::vector<MovieMeasures> measureMovie(Lane& lane, const Plan& plan, const Progress& progress) {
  const Measurer measurer(lane, plan);
  const MovieInfo& info = plan.source().info();
  std::vector<MovieTables> gathered = MovieTables::of(measurer, info, true);
  std::vector<std::vector<std::size_t>> firstRows(gathered.size(), {0});
  const auto add = [&](int frame, const FrameTables& tables) {
    if (progress) progress("Measuring", static_cast<double>(frame) / info.frames);
    for (std::size_t index = 0; index < gathered.size(); ++index) {
      gathered[index].add(frame, tables[index]);
      firstRows[index].push_back(gathered[index].cells.rowCount());
    }
  };
  runPass(lane, {"Measuring", plan, measurer.allTargets(), framesIn({0, info.frames - 1}), Activity::Measuring},
          [&](Lane& own, int frame) -> Delivery {
            return [&, frame, tables = measurer.measure(own, frame)] { add(frame, tables); };
          });

  const auto check = checkOf(lane.engine(), plan.source(), *plan.validArea().specimen,
                             [&](double /*share*/) { throwIfStopped(lane.worker().stopToken()); });
  std::vector<MovieMeasures> stages;
  for (std::size_t index = 0; index < gathered.size(); ++index) {
    MovieTables& own = gathered[index];
    const Subject& subject = measurer.subjects()[index];
    own.finish(*check, info, {0, info.frames - 1});
    stages.push_back({own.id, own.rates, std::move(own.cells), std::move(own.frames), std::move(own.ofTracks.tracks),
                      own.lineage, firstRows[index], check->unfit, plan.framing(), columnsOf(subject, info)});
    stages.back().keepsNumbers = subject.numbers == Numbers::Kept || !subject.trackAssays.empty();
    stages.back().notices = measurer.notices();
    if (subject.areCells) findDoubts(stages.back(), Lengths(info));
  }
  return stages;
}

}  // namespace cellreel
