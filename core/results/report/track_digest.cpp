#include <numeric>

#include "core/base/statistics.hpp"
#include "core/methods/measuring/cell_mean.hpp"
#include "core/methods/statistics/survival.hpp"
#include "core/methods/tracking/fates.hpp"
#include "core/results/report/digest.hpp"

namespace cellreel {
namespace {

Course courseOfLags(const std::vector<AtLag>& lags, double atZero) {
  Course course{{0}, {lags.empty() ? NAN : atZero}};
  for (const AtLag& each : lags) {
    course.times.push_back(each.lag);
    course.values.push_back(each.value);
  }
  return course;
}

/// One site's tracks, and all that follows from them.
class TrackDigester {
 public:
  TrackDigester(int site, const Table& cells, const Table& frames, const Table& tracks, const DigestChoice& choice)
      : site_(site), cells_(cells), choice_(choice) {
    std::map<double, std::size_t> indices;
    // After corrections, a mother's number may be higher than her daughters'.
    Table byStart = tracks;
    byStart.sortBy("first_frame");
    for (const double label : byStart.column("label")) {
      indices.emplace(label, labels_.size());
      labels_.push_back(static_cast<u32>(label));
    }
    for (const double parent : byStart.column("parent"))
      mothers_.push_back(indices.contains(parent) ? static_cast<int>(indices.at(parent)) : -1);
    deaths_ = byStart.column("death_frame");
    std::map<double, double> times;
    for (std::size_t row = 0; row < frames.rowCount(); ++row)
      times[frames.at(row, frames.indexOf("frame"))] =
          frames.at(row, frames.indexOf(choice.timed ? "time_s" : "frame"));
    std::map<double, Point> jumps;
    const std::string jumpX = "jump_x_" + choice.lengthEnding();
    const std::string jumpY = "jump_y_" + choice.lengthEnding();
    const std::string jumpZ = "jump_z_" + choice.lengthEnding();
    for (std::size_t row = 0; frames.has(jumpX) && row < frames.rowCount(); ++row)
      if (const double x = frames.at(row, frames.indexOf(jumpX)); std::isfinite(x))
        jumps[frames.at(row, frames.indexOf("frame"))] = {
            x, frames.at(row, frames.indexOf(jumpY)), frames.has(jumpZ) ? frames.at(row, frames.indexOf(jumpZ)) : 0};

    walks_.resize(labels_.size());
    rows_.resize(labels_.size());
    const auto [frame, label, x, y] =
        std::array{cells.indexOf("frame"), cells.indexOf("label"), cells.indexOf("x_" + choice.lengthEnding()),
                   cells.indexOf("y_" + choice.lengthEnding())};
    const std::string zName = "z_" + choice.lengthEnding();
    const std::vector<double> depths = cells.has(zName) ? cells.column(zName) : std::vector<double>(cells.rowCount());
    for (std::size_t row = 0; row < cells.rowCount(); ++row) {
      const auto track = indices.find(cells.at(row, label));
      const auto time = times.find(cells.at(row, frame));
      const Point place = Point{cells.at(row, x), cells.at(row, y), std::isnan(depths[row]) ? 0 : depths[row]} -
                          jumps[cells.at(row, frame)];
      if (track == indices.end() || time == times.end() ||
          !std::isfinite(place.x + place.y + cells.at(row, frame) + time->second) ||
          cells.at(row, frame) > deaths_[track->second])
        continue;
      walks_[track->second].push_back({static_cast<int>(cells.at(row, frame)), time->second, place});
      rows_[track->second].push_back(row);
    }
    divisions_.assign(labels_.size(), NAN);
    for (std::size_t track = 0; track < labels_.size(); ++track) {
      if (walks_[track].empty() || mothers_[track] >= static_cast<int>(track) ||
          (mothers_[track] >= 0 && walks_[mothers_[track]].empty()))
        mothers_[track] = -1;
      if (mothers_[track] >= 0)
        divisions_[mothers_[track]] = std::fmin(divisions_[mothers_[track]], walks_[track].front().time);
    }
  }

  void addMigration(SiteDigest& digest, std::size_t frameCount) const {
    // Longer lags have few pairs.
    const Migration migration(walks_, static_cast<int>(clamped<std::size_t>(frameCount / 2, 3, 40)));
    const TrackMeasures measures(choice_);
    digest.squaredDisplacement = courseOfLags(migration.squaredDisplacement, 0);
    digest.directionCorrelation = courseOfLags(migration.directionCorrelation, 1);
    const double turns = std::accumulate(migration.turns.begin(), migration.turns.end(), 0.0);
    for (int bin = 0; bin < turningBins; ++bin) {
      digest.turns.times.push_back((bin + 0.5) * 180 / turningBins);
      digest.turns.values.push_back(100 * migration.turns.at(bin) / turns);
    }
    digest.spreads[measures.exponent.name] = {migration.exponent()};
    digest.spreads[measures.persistence.name] = {migration.persistenceTime()};
    digest.spreads[measures.turning.name] = {migration.meanTurnDeg};

    constexpr std::size_t fewestPoints = 3;
    std::vector<std::pair<double, CellPlace>> speeds;
    std::vector<std::pair<double, CellPlace>> forward;
    std::vector<std::pair<double, CellPlace>> cycles;
    std::vector<std::size_t> longTracks;
    FiniteMean overTime;
    for (std::size_t track = 0; track < walks_.size(); ++track) {
      const Walk& walk = walks_[track];
      if (mothers_[track] >= 0) cycles.emplace_back(divisions_[track] - walk.front().time, placeOf(track));
      if (walk.size() < fewestPoints) continue;
      const double duration = walk.back().time - walk.front().time;
      speeds.emplace_back(speedOf(walk, migration.jitter), placeOf(track));
      overTime.add({speeds.back().first * duration, duration});
      forward.emplace_back(forwardIndexOf(walk, choice_.directionDeg), placeOf(track));
      if (4 * walk.size() >= frameCount) longTracks.push_back(track);
    }
    digest.spreads[measures.speed.name] = {overTime.value(), spreadOf(speeds).samples};
    digest.spreads[measures.forward.name] = spreadOf(forward);
    digest.spreads[measures.cycle.name] = spreadOf(cycles);
    constexpr std::size_t mostWalks = 40;
    for (const std::size_t track : thinned(longTracks, mostWalks)) {
      std::vector<Point>& line = digest.walks.emplace_back(placeOf(track), std::vector<Point>()).second;
      for (const WalkPoint& point : thinned(walks_[track], 200))
        line.push_back(point.place - walks_[track].front().place);
    }
  }

  /// A cell that leaves or is lost counts for as long as it is seen.
  void addSurvival(SiteDigest& digest, const std::vector<double>& times) const {
    std::vector<Lifetime> inTheMovie;
    std::vector<Lifetime> sinceBirth;
    for (std::size_t track = 0; track < walks_.size(); ++track) {
      if (walks_[track].empty()) continue;
      const double start = walks_[track].front().time;
      const double last = walks_[track].back().time;
      inTheMovie.push_back({start, last, std::isfinite(deaths_[track])});
      if (mothers_[track] >= 0)
        sinceBirth.push_back({0, std::fmax(last, divisions_[track]) - start, std::isfinite(divisions_[track])});
    }
    if (inTheMovie.empty()) return;
    // A cell that shrinks in the last frames cannot be told dead yet, and would count as alive.
    const std::size_t unsure = times.size() >= 2 * framesToBeSure ? framesToBeSure - 1 : 0;
    digest.alive.times = {times.begin(), times.end() - static_cast<std::ptrdiff_t>(unsure)};
    digest.alive.values = percentKnownToSurvive(inTheMovie, digest.alive.times);
    digest.spreads[TrackMeasures(choice_).survival.name] = {digest.alive.values.back()};
    if (sinceBirth.empty()) return;
    for (const double time : times) digest.undivided.times.push_back(time - times.front());
    digest.undivided.values = percentKnownToSurvive(sinceBirth, digest.undivided.times);
  }

  /// Nothing is known beyond the last that is seen, unless none is left by then.
  static std::vector<double> percentKnownToSurvive(const std::vector<Lifetime>& lives,
                                                   const std::vector<double>& times) {
    const double latest = std::ranges::max(lives, {}, &Lifetime::end).end;
    std::vector<double> percents = percentSurviving(lives, times);
    for (std::size_t index = 0; double& percent : percents)
      if (times[index++] > latest && percent > 0) percent = NAN;
    return percents;
  }

  bool hasDivisions() const {
    return std::ranges::any_of(mothers_, [](int mother) { return mother >= 0; });
  }

  std::vector<std::vector<FamilyMember>> chosenFamilies() const {
    std::vector<std::size_t> founders;
    std::map<std::size_t, std::vector<FamilyMember>> byFounder;
    std::vector<int> places(labels_.size());
    std::set<std::size_t> chosen;
    for (std::size_t track = 0; track < labels_.size(); ++track) {
      const int mother = mothers_[track];
      const std::size_t founder = founders.emplace_back(mother < 0 ? track : founders[mother]);
      const Walk& walk = walks_[track];
      if (walk.empty()) continue;
      places[track] = static_cast<int>(byFounder[founder].size());
      byFounder[founder].push_back({labels_[track], mother < 0 ? -1 : places[mother], walk.front().frame,
                                    walk.front().time, std::fmax(divisions_[track], walk.back().time),
                                    std::isfinite(deaths_[track])});
      if (choice_.families && choice_.families->contains(labels_[track])) chosen.insert(founder);
    }
    std::vector<std::vector<FamilyMember>> families;
    for (auto& [founder, family] : byFounder)
      if (choice_.families ? chosen.contains(founder) : family.size() > 1) families.push_back(std::move(family));
    if (choice_.families) return families;
    std::ranges::stable_sort(families, std::greater(), [](const auto& family) { return family.size(); });
    families.resize(lesser(families.size(), mostFamiliesDrawn));
    return families;
  }

  Course aroundDivision(const Column& column, double interval) const {
    constexpr int reach = 12;
    std::array<CellMean, 2 * reach + 1> bins;
    const std::size_t place = cells_.indexOf(column.name);
    const std::size_t cut = cells_.indexOf(cutColumn);
    for (std::size_t track = 0; track < walks_.size(); ++track)
      for (const double division : {divisions_[track], mothers_[track] < 0 ? NAN : divisions_[mothers_[track]]})
        for (std::size_t step = 0; std::isfinite(division) && step < walks_[track].size(); ++step)
          if (const double bin = std::round((walks_[track][step].time - division) / interval); std::abs(bin) <= reach)
            bins.at(static_cast<std::size_t>(bin + reach))
                .add(cells_.at(rows_[track][step], place), cells_.at(rows_[track][step], cut) > 0);
    Course course;
    for (int bin = -reach; bin <= reach; ++bin) {
      course.times.push_back(bin * interval);
      course.values.push_back(bins.at(bin + reach).of(column));
    }
    return course;
  }

 private:
  CellPlace placeOf(std::size_t track) const {
    return {site_, walks_[track][walks_[track].size() / 2].frame, labels_[track]};
  }

  int site_;
  const Table& cells_;
  const DigestChoice& choice_;
  /// By track: its number, its mother's index or -1, its points with their rows, and when it divides.
  std::vector<u32> labels_;
  std::vector<int> mothers_;
  std::vector<Walk> walks_;
  std::vector<std::vector<std::size_t>> rows_;
  std::vector<double> divisions_;
  /// Frames, or NaN.
  std::vector<double> deaths_;
};

}  // namespace

void digestTracks(int site, const Table& cells, const Table& frames, const Table& tracks, const DigestChoice& choice,
                  SiteDigest& digest) {
  const TrackDigester digester(site, cells, frames, tracks, choice);
  std::vector<double> times = frames.column(choice.timed ? "time_s" : "frame");
  digester.addMigration(digest, frames.rowCount());
  digester.addSurvival(digest, times);
  digest.families = digester.chosenFamilies();
  if (!digester.hasDivisions()) return;
  std::adjacent_difference(times.begin(), times.end(), times.begin());
  for (const Column& column : choice.columns)
    digest.aroundDivision[column.name] = digester.aroundDivision(column, median({times.begin() + 1, times.end()}));
}

}  // namespace cellreel
