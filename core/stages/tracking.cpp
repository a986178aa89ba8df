#include "core/base/persistent.hpp"
#include "core/base/text.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/methods/tracking/fates.hpp"
#include "core/methods/tracking/given_links.hpp"
#include "core/methods/tracking/hindsight.hpp"
#include "core/methods/tracking/linking.hpp"
#include "core/methods/tracking/touchups.hpp"
#include "core/stages/detecting.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

constexpr double detectingShare = 0.9;

Visit visitAt(const AnalysisRun& run, const Contents& contents, const MovieDetections& movie, int frame, Point point) {
  const auto pixel = pixelAt(run.framing.fromMovie(point), run.framing.size);
  if (frame >= run.frameCount || !movie[frame] || !pixel) return {};
  const auto [x, y] = *pixel;
  // The middle of a bent cell may lie outside it, and one that was filled in has no pixels yet.
  for (int index = 0; const Detection& cell : movie[frame]->cells) {
    const double distance = (cell.centre - run.framing.fromMovie(point)).length();
    if (distance < (cell.filledIn ? cell.diameter() / 2 : 0.01)) return {frame, index};
    ++index;
  }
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
  for (const Edit& edit : run.tracking.edits) {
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
    if (edit.kind == EditKind::Break) editor.cut(first);
    if (edit.kind == EditKind::Death || edit.kind == EditKind::Alive)
      editor.declare(first, edit.kind == EditKind::Death);
    if (!edit.namesTwoFrames()) return true;
    const Visit second = visitAt(run, contents, movie, edit.otherFrame, edit.points.back());
    return second && (edit.kind == EditKind::Join ? editor.join(first, second) : editor.adopt(first, second));
  };
  std::vector<Edit> unapplied;
  for (const Edit& edit : run.tracking.edits)
    if (edit.changesTracks() && !apply(edit)) unapplied.push_back(edit);
  return unapplied;
}

Linked detectAndLink(const AnalysisRun& run, const Contents& contents) {
  MovieDetections movie = detectAll(run, contents, detectingShare);
  const Arguments& given = run.arguments;
  LinkSettings settings = linkSettingsFor(movie, run.framing.size, run.source.info().timesOrFrames());
  settings.reach = given.numberOr("reach", settings.reach);
  settings.gap = given.integer("gap");
  settings.divisions = given.flag("divisions");
  if (!given.is("min_cycle", "auto")) settings.minCycle = given.integer("min_cycle");
  settings.fastCells = given.is("reach", "auto");
  Hindsight hindsight{given.flag("settle"), given.flag("settle") && run.tracking.mayFillIn};
  for (const Edit& edit : run.tracking.edits)
    if (edit.removes()) hindsight.spared.emplace(edit.frame, run.framing.fromMovie(edit.points.front()));
  markDrawnSpots(run, movie);
  return linkMovie(std::move(movie), settings, hindsight, [&](double share) {
    throwIfStopped(run.worker.stopToken());
    run.report(std::lerp(detectingShare, 1.0, share));
  });
}

Linked linkedAnew(const AnalysisRun& run, const Contents& contents, Findings& findings) {
  Key key = keyOf("linked", run.tracking.mayFillIn);
  for (const auto& [name, value] : run.arguments.values) key = keyOf(key, textOf(value));
  for (const Key content : contents) key = keyOf(key, content);
  auto linked = findPersistent<Linked>(run.tables, key);
  if (!linked) {
    Linked fresh = detectAndLink(run, contents);
    const std::size_t bytes = fresh.bytes();
    linked = keepPersistent(run.tables, key, std::move(fresh), bytes);
  }
  findings.values = {{"reach", linked->reach}, {"min_cycle", linked->links.shortestCycle}};
  findings.notices = noticesOfJumps(linked->movie);
  for (const Visit fleck : linked->links.flecks)
    ++findings.series.try_emplace("flecks", run.frameCount).first->second[fleck.frame];
  return *linked;
}

Linked linkedAsGiven(const AnalysisRun& run, const Contents& contents, Findings& findings,
                     std::vector<NumberClaim>& claims) {
  const Path path = pathFor(run.arguments.text("from"), run.source.info());
  const TrackGraph graph = readTrackGraph(path, run.source.info());
  MovieDetections movie = detectAll(run, contents, 1);
  GivenLinks given(graph, movie, run.framing);
  if (2 * given.nodesWithoutCell > graph.nodes.size())
    throw InputError(fmt::format(
        "The tracks {} do not fit the cells: {} of their {} points lie in none. They may be another movie's.",
        inQuotes(path), given.nodesWithoutCell, graph.nodes.size()));
  if (given.nodesWithoutCell > 0)
    findings.notices.push_back(
        fmt::format("{} of the tracks' {} points lie in no cell of their own, and are passed over.",
                    given.nodesWithoutCell, graph.nodes.size()));
  claims = std::move(given.claims);
  return {std::move(movie), std::move(given.links)};
}

Findings followCells(const AnalysisRun& run) {
  Contents contents(run.frameCount);
  for (int frame = 0; frame < run.frameCount; ++frame)
    if (run.has(frame)) contents[frame] = run.contentOf(frame);
  Findings findings;
  std::vector<NumberClaim> claims;
  Linked linked = run.arguments.is("from", "none") ? linkedAnew(run, contents, findings)
                                                   : linkedAsGiven(run, contents, findings, claims);
  const std::vector<Edit> unapplied = applyTrackEdits(run, contents, linked.movie, linked.links);
  if (run.arguments.flag("drift")) noteDrift(linked.movie, linked.links);
  Lineage lineage(linked.movie, linked.links, run.framing);
  lineage.ofSpots = static_cast<bool>(run.tracking.locate);
  if (const auto& before = run.tracking.uncorrected)
    giveNumbers(lineage, claimsOf(*before, lineage), static_cast<u32>(before->tracks.size()), run.tracking.edits);
  else if (!claims.empty())
    giveNumbers(lineage, claims, std::ranges::max(claims, {}, &NumberClaim::second).second, {});
  judgeFates(lineage, linked.links.isDead);
  findings.keep(Tracking{std::move(lineage), unapplied}, linked.bytes());
  return findings;
}

Frame numberByTrack(const StageRun& run) {
  const auto tracking = run.findings.get<Tracking>();
  if (!tracking) return run.input();
  if (tracking->lineage.detections.at(run.frame))
    return Touchups::numbering(tracking->lineage, run.frame).appliedTo(run.worker, run.input());
  // A missing frame holds a neighbour's cells, which get no track.
  Frame none = run.worker.allocate(run.input().size(), PixelType::U32);
  run.worker.clear(none);
  return none;
}

/// From `last` back to `first`. A daughter's trail runs on into her mother's.
Trail trailOf(const Lineage& lineage, u32 id, int first, int last) {
  Trail trail{id, lineage.track(id).origin, {}};
  for (u32 own = id; own != 0; own = lineage.track(own).parent) {
    const std::vector<Visit>& visits = lineage.track(own).visits;
    for (auto visit = std::ranges::upper_bound(visits, last, {}, &Visit::frame);
         visit != visits.begin() && visit[-1].frame >= first; --visit)
      trail.points.push_back(lineage.placeOf(visit[-1]));
    if (visits.front().frame <= first) break;
  }
  return trail;
}

Overlay drawTrails(const OverlayRun& run) {
  const auto tracking = run.findings.get<Tracking>();
  Overlay overlay;
  for (const u32 label : run.numbers)
    if (tracking && tracking->lineage.has(label))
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
           "a model of how this movie's cells move, change and divide; see [tracking](tracking.md). At a "
           "division the mother's track ends, and each daughter starts one. Tracks are numbered in the order in which "
           "they start, and corrections leave the others' numbers as they are. `auto` reach is 1.5 cell diameters or 5 "
           "median steps from where a cell is expected, whichever "
           "is more, and 6 diameters for a cell that is steadily that fast. The other parts of each cell are renamed "
           "with it, and a part without a tracked cell gets a number above all tracks.",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters =
           {Parameter::number("reach", "auto", 0, 10000, Unit::Pixels, "The longest step between two frames.")
                .called("longest step"),
            Parameter::integer("gap", usualGap, 0, 20, Unit::Frames,
                               "How long a cell may be absent and keep its track.")
                .called("frames a cell may be missed"),
            Parameter::flag("divisions", true, "Cells may divide.").called("cells divide"),
            Parameter::integer(
                "min_cycle", "auto", 0, 100000, Unit::Frames,
                "The least time from a cell's birth to its division. Auto is 4, or less if the cells grow fast.")
                .called("shortest cell cycle"),
            Parameter::flag("settle", true,
                            "Drop flecks that come and go, and fill in a cell that is there before and after.")
                .called("drop flecks, fill in cells"),
            Parameter::flag("drift", false, "Take the motion that all objects share out of paths and speeds.")
                .called("take out shared drift")
                .rarely(),
            Parameter::file("from", "none",
                            "Tracks made elsewhere, in place of linking: GEFF, TrackMate's XML, or a Cell Tracking "
                            "Challenge folder.")
                .called("tracks from a file")
                .rarely()
                .orWords({"none"})},
       .run = numberByTrack,
       .analyses = {{"Tracking",
                     Reading::WholeMovie,
                     {"reach", "gap", "divisions", "min_cycle", "settle", "drift", "from"},
                     always,
                     followCells}},
       .role = Role::Tracks,
       .display = {.overlay = drawTrails},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
