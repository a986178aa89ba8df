#include "core/engine/measuring/stage_tables.hpp"

#include "core/methods/measuring/intensities.hpp"
#include "core/methods/tracking/track_table.hpp"

namespace cellreel {
namespace {

using Names = std::vector<std::string>;

void append(Names& names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
}

void appendForEachChannel(Names& names, const Names& more, int channels) {
  for (int channel = 0; channel < channels; ++channel)
    for (const std::string& name : more) names.push_back(ofChannel(name, channel));
}

ColumnNames usualColumns(const Lengths& lengths) {
  const std::string& unit = lengths.unit;
  ColumnNames names{.cells = {"frame", "time_s", "label", "x_px", "y_px"},
                    .frame = {"frame", "time_s", "count", "confluence_percent", "mean_area_" + lengths.areaUnit()},
                    .cellsByChannel = {"mean", "sum", "min", "max", "background", "corrected_mean", "corrected_sum",
                                       "saturated_pixels"},
                    .frameByChannel = {"mean", "background", "corrected_mean"}};
  if (unit != "px") append(names.cells, {"x_" + unit, "y_" + unit});
  append(names.cells, {"area_" + lengths.areaUnit(), "perimeter_" + unit, "major_axis_" + unit, "minor_axis_" + unit,
                       "eccentricity", "circularity", "touches_border"});
  return names;
}

/// They come last, since scripts may count on the places of the others.
void appendFurtherColumns(Names& cells, int channels) {
  append(cells, {"solidity", "orientation_deg", "neighbours"});
  appendForEachChannel(cells, {"median", "sd"}, channels);
  for (int first = 0; first < lesser(channels, mostPairedChannels); ++first)
    for (int second = first + 1; second < lesser(channels, mostPairedChannels); ++second)
      append(cells, {ofChannels("pearson", first, second), ofChannels("manders", first, second),
                     ofChannels("manders", second, first)});
}

}  // namespace

StageTables emptyTablesOf(const Subject& subject, const MovieInfo& movie) {
  const Lengths lengths(movie);
  ColumnNames names = usualColumns(lengths);
  for (const PlacedAssay& placed : subject.assays) {
    const ColumnNames own = placed.assay->columns(placed.stage->id, lengths, placed.stage->findings);
    append(names.cells, own.cells);
    append(names.frame, own.frame);
    append(names.cellsByChannel, own.cellsByChannel);
    append(names.frameByChannel, own.frameByChannel);
  }
  appendForEachChannel(names.cells, names.cellsByChannel, movie.channels);
  appendForEachChannel(names.frame, names.frameByChannel, movie.channels);
  appendFurtherColumns(names.cells, movie.channels);
  if (subject.tracked) names.cells.emplace_back("link_doubt");
  names.frame.emplace_back("warning");
  if (subject.tracked) append(names.frame, {"jump_x_" + lengths.unit, "jump_y_" + lengths.unit});
  return {{names.cells, {}}, {names.frame, {}}};
}

std::vector<std::string> columnsOf(const Subject& subject, const MovieInfo& movie) {
  Names names = emptyTablesOf(subject, movie).cells.columns;
  for (const std::string& column : subject.tracked ? trackColumns(movie) : Names())
    if (std::ranges::count(names, column) == 0) names.push_back(column);
  return names;
}

StageTables filledTables(Table emptyFrame, Columns columns) {
  StageTables tables{columns.takeCells(), std::move(emptyFrame)};
  tables.frame.addBlankRows(1);
  for (const auto& column : columns.frame)
    tables.frame.fill(column.first, [&](std::size_t /*row*/) { return column.second; });
  return tables;
}

void fillWarnings(Table& frames, const MovieCheck& check) {
  const std::vector<double> numbers = frames.column("frame");
  frames.fill("warning", [&](std::size_t row) {
    const auto found = check.faults.find(static_cast<int>(numbers[row]));
    return found == check.faults.end() ? 0 : found->second;
  });
}

std::vector<Rate> ratesOf(const Subject& subject, const MovieInfo& movie) {
  std::vector<Rate> rates;
  if (subject.areCells)
    rates = {{"count", RateKind::Growth, "count", "count"},
             {"confluence_percent", RateKind::Growth, "confluence", "confluence"}};
  for (const PlacedAssay& placed : subject.assays)
    if (placed.assay->rates) std::ranges::copy(placed.assay->rates(Lengths(movie)), std::back_inserter(rates));
  return rates;
}

}  // namespace cellreel
