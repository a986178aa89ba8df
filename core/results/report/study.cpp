#include "core/results/report/study.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

StoredResults resultsWith(StoredResults results, const Conditions& conditions) {
  if (!conditions.empty()) results.layout = layoutOf(conditions, results.layout.sites);
  return results;
}

void scaleSpread(Spread& spread, double factor) {
  spread.mean *= factor;
  for (auto& [value, place] : spread.samples) value *= factor;
}

/// Adds a study's measures, one kind after another.
class MeasureGatherer {
 public:
  explicit MeasureGatherer(Study& study) : study_(study), results_(study.results), choices_(study.choices) {}

  void gather(const std::stop_token& stop) {
    settleLengths();
    const StoredColumns& columns = results_.columns;
    const std::vector<Column> ofTracks =
        results_.tracked ? TrackMeasures(study_.digested).all() : std::vector<Column>();
    const Words known = namesOf(columns.frames) + namesOf(columns.cells) + namesOf(columns.rates) + namesOf(ofTracks) +
                        namesOf(results_.assayedTrackColumns());
    for (const std::string& name : choices_.measures)
      if (std::ranges::count(known, name) == 0)
        throw InputError(fmt::format("The tables have no measure '{}'. Their measures are: {}.", name,
                                     joined(namesOf(study_.comparableColumns()))));
    for (const Column& column : chosenAmong(columns.frames, choices_.everyMeasure)) addOfFrames(column);
    std::vector<Column> rates = columns.rates;
    for (Column& rate : rates) rate.usual = rate.usual || std::ranges::count(choices_.measures, rate.name) > 0;
    for (const Column& column : usualAmong(rates, choices_.everyMeasure)) addRate(column);
    study_.digested.columns = chosenAmong(columns.cells, false);
    // The means of these are among the rates too, but without each cell's value.
    study_.digested.ofTracks = chosenAmong(results_.assayedTrackColumns(), false);
    std::erase_if(study_.measures, [&](const Measure& measure) {
      return findColumn(study_.digested.ofTracks, measure.column.name) != nullptr;
    });
    for (const Column& column : choices_.everyMeasure ? std::vector<Column>() : columns.cells)
      if (choices_.measures.empty() ? column.isTrace : std::ranges::count(choices_.measures, column.name) > 0)
        study_.digested.traced.push_back(column);
    addOfCells(stop);
    // Without a value anywhere, as for a doubling time where nothing grows.
    if (!choices_.everyMeasure)
      std::erase_if(study_.measures,
                    [](const Measure& measure) { return !std::isfinite(meanOfFinite(measure.means())); });
    if (choices_.normalisation == Normalisation::Control)
      for (Measure& measure : study_.measures) normaliseToControl(measure);
  }

 private:
  void settleLengths() {
    const bool calibrated = 2 * std::ranges::count(results_.calibrated, true) >= std::ssize(results_.calibrated);
    study_.digested = {.calibrated = calibrated, .timed = study_.timeline.timed, .directionDeg = choices_.directionDeg};
    Words others;
    for (int site = 0; site < std::ssize(results_.calibrated); ++site)
      if (results_.calibrated[site] != calibrated) others.push_back(study_.site(site).title());
    if (!others.empty())
      study_.notices.push_back(fmt::format("{} pixel size, and are left out of lengths and areas: {}.",
                                           calibrated ? "These have no" : "Only these have a", someOf(others)));
    mixesLengths_ = !others.empty();
  }

  /// Without those that only the few movies have which are calibrated otherwise.
  std::vector<Column> usualAmong(std::vector<Column> columns, bool every) const {
    std::erase_if(columns, [&](const Column& column) {
      const bool otherTime = column.unit.timePower != 0 && column.unit.inFrames == study_.timeline.timed;
      const bool otherLength = mixesLengths_ && column.unit.sign.starts_with(study_.digested.calibrated ? "px" : "µm");
      return column.kind != ColumnKind::Measure || !(column.usual || every) || otherTime || otherLength;
    });
    return columns;
  }

  std::vector<Column> chosenAmong(const std::vector<Column>& columns, bool every) const {
    if (choices_.measures.empty()) return usualAmong(columns, every);
    std::vector<Column> chosen;
    for (const std::string& name : choices_.measures)
      if (const Column* column = findColumn(columns, name); column != nullptr && findColumn(chosen, name) == nullptr)
        chosen.push_back(*column);
    return chosen;
  }

  void addOfFrames(const Column& column) {
    std::vector<Course> courses;
    courses.reserve(results_.frames.size());
    for (const Table& frames : results_.frames) courses.push_back(courseOf(frames, column.name, study_.timeline.timed));
    Measure& measure = study_.measures.emplace_back(Measure{.column = column, .when = study_.timeline.endText()});
    const auto startOf = [](const Course& course) { return course.values.empty() ? NAN : course.values.front(); };
    // What starts at 0 everywhere, as a wound's closure does, is relative to the start already.
    if (choices_.normalisation == Normalisation::Start &&
        std::ranges::any_of(courses, [&](const Course& course) { return startOf(course) > 0; })) {
      for (Course& course : courses)
        for (const double start = startOf(course); double& value : course.values)
          value = start > 0 ? value / start : NAN;
      measure.column.unit = {"fold of start"};
      measure.normalised = true;
    }
    measure.overTime = valuesAt(study_.timeline.times, courses);
    for (const double value : measure.overTime[study_.timeline.endIndex]) measure.bySite.push_back({value});
  }

  void addRate(const Column& column) {
    Measure& measure = study_.measures.emplace_back(Measure{column});
    for (const Table& rates : results_.rates)
      measure.bySite.push_back({rates.values.empty() ? NAN : rates.at(0, rates.indexOf(column.name))});
  }

  std::set<u32> chosenCellsIn(int site) const {
    std::set<u32> labels;
    for (const std::string& name : choices_.families) {
      const std::size_t colon = name.rfind(':');
      const std::optional<int> label = parseInteger(trimmed(std::string_view(name).substr(colon + 1)));
      if (!label || *label < 1)
        throw InputError(fmt::format("'{}' names no cell. Give its number, as in 12 or B02:12.", name));
      if (colon == std::string::npos ||
          lowerCase(trimmed(name.substr(0, colon))) == lowerCase(study_.site(site).shortName()))
        labels.insert(*label);
    }
    return labels;
  }

  void addOfCells(const std::stop_token& stop) {
    const DigestChoice& wanted = study_.digested;
    study_.digests.resize(results_.frames.size());
    if (wanted.columns.empty() && wanted.ofTracks.empty() && wanted.traced.empty() && !results_.tracked) return;
    results_.forEachSite(
        columnsToDigest(wanted), wanted.ofTracks, [&](int site, const Table& cells, const Table& tracks) {
          throwIfStopped(stop);
          const Table& frames = results_.frames[site];
          const Course counts = courseOf(frames, "count", wanted.timed);
          if (counts.times.empty()) return;
          DigestChoice choice = wanted;
          choice.frame = std::isfinite(counts.at(study_.timeline.end())) ? study_.lastFrameOf(site) : -1;
          choice.migrates = results_.tracked && results_.calibrated[site] == wanted.calibrated;
          if (!choices_.families.empty()) choice.families = chosenCellsIn(site);
          study_.digests[site] = digestOf(site, cells, frames, tracks, choice);
        });
    for (const Column& column : wanted.columns) addDigested(column, study_.timeline.endText());
    for (const Column& column : wanted.ofTracks) addDigested(column, {});
    if (results_.tracked)
      for (const Column& column : TrackMeasures(wanted).all())
        if (column.name != TrackMeasures(wanted).survival.name || study_.hasDeaths()) addDigested(column, {});
    if (!choices_.families.empty() &&
        std::ranges::all_of(study_.digests, [](const SiteDigest& own) { return own.families.empty(); }))
      throw InputError(fmt::format("No movie has a tracked cell {}.", joined(choices_.families, " or ")));
  }

  void addDigested(const Column& column, const std::string& when) {
    Measure measure{.column = column, .when = when};
    for (SiteDigest& digest : study_.digests) measure.bySite.push_back(std::exchange(digest.spreads[column.name], {}));
    if (std::ranges::any_of(study_.measures, [&](const Measure& other) { return other.column.name == column.name; }))
      measure.column.name += "_of_cells";
    study_.measures.push_back(std::move(measure));
  }

  /// By site. A share of what is not clearly above 0 means nothing.
  std::vector<double> factorsToControl(const std::vector<double>& bySite) const {
    std::vector<double> factors(bySite.size(), NAN);
    for (const Design::Group& group : study_.design.groups) {
      if (!group.control) continue;
      const Estimate control(study_.design.controlOf(group)->valuesOf(bySite));
      const bool nearZero = control.low <= 0 && control.sd > control.mean / 2;
      for (const Replicate& replicate : group.replicates)
        for (const int site : replicate.sites) factors[site] = control.mean > 0 && !nearZero ? 100 / control.mean : NAN;
    }
    return factors;
  }

  void normaliseToControl(Measure& measure) const {
    const std::vector<double> factors = factorsToControl(measure.means());
    if (!std::isfinite(meanOfFinite(factors)) || measure.column.name == TrackMeasures(study_.digested).forward.name)
      return;
    for (std::size_t site = 0; site < factors.size(); ++site) scaleSpread(measure.bySite[site], factors[site]);
    for (std::vector<double>& bySite : measure.overTime)
      std::ranges::transform(bySite, factorsToControl(bySite), bySite.begin(), std::multiplies());
    measure.column.unit = {"% of control"};
    measure.normalised = true;
  }

  Study& study_;
  const StoredResults& results_;
  const ReportOptions& choices_;
  bool mixesLengths_ = false;
};

}  // namespace

std::vector<double> Measure::means() const {
  std::vector<double> values(bySite.size());
  std::ranges::transform(bySite, values.begin(), &Spread::mean);
  return values;
}

Quantity Study::quantityOf(const Column& column) const {
  return column.shownIn(timeline.unit, choices.millimetres);
}

Measure Study::shown(const Measure& stored) const {
  Measure shown = stored;
  const Quantity quantity = quantityOf(stored.column);
  for (Spread& spread : shown.bySite) scaleSpread(spread, quantity.factor);
  for (std::vector<double>& values : shown.overTime)
    for (double& value : values) value *= quantity.factor;
  shown.column.unit = {quantity.unit};
  return shown;
}

Study::Study(StoredResults stored, const ReportOptions& options, const std::stop_token& stop)
    : choices(options),
      results(resultsWith(std::move(stored), options.conditions)),
      design(results.layout, options.control, options.positive) {
  if (design.groups.empty()) throw InputError("None of the movies with results has a condition.");
  if (choices.normalisation == Normalisation::Control && !design.hasControl())
    throw InputError("To normalise to the control, name the condition that is the control.");
  timeline = Timeline(results.layout.sites, design, results.frames);
  if (timeline.timed && !options.timeUnit.empty())
    timeline.unit = TimeUnit::suiting(options.timeUnit == "h" ? HUGE_VAL : options.timeUnit == "min" ? 3600 : 0);
  for (Design::Group& group : design.groups) {
    const auto style = std::ranges::find(options.groups, group.givenTitle(), &GroupStyle::title);
    group.rank = static_cast<int>(style - options.groups.begin());
    if (style != options.groups.end()) std::tie(group.shownName, group.colour) = std::tie(style->name, style->colour);
  }
  notices = results.notices + results.layout.notices + design.notices + timeline.notices;
  MeasureGatherer(*this).gather(stop);
}

bool Study::hasDeaths() const {
  return std::ranges::any_of(
      digests, [](const SiteDigest& own) { return !own.alive.values.empty() && own.alive.values.back() < 100; });
}

int Study::frameAt(int site, double time) const {
  const Table& frames = results.frames[site];
  const std::vector<double> own = frames.column(timeline.timed ? "time_s" : "frame");
  const auto nearest = std::ranges::min_element(own, {}, [&](double each) { return std::abs(each - time); });
  return own.empty() ? 0 : static_cast<int>(frames.at(nearest - own.begin(), frames.indexOf("frame")));
}

std::vector<Column> Study::comparableColumns() const {
  std::vector<Column> columns;
  for (const std::vector<Column>& list : {results.columns.frames, results.columns.cells, results.assayedTrackColumns()})
    for (const Column& column : list)
      if (column.kind == ColumnKind::Measure && findColumn(columns, column.name) == nullptr) columns.push_back(column);
  return columns;
}

}  // namespace cellreel
