#include "core/results/report/study.hpp"

#include <fmt/format.h>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/results/experiment/joined_table.hpp"
#include "core/results/movie_tables.hpp"

namespace cellreel {
namespace {

Path cellTableOf(const Path& results) {
  std::error_code ignored;
  Path cells = std::filesystem::is_directory(results, ignored) ? results / "cells.csv" : results;
  for (const std::string ending : {"-frames", "-tracks", "-msd"})
    if (const std::string stem = cells.stem().string();
        stem.ends_with(ending) && !std::filesystem::exists(tableBeside(cells, "frames"), ignored))
      cells.replace_filename(stem.substr(0, stem.size() - ending.size()) + cells.extension().string());
  for (const Path& needed : {cells, tableBeside(cells, "frames")})
    if (!std::filesystem::is_regular_file(needed, ignored))
      throw InputError(fmt::format(
          "There is no table {}. A report needs the folder of a batch that measured cells, or the tables of one run.",
          inQuotes(needed)));
  return cells;
}

Words matching(const Words& columns, const char* pattern) {
  Words found;
  std::ranges::copy_if(columns, std::back_inserter(found), [form = std::regex(pattern)](const std::string& column) {
    return std::regex_match(column, form);
  });
  return found;
}

/// Reads the tables into a study, one after another.
class StudyReader {
 public:
  StudyReader(Study& study, const Path& table, const std::stop_token& stop)
      : study_(study), table_(table), cells_(table), stop_(stop) {}

  void read() {
    readFrames();
    settleTimes();
    chooseMeasures();
    if (!study_.choices.conditions.empty()) study_.layout = layoutOf(study_.choices.conditions, study_.layout.sites);
    Design& design = study_.design.emplace(study_.layout);
    if (design.groups.empty()) throw InputError("None of the movies with results has a condition.");
    if (!study_.choices.control.empty()) design.control = design.groupNamed(study_.choices.control);
    if (!study_.choices.positive.empty()) design.positive = design.groupNamed(study_.choices.positive);
    if (study_.choices.normalisation == Normalisation::Control && !design.control)
      throw InputError("To normalise to the control, name the condition that is the control.");
    study_.notices = study_.notices + study_.layout.notices + design.notices;

    for (const std::string& column : ofFrames_) addFrameMeasure(column);
    readSummary();
    readCells();
    std::erase_if(study_.measures,
                  [](const Measure& measure) { return !std::isfinite(meanOfFinite(measure.means())); });
    if (study_.choices.normalisation == Normalisation::Control)
      for (Measure& measure : study_.measures) normaliseToControl(measure);
  }

 private:
  Site named(Site site) const {
    if (site.movie.empty()) site.movie = table_.stem().string();
    return site;
  }

  /// -1 for one without a table of frames.
  int indexOf(const Site& site) const {
    const auto found = std::ranges::find(study_.layout.sites, named(site));
    return found == study_.layout.sites.end() ? -1 : static_cast<int>(found - study_.layout.sites.begin());
  }

  void readFrames() {
    const JoinedTableReader reader(tableBeside(table_, "frames"));
    if (!reader.has("frame") || !reader.has("time_s") || !reader.has("count") || !cells_.has("label") ||
        !cells_.has("x_px"))
      throw InputError(fmt::format("{} is no table of cells as Cellreel writes them.", inQuotes(table_)));
    frameColumns_ = reader.columns();
    study_.layout.columns = reader.conditionColumns();
    reader.forEachSite(frameColumns_, [&](const Site& site, const Words& conditions, const Table& rows) {
      study_.layout.sites.push_back(named(site));
      study_.layout.values.push_back(conditions);
      study_.frames.push_back(rows);
    });
    if (study_.frames.empty())
      throw InputError(fmt::format("{} has no rows.", inQuotes(tableBeside(table_, "frames"))));
    study_.siteFolders.resize(study_.frames.size());
    study_.digests.resize(study_.frames.size());
    study_.lengthUnit = cells_.has("x_um") ? "um" : "px";
    if (cells_.has("area_um2") && cells_.has("area_px2"))
      study_.notices.emplace_back("Some movies have no pixel size, and are left out of lengths and areas.");
  }

  void settleTimes() {
    study_.timed = allTimed(study_.frames);
    std::vector<Course> courses;
    std::vector<double> ends;
    ends.reserve(study_.frames.size());
    for (const Table& frames : study_.frames)
      ends.push_back(courses.emplace_back(courseOf(frames, "count", study_.timed)).times.back());
    if (!study_.timed && std::ranges::any_of(study_.frames, [](const Table& frames) { return allTimed({frames}); }))
      study_.notices.emplace_back("Some movies have no times, so all are compared frame by frame.");
    rawTimes_ = commonTimesOf(courses);
    if (study_.timed) study_.time = TimeUnit::suiting(rawTimes_.back());
    for (const double time : rawTimes_) study_.times.push_back(time / study_.time.seconds);
    // One movie that was cut short must not pull the end of all the others forward.
    std::ranges::sort(ends);
    const double reached = ends[ends.size() / 10];
    endIndex_ =
        std::ranges::min_element(
            rawTimes_, {}, [&](double time) { return time > 1.01 * reached ? HUGE_VAL : std::abs(time - reached); }) -
        rawTimes_.begin();
    study_.endTime = study_.times[endIndex_];
    when_ = study_.timed ? fmt::format("at {:.4g} {}", study_.endTime, study_.time.name)
                         : fmt::format("in frame {}", study_.endTime);
  }

  void chooseMeasures() {
    const char* const noMeasure = "frame|time_s|label|warning|jump_.*";
    for (const std::string& column : frameColumns_ + cells_.columns())
      if (matching({column}, noMeasure).empty() && std::ranges::count(study_.columns, column) == 0)
        study_.columns.push_back(column);
    for (const std::string& column : study_.choices.measures) {
      if (std::ranges::count(study_.columns, column) == 0)
        throw InputError(
            fmt::format("The tables have no measure '{}'. Their measures are: {}.", column, joined(study_.columns)));
      if (std::ranges::count(frameColumns_, column) > 0) ofFrames_.push_back(column);
      if (cells_.has(column)) ofCells_.push_back(column);
    }
    if (!study_.choices.measures.empty()) return;
    ofFrames_ = matching(frameColumns_, "wound_closure_percent");
    isWound_ = !ofFrames_.empty();
    if (isWound_) return;
    ofFrames_ = matching(frameColumns_,
                         "count|confluence_percent|mean_.+_count|ring_ratio_ch\\d+|class_.+_(count|percent)|"
                         "flow_(speed_.+|order|correlation_length_.+)");
    ofCells_ = Words{"area_" + study_.lengthUnit + "2"} + matching(cells_.columns(), ".+_count");
  }

  Measure& addMeasure(const std::string& column, std::vector<Spread> bySite, const std::string& when) {
    const auto [title, factor] = quantityOf(column, study_.time);
    for (Spread& spread : bySite) {
      spread.mean *= factor;
      for (auto& [value, place] : spread.samples) value *= factor;
    }
    return study_.measures.emplace_back(
        Measure{column, column == "count" ? "cells per field" : title, std::move(bySite), when});
  }

  void addFrameMeasure(const std::string& column) {
    std::vector<Course> courses;
    for (const Table& frames : study_.frames) {
      Course& course = courses.emplace_back(courseOf(frames, column, study_.timed));
      if (study_.choices.normalisation != Normalisation::Start || isWound_) continue;
      for (const double start = course.values.front(); double& value : course.values)
        value = start > 0 ? value / start : NAN;
    }
    const auto overTime = valuesAt(rawTimes_, courses);
    std::vector<Spread> atTheEnd;
    for (const double value : overTime[endIndex_]) atTheEnd.push_back({value});
    Measure& measure = addMeasure(column, atTheEnd, when_);
    measure.overTime = overTime;
    if (study_.choices.normalisation == Normalisation::Start && !isWound_)
      measure.title = nameIn(measure.title) + ", fold of start";
  }

  void readSummary() {
    const Path path = study_.folder / "summary.csv";
    if (std::error_code ignored; !study_.layout.sites.front().position || !std::filesystem::exists(path, ignored))
      return;
    const std::vector<Words> rows = parseCsv(readTextFile(path, "summary", std::size_t{64} << 20U));
    const auto fieldOf = [&](const Words& row, const std::string& column) {
      const auto place = static_cast<std::size_t>(std::ranges::find(rows.front(), column) - rows.front().begin());
      return place < row.size() ? withoutGuard(row[place]) : std::string();
    };
    if (rows.empty()) return;
    const Words rates =
        matching(rows.front(), isWound_ ? "wound_(area|width).*_closed_per_.*" : "count_doubling_time_.*");
    std::vector<std::vector<Spread>> values(rates.size(), std::vector<Spread>(study_.frames.size()));
    for (const Words& row : std::span(rows).subspan(1)) {
      const int site =
          indexOf({fieldOf(row, "movie"), parseInteger(fieldOf(row, "position")), fieldOf(row, "position_name")});
      if (site < 0) {
        study_.notices.push_back(fmt::format("{} has no results, and is left out.",
                                             trimmed(fieldOf(row, "movie") + " " + fieldOf(row, "position_name"))));
        continue;
      }
      study_.siteFolders[site] = study_.folder / Path(fieldOf(row, "folder")).filename();
      for (std::size_t rate = 0; rate < rates.size(); ++rate)
        values[rate][site].mean = parseNumber(fieldOf(row, rates[rate])).value_or(NAN);
    }
    for (std::size_t rate = 0; table_.filename() == "cells.csv" && rate < rates.size(); ++rate)
      addMeasure(rates[rate], values[rate], {});
  }

  void readCells() {
    std::vector<Table> tracks(study_.frames.size());
    const bool tracked = std::filesystem::exists(tableBeside(table_, "tracks"));
    if (tracked)
      JoinedTableReader(tableBeside(table_, "tracks"))
          .forEachSite({"label", "parent"}, [&](const Site& site, const Words& /*conditions*/, const Table& rows) {
            if (const int index = indexOf(site); index >= 0) tracks[index] = rows;
          });
    if (ofCells_.empty() && !tracked) return;
    DigestChoice choice{ofCells_, 0, study_.lengthUnit, study_.timed, study_.choices.directionDeg};
    Words names = ofCells_;
    cells_.forEachSite(columnsToDigest(choice), [&](const Site& site, const Words& /*conditions*/, const Table& rows) {
      throwIfStopped(stop_);
      const int index = indexOf(site);
      if (index < 0) return;
      const bool reachesTheEnd =
          std::isfinite(courseOf(study_.frames[index], "count", study_.timed).at(rawTimes_[endIndex_]));
      choice.frame = reachesTheEnd ? study_.frameAt(index, study_.endTime) : -1;
      study_.digests[index] = digestOf(index, rows, study_.frames[index], tracks[index], choice);
      for (const auto& [name, spread] : study_.digests[index].spreads)
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    });
    for (const std::string& name : names) {
      std::vector<Spread> bySite;
      bySite.reserve(study_.digests.size());
      for (SiteDigest& digest : study_.digests) bySite.push_back(std::exchange(digest.spreads[name], {}));
      Measure& measure = addMeasure(name, bySite, std::ranges::count(ofCells_, name) > 0 ? when_ : "");
      if (std::ranges::count(ofFrames_, name) > 0) measure.name += "_of_cells";
    }
  }

  static std::string nameIn(const std::string& title) { return title.substr(0, title.rfind(',')); }

  void normaliseToControl(Measure& measure) const {
    const Design::Group& control = study_.design->groups[*study_.design->control];
    // A share of what is not clearly above 0 means nothing.
    const auto factorFor = [&](const std::vector<double>& bySite) {
      const Estimate own(control.valuesOf(bySite));
      const bool nearZero = own.low <= 0 && own.sd > own.mean / 2;
      return own.mean > 0 && !nearZero ? 100 / own.mean : NAN;
    };
    const double factor = factorFor(measure.means());
    if (std::isnan(factor) || measure.name == "forward_migration_index") return;
    for (Spread& spread : measure.bySite) {
      spread.mean *= factor;
      for (auto& [value, place] : spread.samples) value *= factor;
    }
    for (std::vector<double>& bySite : measure.overTime)
      for (const double now = factorFor(bySite); double& value : bySite) value *= now;
    measure.title = nameIn(measure.title) + ", % of control";
  }

  Study& study_;
  Path table_;
  JoinedTableReader cells_;
  const std::stop_token& stop_;
  Words frameColumns_;
  /// The chosen columns.
  Words ofFrames_;
  Words ofCells_;
  bool isWound_ = false;
  /// In seconds or frames, and the one at which the sites are compared.
  std::vector<double> rawTimes_;
  std::ptrdiff_t endIndex_ = 0;
  std::string when_;
};

}  // namespace

std::vector<double> Measure::means() const {
  std::vector<double> values(bySite.size());
  std::ranges::transform(bySite, values.begin(), &Spread::mean);
  return values;
}

Study::Study(const Path& results, const ReportOptions& options, const std::stop_token& stop) : choices(options) {
  const Path table = cellTableOf(results);
  folder = table.parent_path();
  StudyReader(*this, table, stop).read();
}

int Study::frameAt(int site, double when) const {
  const std::vector<double> own = frames[site].column(timed ? "time_s" : "frame");
  const auto nearest =
      std::ranges::min_element(own, {}, [&](double each) { return std::abs(each / time.seconds - when); }) -
      own.begin();
  return static_cast<int>(frames[site].at(nearest, frames[site].indexOf("frame")));
}

}  // namespace cellreel
