#include "core/engine/measuring/stage_tables.hpp"

#include <fmt/format.h>

#include "core/engine/measuring/track_tables.hpp"
#include "core/methods/measuring/cell_mean.hpp"
#include "core/methods/measuring/intensities.hpp"

namespace cellreel {
namespace {

using ColumnList = std::vector<Column>;

void append(ColumnList& columns, const ColumnList& more) {
  columns.insert(columns.end(), more.begin(), more.end());
}

void appendForEachChannel(ColumnList& columns, const ColumnList& more, const Subject& subject) {
  for (const MeasuredPixels& pixels : subject.pixels)
    for (Column column : more) {
      const std::string plain = std::exchange(column.name, pixels.name.of(column.name));
      if (!pixels.name.title.empty()) column.title = pixels.name.title + ", " + column.title;
      // The stain that the cells were found by is seldom what is asked about.
      if (subject.pixels.size() > 1 && subject.channel && column.name == ofChannel(plain, *subject.channel))
        column.usual = false;
      columns.push_back(column);
    }
}

void requireDistinct(const ColumnList& columns) {
  std::set<std::string> names;
  for (const Column& column : columns)
    if (!names.insert(column.name).second)
      throw InputError(
          fmt::format("Two columns would be named '{}'. Give the stage or the formula another name.", column.name));
}

ColumnList shapeColumns(const Lengths& lengths, bool mayChange) {
  const Column size = lengths.size().asUsual(mayChange);
  const Column major = lengths.length("major_axis", "major axis");
  const Column minor = lengths.length("minor_axis", "minor axis");
  if (lengths.ofVolumes())
    return {size,  lengths.area("surface", "surface").ofOutlines(), Column("sphericity").ofOutlines(),
            major, lengths.length("middle_axis", "middle axis"),    minor};
  return {size,
          lengths.length("perimeter", "perimeter").ofOutlines(),
          major,
          minor,
          Column("eccentricity"),
          Column("circularity").ofOutlines()};
}

/// Only cells that may change are worth a figure of their number and size.
ColumnLists usualColumns(const Lengths& lengths, bool mayChange) {
  using enum ColumnKind;
  const ColumnUnit grey = ColumnUnit::grey();
  const Column mean{"mean", "mean intensity", grey};
  const Column background{"background", "background", grey, Diagnostic};
  const Column corrected{"corrected_mean", "mean above background", grey};
  ColumnLists lists{
      .cells = {frameColumn(),
                timeColumn(),
                {"label", "label", {}, Identifier},
                {"x_px", "x", {"px"}, Identifier},
                {"y_px", "y", {"px"}, Identifier}},
      .frame = {frameColumn(), timeColumn(), Column("count", "cells per field").asUsual(mayChange),
                Column("confluence_percent", lengths.ofVolumes() ? "share of the volume" : "confluence", {"%"})
                    .asUsual(mayChange && !lengths.ofVolumes()),
                lengths.size("mean_", "mean ")},
      .cellsByChannel = {mean,
                         Column("sum", "summed intensity", grey).ofWholeCells(),
                         {"min", "lowest intensity", grey},
                         {"max", "highest intensity", grey},
                         background,
                         corrected,
                         Column("corrected_sum", "sum above background", grey).ofWholeCells(),
                         {"saturated_pixels", "saturated pixels", {}, Diagnostic}},
      .frameByChannel = {mean, background, corrected}};
  if (lengths.ofVolumes()) append(lists.cells, {{"z_px", "z", {"px"}, Identifier}, {"slice", "slice", {}, Identifier}});
  if (lengths.unit != "px")
    append(lists.cells, {lengths.length("x", "x", Identifier), lengths.length("y", "y", Identifier)});
  if (lengths.unit != "px" && lengths.ofVolumes()) lists.cells.push_back(lengths.length("z", "z", Identifier));
  for (const Column& shape : shapeColumns(lengths, mayChange)) lists.cells.push_back(shape.ofWholeCells());
  lists.cells.push_back({cutColumn, "touches the border", {}, Diagnostic});
  return lists;
}

/// They come last, since scripts may count on the places of the others.
void appendFurtherColumns(ColumnList& cells, const Subject& subject, const MovieInfo& movie) {
  for (const Column& shape :
       {Column("solidity").ofOutlines(), Column("orientation_deg", "orientation", {"°"}), Column("neighbours")})
    if (!movie.isVolume) cells.push_back(shape.ofWholeCells());
  appendForEachChannel(
      cells, {{"median", "median intensity", ColumnUnit::grey()}, {"sd", "SD of intensity", ColumnUnit::grey()}},
      subject);
  const auto ofPair = [&](const char* name, const std::string& title, const char* between, int first, int second) {
    return Column(ofChannels(name, first, second),
                  title + movie.channelNames.at(first) + between + movie.channelNames.at(second));
  };
  for (int first = 0; first < lesser(movie.channels, mostPairedChannels); ++first)
    for (int second = first + 1; second < lesser(movie.channels, mostPairedChannels); ++second)
      append(cells, {ofPair("pearson", "correlation of ", " and ", first, second),
                     ofPair("manders", "share of ", " on ", first, second),
                     ofPair("manders", "share of ", " on ", second, first)});
}

}  // namespace

StageTables emptyTablesOf(const Subject& subject, const MovieInfo& movie) {
  using enum ColumnKind;
  const Lengths lengths(movie);
  ColumnLists lists = usualColumns(lengths, subject.areCells && !subject.held);
  for (const PlacedAssay& placed : subject.assays) {
    const ColumnLists own = placed.columns(lengths);
    append(lists.cells, own.cells);
    append(lists.frame, own.frame);
    append(lists.cellsByChannel, own.cellsByChannel);
    append(lists.frameByChannel, own.frameByChannel);
  }
  appendForEachChannel(lists.cells, lists.cellsByChannel, subject);
  appendForEachChannel(lists.frame, lists.frameByChannel, subject);
  appendFurtherColumns(lists.cells, subject, movie);
  lists.frame.push_back({"warning", "warning", {}, Diagnostic});
  if (subject.tracked) {
    lists.cells.push_back({"link_doubt", "doubt of the link", {}, Diagnostic});
    lists.cells.push_back({"filled_in", "filled in", {}, Diagnostic});
    append(lists.frame, {lengths.length("jump_x", "jumps of the field in x", Diagnostic),
                         lengths.length("jump_y", "jumps of the field in y", Diagnostic)});
    if (movie.isVolume) lists.frame.push_back(lengths.length("jump_z", "jumps of the field in z", Diagnostic));
  }
  requireDistinct(lists.cells);
  requireDistinct(lists.frame);
  return {{lists.cells, {}}, {lists.frame, {}}};
}

std::vector<Column> columnsOf(const Subject& subject, const MovieInfo& movie) {
  ColumnList columns = emptyTablesOf(subject, movie).cells.columns;
  for (const Column& column : trackColumnsOf(subject, movie))
    if (findColumn(columns, column.name) == nullptr) columns.push_back(column);
  return columns;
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
  if (subject.areCells && !subject.held)
    rates = {{"count", RateKind::Growth, "count", "count", true, true},
             {"confluence_percent", RateKind::Growth, "confluence", "confluence"}};
  for (const PlacedAssay& placed : subject.assays)
    if (placed.assay->rates) std::ranges::copy(placed.assay->rates(Lengths(movie)), std::back_inserter(rates));
  return rates;
}

}  // namespace cellreel
