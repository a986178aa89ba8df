#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/methods/signals/activity.hpp"
#include "core/methods/signals/moments.hpp"
#include "core/stages/assays/following.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

constexpr const char* changeColumn = "dff";

std::vector<double> stimuliOf(const Arguments& given, const MovieInfo& movie) {
  return timesOf(parseMoments(given.text("stimulus")).value_or(std::vector<Moment>()), movie);
}

std::string tracedColumn(const AnalysisRun& run) {
  if (!run.arguments.is("of", "auto")) return run.arguments.text("of");
  // Most of a colour picture's luminance is its green.
  return ofChannel("corrected_mean", run.source.channel() == Selection::luminance ? 1 : run.source.channel());
}

Findings checkTraces(const AnalysisRun& run) {
  requireColumn(run, tracedColumn(run));
  requireKeptNumbers(run);
  stimuliOf(run.arguments, run.source.info());
  // Events must be shorter than the window, and fading must be nearly straight within it.
  return Findings::of("baseline", clamped(run.frameCount / 3, 30, 1000));
}

Findings followTraces(const AnalysisRun& run) {
  const Arguments& given = run.arguments;
  const auto numberIn = [&]<class T>(const char* name, T /*type*/) {
    return std::isnan(given.numberOr(name, NAN)) ? std::nullopt : std::optional(static_cast<T>(given.number(name)));
  };
  const ActivitySettings settings{.times = run.source.info().timesOrFrames(),
                                  .window = numberIn("baseline", 0),
                                  .prominence = numberIn("prominence", 0.0),
                                  .stimuli = stimuliOf(given, run.source.info()),
                                  .responseFrames = numberIn("response", 0)};
  MovieActivity activity(std::move(run.measures.tracesOf({tracedColumn(run)}).front()), settings);

  Findings findings;
  if (!settings.stimuli.empty()) findings.values["response"] = activity.responseFrames;
  if (!activity.darkFrames.empty())
    findings.notices.push_back(fmt::format("Nearly all cells are dark for a moment, so the traces leave out {}.",
                                           framesText({activity.darkFrames.begin(), activity.darkFrames.end()})));
  std::size_t bytes = 0;
  int dark = 0;
  for (const auto& [label, cell] : activity.cells) {
    bytes += cell.change.bytes() + cell.peaks.size() * sizeof(Peak);
    dark += cell.isDarkAtRest ? 1 : 0;
  }
  if (dark > 0)
    findings.notices.push_back(
        fmt::format("{} of the {} cells cannot be told from the background at rest. Their peaks count, but their ΔF/F "
                    "is at least what the tables say.",
                    dark, activity.cells.size()));
  findings.keep(std::move(activity), bytes);
  return findings;
}

Column peakAmplitudeColumn(const char* name) {
  return {name, "amplitude of the peaks", {"ΔF/F"}};
}

ColumnLists traceColumns(const AssaySetting& setting) {
  const Lengths& lengths = setting.lengths;
  const Column change(changeColumn, "ΔF/F");
  ColumnLists lists{.cells = {change.asTrace()},
                    .frame = {change.asUsual()},
                    .tracks = {{"peaks", "peaks"},
                               Column(lengths.timed ? "peak_rate_per_s" : "peak_rate_per_frame", "rate of peaks",
                                      ColumnUnit::rate("peaks", lengths.timed))
                                   .asUsual(),
                               peakAmplitudeColumn("peak_amplitude").asUsual(),
                               lengths.duration("peak_width", "width of the peaks").asUsual(),
                               lengths.duration("peak_rise", "rise of the peaks"),
                               lengths.duration("peak_decay", "decay of the peaks"),
                               Column("synchrony").asUsual(),
                               {"dff_noise", "noise", {"ΔF/F"}, ColumnKind::Diagnostic}}};
  if (setting.arguments.is("stimulus", "none")) return lists;
  lists.tracks.insert(lists.tracks.end(), {Column("responding_percent", "cells that respond", {"%"}).asUsual(),
                                           Column("response_amplitude", "response", {"ΔF/F"}).asUsual(),
                                           lengths.duration("response_delay", "delay of the response").asUsual(),
                                           lengths.duration("response_area", "area under ΔF/F").asUsual()});
  return lists;
}

void fillChanges(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const auto activity = run.findings.get<MovieActivity>();
  if (!activity) return;
  const std::vector<u32> labels = run.finalLabels();
  columns.fill(changeColumn, [&](int rank) {
    const auto cell = activity->cells.find(labels[rank - 1]);
    return cell == activity->cells.end() ? NAN : cell->second.change.at(run.frame);
  });
  columns.frame[changeColumn] = columns.meanOf(changeColumn);
}

template <class Item>
double meanOver(const std::vector<Item>& items, const auto& valueOf) {
  FiniteMean mean;
  for (const Item& item : items) mean.add(static_cast<double>(std::invoke(valueOf, item)));
  return mean.value();
}

TrackValues tabulateActivity(const TrackRun& run) {
  const auto activity = run.findings.get<MovieActivity>();
  if (!activity) return {};
  const Lengths lengths(run.movie);
  const std::vector<double> times = run.movie.timesOrFrames();
  TrackValues tables;
  tables.events.columns = {"label",
                           frameColumn(),
                           timeColumn(),
                           peakAmplitudeColumn("amplitude"),
                           "prominence",
                           lengths.duration("width", "width"),
                           lengths.duration("rise", "rise"),
                           lengths.duration("decay", "decay")};
  for (const auto& [label, cell] : activity->cells) {
    const int first = cell.change.indexFrom(run.range.first);
    const int end = cell.change.indexFrom(run.range.last + 1);
    if (first == end) continue;
    std::vector<Peak> peaks = cell.peaks;
    std::erase_if(peaks, [&](const Peak& peak) { return !run.range.contains(peak.frame); });
    for (const Peak& peak : peaks)
      tables.events.values.insert(tables.events.values.end(),
                                  {1.0 * label, 1.0 * peak.frame, lengths.timed ? times[peak.frame] : NAN,
                                   peak.amplitude, peak.prominence, peak.width, peak.rise, peak.decay});
    std::vector<Response> responses;
    for (const auto& [frame, response] : cell.responses)
      if (run.range.contains(frame)) responses.push_back(response);

    const auto count = static_cast<double>(peaks.size());
    const double duration = times[cell.change.frames[end - 1]] - times[cell.change.frames[first]];
    tables.rows[label] = {count,
                          count / duration,
                          meanOver(peaks, &Peak::amplitude),
                          meanOver(peaks, &Peak::width),
                          meanOver(peaks, &Peak::rise),
                          meanOver(peaks, &Peak::decay),
                          cell.synchrony,
                          cell.noise,
                          100 * meanOver(responses, &Response::occurs),
                          meanOver(responses, &Response::amplitude),
                          meanOver(responses, &Response::delay),
                          meanOver(responses, &Response::area)};
  }
  return tables;
}

}  // namespace

std::vector<StageType> traceStages() {
  constexpr int longest = 1'000'000;
  return {{.name = "traces",
           .title = "Traces",
           .family = "Assays",
           .help = "Gives each cell's ΔF/F, its peaks, and its response to a stimulus.",
           .definition =
               "The labels pass unchanged, and must come from `hold`, `track` or a file. `dff` is (F - F0) / F0. "
               "The running F0 is a line through the quiet values within the window. `before` takes the median "
               "before the first stimulus, or of the first tenth. With `auto`, a peak must stand out from the "
               "cell's own noise. See [traces](signals.md#traces).",
           .accepts = {Kind::Labels},
           .output = PixelType::U32,
           .parameters = {Parameter::column(
                              "of", "The measure to follow. Auto is the chosen channel above its background.", "auto")
                              .called("measure to follow"),
                          Parameter::integer("baseline", "auto", 5, longest, Unit::Frames,
                                             "The window of F0. Events must be shorter.")
                              .orWords({"auto", "before"}),
                          Parameter::number("prominence", "auto", 0, 1000, Unit::None,
                                            "The least prominence of a peak, in ΔF/F.")
                              .called("smallest peak"),
                          Parameter{"stimulus", ParameterType::Times, "none",
                                    "When stimuli were given: in seconds, or in frames if the movie has no times."}
                              .orWords({"none"}),
                          Parameter::integer("response", "auto", 1, longest, Unit::Frames,
                                             "How long after a stimulus counts as its response.")
                              .called("time to respond")},
           .analyses = {{"Checking the cells", Reading::FewFrames, {"of", "stimulus"}, always, checkTraces},
                        {"Following the traces",
                         Reading::WholeMovie,
                         {"of", "baseline", "prominence", "stimulus", "response"},
                         always,
                         followTraces}},
           .assays =
               {{.columns = traceColumns, .measure = fillChanges, .ofTracks = tabulateActivity, .eventsName = "peaks"}},
           .ports = {.tables = true},
           .display = {.stimuli = stimuliOf},
           .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
