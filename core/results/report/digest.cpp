#include "core/results/report/digest.hpp"

#include <numeric>

#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

/// At most so many, evenly spaced.
template <class T>
std::vector<T> thinned(const std::vector<T>& all, std::size_t most) {
  std::vector<T> few(lesser(most, all.size()));
  for (std::size_t index = 0; index < few.size(); ++index) few[index] = all[index * all.size() / few.size()];
  return few;
}

Spread spreadOf(std::vector<std::pair<double, CellPlace>> cells) {
  constexpr std::size_t mostSamples = 100;
  std::erase_if(cells, [](const auto& cell) { return !std::isfinite(cell.first); });
  double sum = 0;
  for (const auto& [value, place] : cells) sum += value;
  return {sum / static_cast<double>(cells.size()), thinned(cells, mostSamples)};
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
    std::map<double, Point> jumps;
    for (std::size_t row = 0; frames.has("jump_x_" + choice.unit) && row < frames.rowCount(); ++row)
      if (const double x = frames.at(row, frames.indexOf("jump_x_" + choice.unit)); std::isfinite(x))
        jumps[frames.at(row, frames.indexOf("frame"))] = {x, frames.at(row, frames.indexOf("jump_y_" + choice.unit))};

    walks_.resize(labels_.size());
    rows_.resize(labels_.size());
    const auto [frame, label, time, x, y] =
        std::array{cells.indexOf("frame"), cells.indexOf("label"), cells.indexOf(choice.timed ? "time_s" : "frame"),
                   cells.indexOf("x_" + choice.unit), cells.indexOf("y_" + choice.unit)};
    for (std::size_t row = 0; row < cells.rowCount(); ++row) {
      const auto track = indices.find(cells.at(row, label));
      const Point place = Point{cells.at(row, x), cells.at(row, y)} - jumps[cells.at(row, frame)];
      if (track == indices.end() || !std::isfinite(place.x + place.y + cells.at(row, frame) + cells.at(row, time)))
        continue;
      walks_[track->second].push_back({static_cast<int>(cells.at(row, frame)), cells.at(row, time), place});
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
    const std::string span = choice_.timed ? "_s" : "_frames";
    digest.squaredDisplacement = courseOfLags(migration.squaredDisplacement, 0);
    digest.directionCorrelation = courseOfLags(migration.directionCorrelation, 1);
    const double turns = std::accumulate(migration.turns.begin(), migration.turns.end(), 0.0);
    for (int bin = 0; bin < turningBins; ++bin) {
      digest.turns.times.push_back((bin + 0.5) * 180 / turningBins);
      digest.turns.values.push_back(100 * migration.turns.at(bin) / turns);
    }
    digest.spreads["MSD_exponent"] = {migration.exponent()};
    digest.spreads["persistence_time" + span] = {migration.persistenceTime()};
    digest.spreads["turning_angle_deg"] = {migration.meanTurnDeg};

    constexpr std::size_t fewestPoints = 3;
    std::vector<std::pair<double, CellPlace>> speeds;
    std::vector<std::pair<double, CellPlace>> forward;
    std::vector<std::pair<double, CellPlace>> cycles;
    std::vector<std::size_t> lasting;
    for (std::size_t track = 0; track < walks_.size(); ++track) {
      const Walk& walk = walks_[track];
      if (mothers_[track] >= 0) cycles.emplace_back(divisions_[track] - walk.front().time, placeOf(track));
      if (walk.size() < fewestPoints) continue;
      speeds.emplace_back(lengthOf(walk) / (walk.back().time - walk.front().time), placeOf(track));
      forward.emplace_back(forwardIndexOf(walk, choice_.directionDeg), placeOf(track));
      if (4 * walk.size() >= frameCount) lasting.push_back(track);
    }
    digest.spreads["speed_" + choice_.unit + (choice_.timed ? "_per_s" : "_per_frame")] = spreadOf(speeds);
    digest.spreads["forward_migration_index"] = spreadOf(forward);
    digest.spreads["cycle_length" + span] = spreadOf(cycles);
    constexpr std::size_t mostWalks = 40;
    for (const std::size_t track : thinned(lasting, mostWalks)) {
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

  Course aroundDivision(const std::string& column, double interval) const {
    constexpr int reach = 12;
    std::array<std::vector<double>, 2 * reach + 1> bins;
    const std::size_t place = cells_.indexOf(column);
    for (std::size_t track = 0; track < walks_.size(); ++track)
      for (const double division : {divisions_[track], mothers_[track] < 0 ? NAN : divisions_[mothers_[track]]})
        for (std::size_t step = 0; std::isfinite(division) && step < walks_[track].size(); ++step)
          if (const double bin = std::round((walks_[track][step].time - division) / interval); std::abs(bin) <= reach)
            bins.at(static_cast<std::size_t>(bin + reach)).push_back(cells_.at(rows_[track][step], place));
    Course course;
    for (int bin = -reach; bin <= reach; ++bin) {
      course.times.push_back(bin * interval);
      course.values.push_back(meanOfFinite(bins.at(bin + reach)));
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

Words columnsToDigest(const DigestChoice& choice) {
  return Words{"frame", "time_s", "label", "x_" + choice.unit, "y_" + choice.unit} + choice.columns;
}

SiteDigest digestOf(int site, const Table& cells, const Table& frames, const Table& tracks,
                    const DigestChoice& choice) {
  SiteDigest digest;
  const std::size_t frame = cells.indexOf("frame");
  const std::size_t label = cells.indexOf("label");
  for (const std::string& column : choice.columns) {
    std::vector<std::pair<double, CellPlace>> values;
    for (std::size_t row = 0, place = cells.indexOf(column); row < cells.rowCount(); ++row)
      if (cells.at(row, frame) == choice.frame)
        values.emplace_back(cells.at(row, place),
                            CellPlace{site, choice.frame, static_cast<u32>(cells.at(row, label))});
    digest.spreads[column] = spreadOf(values);
  }
  if (tracks.rowCount() == 0 || frames.rowCount() < 2) return digest;

  const TrackDigester digester(site, cells, frames, tracks, choice);
  digester.addMigration(digest, frames.rowCount());
  digest.family = digester.largestFamily();
  std::vector<double> steps = frames.column(choice.timed ? "time_s" : "frame");
  std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
  for (const std::string& column : digest.family.empty() ? Words() : choice.columns)
    digest.aroundDivision[column] = digester.aroundDivision(column, median({steps.begin() + 1, steps.end()}));
  return digest;
}

}  // namespace cellreel
