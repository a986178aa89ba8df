#include "core/results/report/trace_figures.hpp"

#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {
namespace {

Figure figureOfTraces(const TraceSheet& sheet, const TraceSetting& setting, const std::string& ending) {
  Figure figure{.name = sheet.column.name + ending,
                .title = sheet.column.shownIn(setting.unit).title,
                .x = {setting.timed ? "time, " + setting.unit.name : "frame"}};
  for (const double time : setting.stimuli) figure.stimuli.push_back(time / setting.unit.seconds);
  const double step = sheet.times.size() > 1 ? sheet.times[1] - sheet.times[0] : 1;
  figure.x.range = {sheet.times.front() / setting.unit.seconds, (sheet.times.back() + step) / setting.unit.seconds};
  return figure;
}

/// A row for each step and a column for each cell, as other programs plot them.
TextTable numbersOfTraces(const TraceSheet& sheet, const TraceSetting& setting, const Figure& figure) {
  const double factor = sheet.column.shownIn(setting.unit).factor;
  TextTable table{{figure.x.title}};
  for (const TraceSheet::Row& row : sheet.rows) table.columns.push_back(fmt::format("cell {}", row.label));
  for (std::size_t step = 0; step < sheet.times.size(); ++step) {
    Words& fields = table.rows.emplace_back(Words{numberText(sheet.times[step] / setting.unit.seconds)});
    for (const TraceSheet::Row& row : sheet.rows) fields.push_back(numberText(factor * row.values[step]));
  }
  return table;
}

std::string remarksOnTraces(const TraceSheet& sheet, const TraceSetting& setting) {
  return std::string(sheet.joinsFrames ? " Each step is the highest of several frames." : "") +
         (setting.stimuli.empty() ? "" : " Dashed lines are stimuli.");
}

}  // namespace

Figure heatMapOf(const TraceSheet& sheet, const TraceSetting& setting, std::pair<double, double> range) {
  constexpr FigureColour absent = 0xE8E8E8;
  const double factor = sheet.column.shownIn(setting.unit).factor;
  Figure figure = figureOfTraces(sheet, setting, "-map");
  figure.y = {.title = "cells", .range = std::pair(0.0, static_cast<double>(sheet.rows.size())), .reversed = true};
  figure.colourBar = {.title = figure.title, .range = std::pair(factor * range.first, factor * range.second)};
  figure.caption = fmt::format("Each row is one of {} cells.{}", sheet.rows.size(), remarksOnTraces(sheet, setting));
  figure.numbers = numbersOfTraces(sheet, setting, figure);

  // Its columns are evenly spaced in time, which the frames need not be.
  std::vector<std::size_t> steps(sheet.times.size());
  Figure::Map& map = figure.map.emplace();
  for (std::size_t column = 0; column < steps.size(); ++column) {
    const double share = (static_cast<double>(column) + 0.5) / static_cast<double>(steps.size());
    const double time = std::lerp(figure.x.range->first, figure.x.range->second, share) * setting.unit.seconds;
    steps[column] = greater<std::ptrdiff_t>(1, std::ranges::upper_bound(sheet.times, time) - sheet.times.begin()) - 1;
    map.frames.push_back(sheet.frames[steps[column]]);
  }
  for (const TraceSheet::Row& row : sheet.rows) {
    map.cells.push_back({setting.site, 0, row.label});
    for (const std::size_t step : steps)
      map.colours.push_back(std::isnan(row.values[step])
                                ? absent
                                : rampColour((row.values[step] - range.first) / (range.second - range.first)));
  }
  return figure;
}

Figure traceLinesOf(const TraceSheet& sheet, const TraceSetting& setting) {
  constexpr std::size_t mostLines = 12;
  const double factor = sheet.column.shownIn(setting.unit).factor;
  Figure figure = figureOfTraces(sheet, setting, "-traces");
  figure.y.title = figure.title;
  TraceSheet shown = sheet;
  shown.rows = thinned(sheet.rows, mostLines);
  for (const TraceSheet::Row& row : shown.rows) {
    const FigureColour colour = safeColours.at(figure.series.size() % safeColours.size());
    Figure::Series& line = figure.series.emplace_back(Figure::Series{Figure::Style::ThinLine, colour});
    for (std::size_t step = 0; step < row.values.size(); ++step)
      line.marks.push_back({.at = {sheet.times[step] / setting.unit.seconds, factor * row.values[step]},
                            .place = {setting.site, sheet.frames[step], row.label}});
  }
  figure.numbers = numbersOfTraces(shown, setting, figure);
  figure.caption = fmt::format("Cell {}.", sheet.rows.front().label) + remarksOnTraces(sheet, setting);
  if (sheet.rows.size() == 1) return figure;

  Figure::Series& line = figure.series.emplace_back(Figure::Series{Figure::Style::Line, 0});
  figure.numbers.columns.emplace_back("mean");
  for (std::size_t step = 0; step < sheet.times.size(); ++step) {
    FiniteMean mean;
    for (const TraceSheet::Row& row : sheet.rows) mean.add(factor * row.values[step]);
    line.marks.push_back({.at = {sheet.times[step] / setting.unit.seconds, mean.value()}});
    figure.numbers.rows[step].push_back(numberText(mean.value()));
  }
  figure.caption = fmt::format("{} cells, and in black the mean of all {}.{}", shown.rows.size(), sheet.rows.size(),
                               remarksOnTraces(sheet, setting));
  return figure;
}

void addTraces(const Study& study, Report& report) {
  const std::vector<Panel::Entry> entries = groupsToShow(study.design);
  for (const Column& column : study.digested.traced) {
    std::vector<std::pair<const Design::Group*, int>> sites;
    std::pair<double, double> range{HUGE_VAL, -HUGE_VAL};
    for (const auto [group, colour] : entries) {
      const int site = group->replicates.front().sites.front();
      const auto sheet = study.digests[site].traces.find(column.name);
      if (sheet == study.digests[site].traces.end() || sheet->second.rows.empty()) continue;
      const auto [low, high] = sheet->second.usualRange();
      range = {lesser(range.first, low), greater(range.second, high)};
      sites.emplace_back(group, site);
    }
    for (int number = 1; const auto& [group, site] : sites) {
      const TraceSheet& sheet = study.digests[site].traces.at(column.name);
      const TraceSetting setting{site, study.timeline.timed, study.timeline.unit, study.results.columns.stimuli};
      for (Figure figure : {heatMapOf(sheet, setting, range), traceLinesOf(sheet, setting)}) {
        if (sites.size() > 1) figure.name += fmt::format("-{}", number);
        figure.title += " in " + group->title();
        if (study.results.frames.size() > 1)
          figure.caption += fmt::format(" The first field, {}.", study.site(site).shortName());
        report.figures.push_back(std::move(figure));
      }
      ++number;
    }
  }
}

}  // namespace cellreel
