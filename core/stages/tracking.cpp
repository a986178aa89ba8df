#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/methods/tracking/field_jumps.hpp"
#include "core/methods/tracking/linker.hpp"
#include "core/methods/tracking/overlaps.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Detections detect(Worker& worker, const op::Cells& cells, const std::optional<op::Cells>& earlier) {
  Detections found;
  for (const op::ShapeSums& sums : worker.readTable<op::ShapeSums>(worker.run(op::SumShapes{cells})))
    if (const auto area = static_cast<double>(sums.area); area > 0)
      found.spots.push_back({{static_cast<double>(sums.x) / area, static_cast<double>(sums.y) / area},
                             sums.label,
                             static_cast<u32>(sums.area)});

  constexpr i64 mostSlots = 1 << 24;
  for (int slots = 8; earlier && i64{slots} * cells.count <= mostSlots; slots *= 4) {
    const auto table = worker.readTable<op::OverlapSlot>(worker.run(op::CountOverlaps{*earlier, cells, slots}));
    if (table.front().pixels != 0) continue;
    for (int index = slots; index < std::ssize(table); ++index)
      if (table[index].pixels > 0)
        found.overlaps.push_back(
            {index / slots - 1, static_cast<int>(table[index].earlierRank) - 1, table[index].pixels});
    std::ranges::sort(found.overlaps);
    break;
  }
  return found;
}

MovieDetections detectAll(const AnalysisRun& run, double shareOfTheWork) {
  MovieDetections movie(run.frameCount);
  std::optional<op::Cells> earlier;
  for (int frame = 0, before = -1; frame < run.frameCount; ++frame) {
    run.report(shareOfTheWork * frame / run.frameCount);
    if (!run.has(frame)) continue;
    const Key key = keyOf("spots", run.contentOf(frame), before < 0 ? Key() : run.contentOf(before));
    movie[frame] = run.tables.find<Detections>(key);
    if (movie[frame]) {
      earlier.reset();
    } else {
      if (!earlier && before >= 0) earlier = run.worker.run(op::IndexCells{run.input(before)});
      const op::Cells cells = run.worker.run(op::IndexCells{run.input(frame)});
      movie[frame] = std::make_shared<const Detections>(detect(run.worker, cells, earlier));
      run.tables.keep(key, movie[frame],
                      movie[frame]->spots.size() * sizeof(Spot) + movie[frame]->overlaps.size() * sizeof(Overlap));
      earlier = cells;
    }
    before = frame;
  }
  return movie;
}

Visit visitAt(const AnalysisRun& run, const MovieDetections& movie, int frame, Point point) {
  const auto pixel = pixelAt(point, run.source.size());
  if (frame >= run.frameCount || !movie[frame] || !pixel) return {};
  const auto [x, y] = *pixel;
  // Without it, each correction would segment the frames of all earlier ones again.
  const Key key = keyOf("label at", run.contentOf(frame), x, y);
  auto label = run.tables.find<u32>(key);
  if (!label) {
    label = std::make_shared<const u32>(run.worker.readTable<u32>(run.input(frame).pixel(x, y)).front());
    run.tables.keep(key, label, sizeof(u32));
  }
  return *label == 0 ? Visit() : Visit{frame, movie[frame]->spotOf(*label)};
}

/// Marks the spots that a correction of cells has touched.
void markDrawnSpots(const std::vector<Edit>& edits, MovieDetections& movie) {
  for (const Edit& edit : edits) {
    if (edit.changesTracks() || edit.kind == EditKind::Delete || edit.frame >= std::ssize(movie) || !movie[edit.frame])
      continue;
    Detections cells = *movie[edit.frame];
    const Point first = edit.points.front();
    const Point way = edit.points.back() - first;
    for (Spot& spot : cells.spots) {
      const double share = clamped((spot.centre - first).dot(way) / greater(way.dot(way), 1e-9), 0.0, 1.0);
      spot.drawn = spot.drawn || (spot.centre - first - way * share).length() < spot.diameter();
    }
    movie[edit.frame] = std::make_shared<const Detections>(std::move(cells));
  }
}

std::vector<std::string> noticesOfJumps(const MovieDetections& movie) {
  std::set<int> frames;
  for (int frame = 0; frame < std::ssize(movie); ++frame)
    if (movie[frame] && movie[frame]->jump != Point()) frames.insert(frame);
  if (frames.empty()) return {};
  return {fmt::format("The field jumps before {}. Links, paths and speeds allow for that.", framesText(frames))};
}

bool applyTrackEdit(const AnalysisRun& run, const MovieDetections& movie, const Edit& edit, Links& links) {
  const Visit first = visitAt(run, movie, edit.frame, edit.points.front());
  if (!first) return false;
  if (edit.kind == EditKind::Break) {
    links.cut(first);
    return true;
  }
  const Visit second = visitAt(run, movie, edit.otherFrame, edit.points.back());
  return second && (edit.kind == EditKind::Join ? links.join(first, second) : links.adopt(first, second));
}

Findings followCells(const AnalysisRun& run) {
  constexpr double detectingShare = 0.9;
  MovieDetections movie = detectAll(run, detectingShare);
  const MotionModel motion = learnMotion(movie, run.source.size());
  const Arguments& given = run.arguments;
  const LinkSettings settings{.frame = run.source.size(),
                              .motion = motion,
                              .reach = given.numberOr("reach", motion.reach()),
                              .gap = given.integer("gap"),
                              .divisions = given.flag("divisions"),
                              .minCycle = given.integer("min_cycle"),
                              .fastCells = given.is("reach", "auto")};
  markDrawnSpots(run.edits, movie);
  noteFieldJumps(movie, settings.frame, motion.diameter);
  joinPieces(movie, settings.gap);
  Links links = linkCells(movie, settings, [&](double share) {
    throwIfStopped(run.worker.stopToken());
    run.report(std::lerp(detectingShare, 1.0, share));
  });

  std::vector<Edit> unapplied;
  for (const Edit& edit : run.edits)
    if (edit.changesTracks() && !applyTrackEdit(run, movie, edit, links)) unapplied.push_back(edit);

  std::size_t spots = 0;
  for (const auto& frame : links.byFrame) spots += frame.size();
  Findings findings;
  findings.values["reach"] = settings.reach;
  findings.notices = noticesOfJumps(movie);
  findings.keep(Tracking{{std::move(movie), links}, unapplied}, spots * (sizeof(Spot) + sizeof(Visit) + sizeof(u32)));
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
  for (const Spot& spot : lineage.detections[run.frame]->spots)
    numbers.push_back({spot.label, lineage.ids[run.frame][numbers.size()]});
  for (const auto& [piece, whole] : lineage.detections[run.frame]->pieces)
    numbers.push_back({piece, lineage.numberOf(run.frame, whole)});
  std::ranges::sort(numbers, {}, &op::NewNumber::from);
  return run(op::Renumber{run.input(), numbers, static_cast<u32>(lineage.tracks.size())});
}

/// From `last` back to `first`. A daughter's trail runs on into her mother's.
Trail trailOf(const Lineage& lineage, u32 id, int first, int last) {
  Trail trail{id, {}};
  for (u32 own = id; own != 0; own = lineage.track(own).parent) {
    const std::vector<Visit>& visits = lineage.track(own).visits;
    for (auto visit = std::ranges::upper_bound(visits, last, {}, &Visit::frame);
         visit != visits.begin() && visit[-1].frame >= first; --visit)
      trail.points.push_back(lineage.spot(visit[-1]).centre);
    if (visits.front().frame <= first) break;
  }
  return trail;
}

Overlay drawTrails(const OverlayRun& run) {
  const auto tracking = run.findings.get<Tracking>();
  Overlay overlay;
  if (!tracking || run.trailFrames == 0) return overlay;
  for (const op::ShapeSums& cell : shapesOf(run.worker, run.worker.run(op::IndexCells{run.labels})))
    if (cell.label != 0 && cell.label <= tracking->lineage.tracks.size())
      overlay.trails.push_back(trailOf(tracking->lineage, cell.label, run.frame - run.trailFrames, run.frame));
  return overlay;
}

}  // namespace

std::vector<StageType> trackingStages() {
  return {
      {.name = "track",
       .title = "Track",
       .family = "Cells",
       .help = "Follows each cell through time, and finds divisions. A cell keeps its number and its colour.",
       .definition = "Pieces of a cell that is whole again within `gap` frames get one number. Each frame's cells are "
                     "then assigned to the tracks so far at the least total cost, from the distance to the predicted "
                     "place, the overlap and the change of area. A division is kept where it lowers that cost, the "
                     "daughters are alike and last for three frames, and they are not two cells that had merged. The "
                     "mother's track then ends, and each daughter starts one. Tracks are numbered in the order in "
                     "which they start. `auto` reach is 1.5 cell diameters or 5 median steps, whichever is more, and 6 "
                     "diameters for a cell that is steadily that fast. The other parts of each cell are renamed with "
                     "it, and a part without a tracked cell gets a number above all tracks.",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters = {Parameter::number("reach", "auto", 0, 10000, Unit::Pixels,
                                        "The longest step between two frames."),
                      Parameter::integer("gap", 2, 0, 20, Unit::Frames,
                                         "How long a cell may be absent and keep its track."),
                      Parameter::flag("divisions", true, "Cells may divide."),
                      Parameter::integer("min_cycle", 4, 0, 100000, Unit::Frames,
                                         "The least time from a cell's birth to its division.")},
       .run = numberByTrack,
       .analyses = {{"Tracking", Reading::WholeMovie, {"reach", "gap", "divisions", "min_cycle"}, always, followCells}},
       .role = Role::Tracks,
       .overlay = drawTrails}};
}

}  // namespace cellreel::stages
