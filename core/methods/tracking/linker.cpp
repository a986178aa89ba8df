#include "core/methods/tracking/linker.hpp"

#include <mutex>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/tracking/first_steps.hpp"
#include "core/methods/tracking/frame_linker.hpp"

namespace cellreel {
namespace {

/// Takes tracks through a movie, frame by frame.
class TrackFollower {
 public:
  TrackFollower(const MovieDetections& movie, const LinkSettings& settings) : movie_(movie), settings_(settings) {
    std::vector<double> intervals;
    for (std::size_t frame = 1; frame < settings.times.size(); ++frame)
      intervals.push_back(settings.times[frame] - settings.times[frame - 1]);
    interval_ = median(intervals);
  }

  void restart() { tips_.clear(); }

  /// The link of each of the frame's cells.
  std::vector<Links::Link> advanceTo(int frame, const LinkModel& model, LinkEvidence* evidence) {
    std::vector<Silhouette> cells;
    cells.reserve(movie_[frame]->cells.size());
    for (const Detection& cell : movie_[frame]->cells)
      cells.emplace_back(cell, settings_.frame, settings_.motion.diameter);
    prepareTipsFor(frame);
    const std::vector<Onward> onwards =
        tips_.empty() ? std::vector<Onward>() : linkFrame(tips_, cells, frame, model, settings_, evidence);

    std::vector<Links::Link> links(cells.size());
    std::vector<Tip> next;
    next.reserve(cells.size());
    for (int cell = 0; const Silhouette& own : cells) next.push_back({.visit = {frame, cell++}, .cell = own});
    for (std::size_t number = 0; number < tips_.size(); ++number) {
      Tip& tip = tips_[number];
      const Onward& onward = onwards[number];
      if (!onward.goesOn() && ++tip.absences <= settings_.gap) next.push_back(tip);
      for (const int cell : onward.cells) {
        if (cell < 0) continue;
        links[cell] = {tip.visit, onward.divides(), static_cast<float>(onward.doubt)};
        next[cell].velocity = tip.hasMoved() ? onward.step * 0.7 + tip.velocity * 0.3 : onward.step;
        next[cell].steps = tip.steps + 1;
        if (!onward.divides() && ratioOf(tip.cell.area, cells[cell].area) > 1.5) next[cell].formerly = tip.cell;
        next[cell].bornAt = onward.divides() ? frame : tip.bornAt;
      }
    }
    tips_ = std::move(next);
    return links;
  }

 private:
  void prepareTipsFor(int frame) {
    const Detections& found = *movie_[frame];
    for (Tip& tip : tips_) {
      tip.cell.centre = tip.cell.centre + found.jump;
      // A jump of the field holds what the cells have migrated in a pause.
      const bool byTheClock = interval_ > 0 && found.jump == Point();
      tip.elapsed = byTheClock ? greater(0.1, (settings_.times[frame] - settings_.times[tip.visit.frame]) / interval_)
                               : frame - tip.visit.frame;
    }
    if (tips_.empty() || tips_.front().absences > 0 || found.jump != Point() || !settings_.fastCells ||
        std::ranges::any_of(tips_, &Tip::hasMoved))
      return;
    const auto [known, isNew] = guesses_.try_emplace(frame);
    if (isNew)
      known->second =
          guessSteps(movie_[tips_.front().visit.frame]->cells, found.cells, settings_.frame, settings_.motion.diameter);
    for (std::size_t cell = 0; const Point step : known->second) {
      Tip& tip = tips_[cell++];
      tip.velocity = step * (1 / tip.elapsed);
    }
  }

  const MovieDetections& movie_;
  const LinkSettings& settings_;
  double interval_ = 0;
  /// The last frame's cells in their order, and then those that have been absent.
  std::vector<Tip> tips_;
  std::map<int, std::vector<Point>> guesses_;
};

/// Stretches of frames, spread over the movie, with enough cells to learn from.
std::vector<std::vector<int>> stretchesToLearnFrom(const MovieDetections& movie) {
  constexpr std::size_t stretchCount = 3;
  constexpr std::size_t fewestFrames = 4;
  constexpr std::size_t enoughCells = 4000;
  std::vector<int> present;
  for (int frame = 0; frame < std::ssize(movie); ++frame)
    if (movie[frame]) present.push_back(frame);
  std::vector<std::vector<int>> stretches;
  for (std::size_t number = 0, index = 0; number < stretchCount && index < present.size(); ++number) {
    const std::size_t start = present.size() * number / stretchCount;
    if (number == 0 || index < start) stretches.emplace_back();
    index = greater(index, start);
    for (std::size_t cells = 0, frames = 0; index < present.size() && (cells < enoughCells || frames < fewestFrames);
         ++frames) {
      cells += movie[present[index]]->cells.size();
      stretches.back().push_back(present[index++]);
    }
  }
  return stretches;
}

/// Links by the model and fits it to those links, in turn, until it no longer sharpens.
LinkModel learnModel(const MovieDetections& movie, const LinkSettings& settings, const std::function<void()>& goOn) {
  constexpr int mostRounds = 8;
  const std::vector<std::vector<int>> stretches = stretchesToLearnFrom(movie);
  std::vector<TrackFollower> followers(stretches.size(), TrackFollower(movie, settings));
  const LinkModel vague(pixelsOfACell(settings.frame, settings.motion.diameter), 0.8, settings.motion.persistence);
  LinkModel model = vague;
  for (int round = 0; round < mostRounds; ++round) {
    std::vector<LinkEvidence> byStretch(stretches.size());
    parallelFor(static_cast<int>(stretches.size()), [&](int stretch) {
      for (const int frame : stretches[stretch]) {
        goOn();
        followers[stretch].advanceTo(frame, model, &byStretch[stretch]);
      }
      followers[stretch].restart();
    });
    LinkEvidence evidence;
    for (const LinkEvidence& own : byStretch) evidence.add(own);
    const auto vaguenessOf = [](const LinkModel& own) {
      return own.informed[1].scale() * own.growth.scale * own.division.growth.scale;
    };
    const double before = vaguenessOf(std::exchange(model, vague.refitted(evidence)));
    if (ratioOf(before, vaguenessOf(model)) < 1.05) break;
  }
  return model;
}

/// Where the parts of a movie begin that are linked side by side, and then its end. They do not depend on the machine.
std::vector<int> partsOf(const MovieDetections& movie) {
  constexpr int fewestFrames = 20;
  constexpr std::size_t fewestCells = 30'000;
  std::vector<int> starts{0};
  std::size_t cells = 0;
  for (int frame = 0; frame < std::ssize(movie); ++frame) {
    if (cells >= fewestCells && frame >= starts.back() + fewestFrames) {
      starts.push_back(frame);
      cells = 0;
    }
    cells += movie[frame] ? movie[frame]->cells.size() : 0;
  }
  starts.push_back(static_cast<int>(movie.size()));
  return starts;
}

/// The earliest of the frames that a part runs through first, to know its cells' steps and which are absent.
int runUpTo(int start, const MovieDetections& movie, int gap) {
  for (int left = greater(gap + 1, 4); start > 0 && left > 0;) left -= movie[--start] ? 1 : 0;
  return start;
}

/// A part's run-up may have left a cell free that the part before has linked on.
void dropSecondClaims(Links& links, int runUp, int start, int end) {
  std::set<Visit> taken;
  for (int frame = runUp; frame < end; ++frame)
    for (Links::Link& link : links.byFrame[frame])
      if (frame < start && link.before)
        taken.insert(link.before);
      else if (link.before.frame < start && taken.contains(link.before))
        link = {};
}

}  // namespace

Links linkCells(const MovieDetections& movie, const LinkSettings& settings, const std::function<void(double)>& report) {
  std::mutex reporting;
  double linked = 0;
  const auto advanceBy = [&](int frames) {
    const std::scoped_lock lock(reporting);
    if (report) report((linked += frames) / static_cast<double>(movie.size()));
  };
  const LinkModel model = learnModel(movie, settings, [&] { advanceBy(0); });
  Links links;
  links.byFrame.resize(movie.size());
  links.shortestCycle = settings.minCycle.value_or(model.shortestCycle());
  links.growVisibly = model.growsVisibly();
  const std::vector<int> parts = partsOf(movie);
  parallelFor(static_cast<int>(parts.size()) - 1, [&](int part) {
    TrackFollower follower(movie, settings);
    for (int frame = runUpTo(parts[part], movie, settings.gap); frame < parts[part + 1]; ++frame) {
      advanceBy(frame < parts[part] ? 0 : 1);
      if (!movie[frame]) continue;
      std::vector<Links::Link> found = follower.advanceTo(frame, model, nullptr);
      if (frame >= parts[part]) links.byFrame[frame] = std::move(found);
    }
  });
  for (std::size_t part = 1; part + 1 < parts.size(); ++part)
    dropSecondClaims(links, runUpTo(parts[part], movie, settings.gap), parts[part], parts[part + 1]);
  return links;
}

}  // namespace cellreel
