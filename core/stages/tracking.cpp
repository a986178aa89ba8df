#include <fmt/format.h>

#include "core/base/persistent.hpp"
#include "core/base/text.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/methods/tracking/field_jumps.hpp"
#include "core/methods/tracking/linker.hpp"
#include "core/methods/tracking/overlaps.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

std::vector<Detection> detectionsOf(Worker& worker, const op::Cells& labels) {
  std::vector<Detection> cells;
  for (const op::ShapeSums& sums : shapesOf(worker, labels))
    if (sums.area > 0) {
      const auto mean = [&](u64 sum) { return static_cast<double>(sum) / static_cast<double>(sums.area); };
      const Point centre{mean(sums.x), mean(sums.y)};
      cells.push_back({.centre = centre,
                       .label = sums.label,
                       .area = static_cast<u32>(sums.area),
                       .stretch = stretchOf(mean(sums.xx) - centre.x * centre.x, mean(sums.yy) - centre.y * centre.y,
                                            mean(sums.xy) - centre.x * centre.y)});
    }
  return cells;
}

std::vector<Detection> located(const AnalysisRun& run, int frame, std::vector<Detection> cells) {
  if (!run.locate) return cells;
  std::vector<Point> centres(cells.size());
  std::ranges::transform(cells, centres.begin(), &Detection::centre);
  for (std::size_t index = 0; const Point place : run.locate(frame, centres)) cells[index++].centre = place;
  return cells;
}

/// Stands for each frame's cells, and is empty for a frame that is missing.
using Contents = std::vector<Key>;

MovieDetections detectAll(const AnalysisRun& run, const Contents& contents, double shareOfTheWork) {
  MovieDetections movie(run.frameCount);
  std::vector<Key> keys(run.frameCount);
  // The frames that are not known yet, and the ones before them.
  std::set<int> needed;
  for (int frame = 0, before = -1; frame < run.frameCount; ++frame) {
    if (!contents[frame]) continue;
    keys[frame] = keyOf("spots", contents[frame], before < 0 ? Key() : contents[before]);
    movie[frame] = findPersistent<Detections>(run.tables, keys[frame]);
    if (!movie[frame]) needed.insert({before < 0 ? frame : before, frame});
    before = frame;
  }

  std::optional<op::Cells> earlier;
  run.forEachInput({needed.begin(), needed.end()}, [&](Worker& worker, int frame, const Frame& input) -> Delivery {
    const op::Cells cells = worker.run(op::IndexCells{input});
    return [&, frame, cells, detected = detectionsOf(worker, cells)] {
      run.report(shareOfTheWork * frame / run.frameCount);
      if (!movie[frame]) {
        const Detections found{located(run, frame, detected),
                               earlier ? overlapsOf(run.worker, *earlier, cells) : std::vector<Overlap>()};
        movie[frame] = keepPersistent(run.tables, keys[frame], found, found.bytes());
      }
      earlier = cells;
    };
  });
  return movie;
}

/// The tracks before the user's corrections of them.
struct Linked {
  MovieDetections movie;
  Links links;
  double reach = 0;

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const auto& found : movie) total += found ? found->bytes() + found->cells.size() * sizeof(Links::Link) : 0;
    return total;
  }
  void serialize(auto& archive) { archive(movie, links, reach); }
};

Visit visitAt(const AnalysisRun& run, const Contents& contents, const MovieDetections& movie, int frame, Point point) {
  const auto pixel = pixelAt(run.framing.fromMovie(point), run.framing.size);
  if (frame >= run.frameCount || !movie[frame] || !pixel) return {};
  const auto [x, y] = *pixel;
  // Without it, each correction would segment the frames of all earlier ones again.
  const Key key = keyOf("label at", contents[frame], x, y);
  auto label = findPersistent<u32>(run.tables, key);
  if (!label)
    label =
        keepPersistent(run.tables, key, run.worker.readTable<u32>(run.input(frame).pixel(x, y)).front(), sizeof(u32));
  return *label == 0 ? Visit() : Visit{frame, movie[frame]->indexOf(*label)};
}

/// Marks the cells that a correction of cells has touched.
void markDrawnSpots(const AnalysisRun& run, MovieDetections& movie) {
  for (const Edit& edit : run.edits) {
    if (edit.changesTracks() || edit.removes() || edit.frame >= std::ssize(movie) || !movie[edit.frame]) continue;
    Detections found = *movie[edit.frame];
    const Point first = run.framing.fromMovie(edit.points.front());
    const Point way = run.framing.fromMovie(edit.points.back()) - first;
    for (Detection& cell : found.cells) {
      const double share = clamped((cell.centre - first).dot(way) / greater(way.dot(way), 1e-9), 0.0, 1.0);
      cell.drawn = cell.drawn || (cell.centre - first - way * share).length() < cell.diameter();
    }
    movie[edit.frame] = std::make_shared<const Detections>(std::move(found));
  }
}

std::vector<std::string> noticesOfJumps(const MovieDetections& movie) {
  std::set<int> frames;
  Point offset;
  for (int frame = 0; frame < std::ssize(movie); ++frame)
    if (movie[frame] && movie[frame]->jump != Point() &&
        std::exchange(offset, movie[frame]->offset) != movie[frame]->offset)
      frames.insert(frame);
  if (frames.empty()) return {};
  return {fmt::format("The field jumps before {}. Links, paths and speeds allow for that.", framesText(frames))};
}

/// Returns the corrections that find no cell.
std::vector<Edit> applyTrackEdits(const AnalysisRun& run, const Contents& contents, const MovieDetections& movie,
                                  Links& links) {
  LinkEditor editor(links);
  const auto apply = [&](const Edit& edit) {
    const Visit first = visitAt(run, contents, movie, edit.frame, edit.points.front());
    if (!first) return false;
    if (edit.kind == EditKind::Break) {
      editor.cut(first);
      return true;
    }
    const Visit second = visitAt(run, contents, movie, edit.otherFrame, edit.points.back());
    return second && (edit.kind == EditKind::Join ? editor.join(first, second) : editor.adopt(first, second));
  };
  std::vector<Edit> unapplied;
  for (const Edit& edit : run.edits)
    if (edit.changesTracks() && !apply(edit)) unapplied.push_back(edit);
  return unapplied;
}

Linked detectAndLink(const AnalysisRun& run, const Contents& contents) {
  constexpr double detectingShare = 0.9;
  MovieDetections movie = detectAll(run, contents, detectingShare);
  const MotionModel motion = learnMotion(movie, run.framing.size);
  const Arguments& given = run.arguments;
  const LinkSettings settings{
      .frame = run.framing.size,
      .motion = motion,
      .reach = given.numberOr("reach", motion.reach()),
      .gap = given.integer("gap"),
      .divisions = given.flag("divisions"),
      .minCycle = given.is("min_cycle", "auto") ? std::nullopt : std::optional(given.integer("min_cycle")),
      .fastCells = given.is("reach", "auto"),
      .times = run.source.info().timesOrFrames()};
  markDrawnSpots(run, movie);
  noteFieldJumps(movie, settings.times, settings.frame, motion.diameter);
  joinPieces(movie, settings.gap);
  Links links = linkCells(movie, settings, [&](double share) {
    throwIfStopped(run.worker.stopToken());
    run.report(std::lerp(detectingShare, 1.0, share));
  });
  return {std::move(movie), std::move(links), settings.reach};
}

Findings followCells(const AnalysisRun& run) {
  Contents contents(run.frameCount);
  Key key = keyOf("linked");
  for (const auto& [name, value] : run.arguments.values) key = keyOf(key, textOf(value));
  for (int frame = 0; frame < run.frameCount; ++frame) {
    if (run.has(frame)) contents[frame] = run.contentOf(frame);
    key = keyOf(key, contents[frame]);
  }
  auto linked = findPersistent<Linked>(run.tables, key);
  if (!linked) {
    Linked fresh = detectAndLink(run, contents);
    const std::size_t bytes = fresh.bytes();
    linked = keepPersistent(run.tables, key, std::move(fresh), bytes);
  }

  Links links = linked->links;
  const std::vector<Edit> unapplied = applyTrackEdits(run, contents, linked->movie, links);
  Findings findings = Findings::of("reach", linked->reach);
  findings.values["min_cycle"] = linked->links.shortestCycle;
  findings.notices = noticesOfJumps(linked->movie);
  findings.keep(Tracking{{linked->movie, links, run.framing}, unapplied}, linked->bytes());
  return findings;
}

Frame numberByTrack(const StageRun& run) {
  const auto tracking = run.findings.get<Tracking>();
  if (!tracking) return run.input();
  const Lineage& lineage = tracking->lineage;
  if (!lineage.detections.at(run.frame)) {
    // A missing frame holds a neighbour's cells, which get no track.
    Frame none = run.worker.allocate(run.input().size(), PixelType::U32);
    run.worker.clear(none);
    return none;
  }
  std::vector<op::NewNumber> numbers;
  for (const Detection& cell : lineage.detections[run.frame]->cells)
    numbers.push_back({cell.label, lineage.ids[run.frame][numbers.size()]});
  for (const auto& [piece, whole] : lineage.detections[run.frame]->pieces)
    numbers.push_back({piece, lineage.numberOf(run.frame, whole)});
  std::ranges::sort(numbers, {}, &op::NewNumber::from);
  return run(op::Renumber{run.input(), numbers, static_cast<u32>(lineage.tracks.size())});
}

/// From `last` back to `first`. A daughter's trail runs on into her mother's.
Trail trailOf(const Lineage& lineage, u32 id, int first, int last) {
  Trail trail{id, lineage.track(id).origin, {}};
  for (u32 own = id; own != 0; own = lineage.track(own).parent) {
    const std::vector<Visit>& visits = lineage.track(own).visits;
    for (auto visit = std::ranges::upper_bound(visits, last, {}, &Visit::frame);
         visit != visits.begin() && visit[-1].frame >= first; --visit)
      trail.points.push_back(lineage.framing.toMovie(lineage.cell(visit[-1]).centre));
    if (visits.front().frame <= first) break;
  }
  return trail;
}

Overlay drawTrails(const OverlayRun& run) {
  const auto tracking = run.findings.get<Tracking>();
  Overlay overlay;
  for (const u32 label : run.numbers)
    if (tracking && label <= tracking->lineage.tracks.size())
      overlay.trails.push_back(trailOf(tracking->lineage, label, run.frame - run.trailFrames, run.frame));
  return overlay;
}

}  // namespace

std::vector<StageType> trackingStages() {
  return {
      {.name = "track",
       .title = "Track",
       .family = "Cells",
       .help = "Follows each cell through time, and finds divisions. A cell keeps its number and its colour.",
       .definition =
           "Pieces of a cell that is whole again within `gap` frames get one number. The links are the likeliest under "
           "a model of how this movie's cells move, change and divide; see [tracking](measuring.md#tracking). At a "
           "division the mother's track ends, and each daughter starts one. Tracks are numbered in the order in which "
           "they start. `auto` reach is 1.5 cell diameters or 5 median steps from where a cell is expected, whichever "
           "is more, and 6 diameters for a cell that is steadily that fast. The other parts of each cell are renamed "
           "with it, and a part without a tracked cell gets a number above all tracks.",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters =
           {Parameter::number("reach", "auto", 0, 10000, Unit::Pixels, "The longest step between two frames."),
            Parameter::integer("gap", 2, 0, 20, Unit::Frames, "How long a cell may be absent and keep its track."),
            Parameter::flag("divisions", true, "Cells may divide."),
            Parameter::integer(
                "min_cycle", "auto", 0, 100000, Unit::Frames,
                "The least time from a cell's birth to its division. Auto is 4, or less if the cells grow fast.")},
       .run = numberByTrack,
       .analyses = {{"Tracking", Reading::WholeMovie, {"reach", "gap", "divisions", "min_cycle"}, always, followCells}},
       .role = Role::Tracks,
       .display = {.overlay = drawTrails}}};
}

}  // namespace cellreel::stages
