#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/methods/signals/cell_cycle.hpp"
#include "core/methods/tracking/lineage.hpp"
#include "core/stages/assays/following.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

struct NamedPhase {
  CyclePhase phase;
  std::string word;
  std::string title;

  bool is(double number) const { return number == static_cast<int>(phase); }
};

const std::array<NamedPhase, 3>& namedPhases() {
  static const std::array<NamedPhase, 3> phases{
      {{CyclePhase::G1, "g1", "G1"}, {CyclePhase::EarlyS, "early_s", "early S"}, {CyclePhase::SG2M, "sg2m", "S/G2/M"}}};
  return phases;
}

std::vector<std::string> markerColumns(const AnalysisRun& run) {
  const auto columnOf = [&](const char* parameter, int channel) {
    return run.arguments.is(parameter, "auto") ? ofChannel("corrected_mean", channel) : run.arguments.text(parameter);
  };
  return {columnOf("first", 0), columnOf("second", run.source.info().channels - 1)};
}

Findings checkMarkers(const AnalysisRun& run) {
  for (const std::string& column : markerColumns(run)) requireColumn(run, column);
  requireKeptNumbers(run);
  Findings findings;
  if (run.source.info().channels == 1)
    findings.notices.emplace_back("The movie has only one channel, and phases need two markers.");
  return findings;
}

Findings followPhases(const AnalysisRun& run) {
  std::vector<std::string> columns = markerColumns(run);
  const std::vector<Traces> markers = run.measures.tracesOf(columns);
  const double level = run.arguments.number("level");
  CyclePhases found = phasesOf(markers[run.arguments.is("g1_marker", "second") ? 1 : 0],
                               markers[run.arguments.is("g1_marker", "second") ? 0 : 1], level);
  Findings findings;
  if (run.arguments.is("g1_marker", "auto")) {
    // Only cells that change their phase tell the order.
    constexpr double clearLead = 5;
    CyclePhases swapped = phasesOf(markers[1], markers[0], level);
    const double lead = swapped.misfit - found.misfit;
    if (lead < -clearLead) found = std::move(swapped);
    findings.notices.push_back(
        std::abs(lead) > clearLead
            ? fmt::format("By the order in which the markers come and go, {} is that of G1.", columns[lead < 0 ? 1 : 0])
            : fmt::format(
                  "Too few cells change their phase to tell the markers apart, so {} is taken as that of G1. If "
                  "it is the other, set g1_marker.",
                  columns[0]));
  }
  std::size_t bytes = 0;
  for (const auto& [label, trace] : found.phases) bytes += trace.bytes();
  findings.keep(std::move(found), bytes);
  return findings;
}

ColumnLists phaseColumns(const AssaySetting& setting) {
  ColumnLists lists{
      .cells = {Column("phase", "phase (1 G1, 2 early S, 3 S/G2/M)", {}, ColumnKind::Identifier).asTrace()}};
  for (const NamedPhase& each : namedPhases()) {
    lists.frame.push_back(Column(each.word + "_percent", "cells in " + each.title, {"%"}).asUsual());
    lists.tracks.push_back(setting.lengths.duration(each.word + "_length", "length of " + each.title).asUsual());
  }
  return lists;
}

void fillPhases(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const auto found = run.findings.get<CyclePhases>();
  if (!found) return;
  std::vector<double> phases;
  for (const u32 label : run.finalLabels())
    phases.push_back(found->phases.contains(label) ? found->phases.at(label).at(run.frame) : NAN);
  columns.fill("phase", [&](int rank) { return phases[rank - 1]; });
  for (const NamedPhase& each : namedPhases()) {
    FiniteMean share;
    for (const double phase : phases)
      if (std::isfinite(phase)) share.add(each.is(phase) ? 100.0 : 0.0);
    columns.frame[each.word + "_percent"] = share.value();
  }
}

constexpr int unseenFrame = -1;

/// The frames of a cell's birth and of its daughters'.
std::pair<int, int> divisionsOf(const Lineage* lineage, u32 label) {
  if (lineage == nullptr || !lineage->has(label)) return {unseenFrame, unseenFrame};
  const Track& track = lineage->track(label);
  return {track.parent != 0 ? track.first() : unseenFrame,
          track.daughters.empty() ? unseenFrame : lineage->track(track.daughters.front()).first()};
}

TrackValues tabulatePhases(const TrackRun& run) {
  const auto found = run.findings.get<CyclePhases>();
  if (!found) return {};
  const std::vector<double> times = run.movie.timesOrFrames();
  TrackValues values;
  for (const auto& [label, trace] : found->phases) {
    const auto [birth, division] = divisionsOf(run.lineage, label);
    std::array<FiniteMean, 3> lengths;
    // A phase has a length only if both its ends were seen.
    int start = trace.values.front() == static_cast<float>(CyclePhase::G1) ? birth : unseenFrame;
    for (int index = 1; index <= trace.size(); ++index) {
      const float phase = trace.values[index - 1];
      if (index < trace.size() && trace.values[index] == phase) continue;
      const int last = phase == static_cast<float>(CyclePhase::SG2M) ? division : unseenFrame;
      const int end = index < trace.size() ? trace.frames[index] : last;
      if (run.range.contains(start) && run.range.contains(end))
        lengths.at(static_cast<std::size_t>(phase) - 1).add(times[end] - times[start]);
      start = end;
    }
    values.rows[label] = {lengths[0].value(), lengths[1].value(), lengths[2].value()};
  }
  return values;
}

}  // namespace

std::vector<StageType> phaseStages() {
  return {{.name = "phases",
           .title = "Cell-cycle phases",
           .family = "Assays",
           .help = "Gives each tracked cell's phase from two FUCCI markers, and how long each phase lasts.",
           .definition =
               "The labels pass unchanged. A cell is in G1 until the second marker comes on, in early S while "
               "both are on, and then in S/G2/M. The phases that fit a whole track best in this order are "
               "taken. See [the cell cycle](../cell-cycle.md).",
           .accepts = {Kind::Labels},
           .output = PixelType::U32,
           .parameters =
               {Parameter::column("first", "One marker. Auto is the first channel above its background.", "auto")
                    .called("first marker"),
                Parameter::column("second", "The other. Auto is the last channel.", "auto").called("second marker"),
                Parameter::choice("g1_marker", {"auto", "first", "second"},
                                  "Which marks G1. Auto goes by their order in time.")
                    .called("marker of G1"),
                Parameter::number("level", 0.3, 0.02, 0.9, Unit::None,
                                  "A marker is on above this share of its brightest in the cell.")
                    .called("level that counts as on")},
           .analyses = {{"Checking the cells", Reading::FewFrames, {"first", "second"}, always, checkMarkers},
                        {"Following the markers",
                         Reading::WholeMovie,
                         {"first", "second", "g1_marker", "level"},
                         always,
                         followPhases}},
           .assays = {{.columns = phaseColumns, .measure = fillPhases, .ofTracks = tabulatePhases}},
           .ports = {.tables = true},
           .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
