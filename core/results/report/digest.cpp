#include "core/results/report/digest.hpp"

#include <numeric>

#include "core/base/statistics.hpp"
#include "core/methods/measuring/cell_mean.hpp"

namespace cellreel {
namespace {

Spread spreadOf(std::vector<std::pair<double, CellPlace>> cells) {
  constexpr std::size_t mostSamples = 100;
  std::erase_if(cells, [](const auto& cell) { return !std::isfinite(cell.first); });
  double sum = 0;
  for (const auto& [value, place] : cells) sum += value;
  return {sum / static_cast<double>(cells.size()), thinned(cells, mostSamples)};
}

std::string lengthEnding(const DigestChoice& choice) {
  return choice.calibrated ? "um" : "px";
}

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
    for (const double label : tracks.column("label")) {
      indices.emplace(label, labels_.size());
      labels_.push_back(static_cast<u32>(label));
    }
    for (const double parent : tracks.column("parent"))
      mothers_.push_back(indices.contains(parent) ? static_cast<int>(indices.at(parent)) : -1);
    std::map<double, double> times;
    for (std::size_t row = 0; row < frames.rowCount(); ++row)
      times[frames.at(row, frames.indexOf("frame"))] =
          frames.at(row, frames.indexOf(choice.timed ? "time_s" : "frame"));
    std::map<double, Point> jumps;
    const std::string jumpX = "jump_x_" + lengthEnding(choice);
    const std::string jumpY = "jump_y_" + lengthEnding(choice);
    for (std::size_t row = 0; frames.has(jumpX) && row < frames.rowCount(); ++row)
      if (const double x = frames.at(row, frames.indexOf(jumpX)); std::isfinite(x))
        jumps[frames.at(row, frames.indexOf("frame"))] = {x, frames.at(row, frames.indexOf(jumpY))};

    walks_.resize(labels_.size());
    rows_.resize(labels_.size());
    const auto [frame, label, x, y] =
        std::array{cells.indexOf("frame"), cells.indexOf("label"), cells.indexOf("x_" + lengthEnding(choice)),
                   cells.indexOf("y_" + lengthEnding(choice))};
    for (std::size_t row = 0; row < cells.rowCount(); ++row) {
      const auto track = indices.find(cells.at(row, label));
      const auto time = times.find(cells.at(row, frame));
      const Point place = Point{cells.at(row, x), cells.at(row, y)} - jumps[cells.at(row, frame)];
      if (track == indices.end() || time == times.end() ||
          !std::isfinite(place.x + place.y + cells.at(row, frame) + time->second))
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
    for (std::size_t track = 0; track < walks_.size(); ++track) {
      const Walk& walk = walks_[track];
      if (mothers_[track] >= 0) cycles.emplace_back(divisions_[track] - walk.front().time, placeOf(track));
      if (walk.size() < fewestPoints) continue;
      speeds.emplace_back(lengthOf(walk) / (walk.back().time - walk.front().time), placeOf(track));
      forward.emplace_back(forwardIndexOf(walk, choice_.directionDeg), placeOf(track));
      if (4 * walk.size() >= frameCount) longTracks.push_back(track);
    }
    digest.spreads[measures.speed.name] = spreadOf(speeds);
    digest.spreads[measures.forward.name] = spreadOf(forward);
    digest.spreads[measures.cycle.name] = spreadOf(cycles);
    constexpr std::size_t mostWalks = 40;
    for (const std::size_t track : thinned(longTracks, mostWalks)) {
      std::vector<Point>& line = digest.walks.emplace_back(placeOf(track), std::vector<Point>()).second;
      for (const WalkPoint& point : thinned(walks_[track], 200))
        line.push_back(point.place - walks_[track].front().place);
    }
  }

  std::vector<FamilyMember> largestFamily() const {
    std::vector<std::size_t> founders;
    std::map<std::size_t, int> sizes;
    for (std::size_t track = 0; track < labels_.size(); ++track)
      ++sizes[founders.emplace_back(mothers_[track] < 0 ? track : founders[mothers_[track]])];
    const auto [founder, size] = *std::ranges::max_element(sizes, {}, [](const auto& entry) { return entry.second; });
    std::vector<FamilyMember> family;
    std::map<int, int> places{{-1, -1}};
    for (std::size_t track = founder; size > 1 && track < labels_.size(); ++track) {
      if (founders[track] != founder) continue;
      places[static_cast<int>(track)] = static_cast<int>(family.size());
      const Walk& walk = walks_[track];
      family.push_back({labels_[track], places.at(mothers_[track]), walk.front().frame, walk.front().time,
                        std::fmax(divisions_[track], walk.back().time)});
    }
    return family;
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
};

}  // namespace

std::vector<Column> columnsToDigest(const DigestChoice& choice) {
  std::vector<Column> columns{"frame", "label", cutColumn, "x_" + lengthEnding(choice), "y_" + lengthEnding(choice)};
  columns.insert(columns.end(), choice.columns.begin(), choice.columns.end());
  for (const Column& column : choice.traced)
    if (findColumn(columns, column.name) == nullptr) columns.push_back(column);
  return columns;
}

TrackMeasures::TrackMeasures(const DigestChoice& choice)
    : speed("speed_" + lengthEnding(choice) + (choice.timed ? "_per_s" : "_per_frame"), "speed",
            ColumnUnit::rate(choice.calibrated ? "µm" : "px", choice.timed)),
      exponent("MSD_exponent", "MSD exponent"),
      persistence(choice.timed ? "persistence_time_s" : "persistence_time_frames", "persistence time",
                  ColumnUnit::duration(choice.timed)),
      turning("turning_angle_deg", "turning angle", {"°"}),
      forward("forward_migration_index", "forward migration index"),
      cycle(choice.timed ? "cycle_length_s" : "cycle_length_frames", "cycle length",
            ColumnUnit::duration(choice.timed)) {}

SiteDigest digestOf(int site, const Table& cells, const Table& frames, const Table& tracks,
                    const DigestChoice& choice) {
  SiteDigest digest;
  for (const Column& column : choice.columns)
    digest.spreads[column.name] = spreadInFrame(site, cells, column, choice.frame);
  if (tracks.rowCount() == 0 || frames.rowCount() < 2) return digest;
  for (const Column& column : choice.ofTracks) digest.spreads[column.name] = spreadOfTracks(site, tracks, column);
  for (const Column& column : choice.traced) digest.traces[column.name] = sheetOf(cells, frames, column, choice.timed);
  if (!choice.migrates) return digest;

  const TrackDigester digester(site, cells, frames, tracks, choice);
  digester.addMigration(digest, frames.rowCount());
  digest.family = digester.largestFamily();
  if (digest.family.empty()) return digest;
  std::vector<double> steps = frames.column(choice.timed ? "time_s" : "frame");
  std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
  for (const Column& column : choice.columns)
    digest.aroundDivision[column.name] = digester.aroundDivision(column, median({steps.begin() + 1, steps.end()}));
  return digest;
}

}  // namespace cellreel
