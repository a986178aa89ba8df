#include "core/jobs/teach/recipe_teaching.hpp"

#include "core/base/disk.hpp"
#include "core/base/statistics.hpp"
#include "core/engine/corrections.hpp"
#include "core/methods/learning/carrying.hpp"
#include "core/methods/learning/outliner.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/stages/find_cells.hpp"

namespace cellreel {
namespace {

/// The recipe up to its corrected stage, and what the network sees of each frame there.
class TaughtView {
 public:
  TaughtView(Lane& lane, const Source& source, const Recipe& recipe, const Progress& progress)
      : lane_(lane),
        plan_(bindRecipe(lane, source, recipe.upTo(correctedStage(recipe) + 1), Passes::Finish, progress)),
        stage_(plan_.stages().at(teachableStage(recipe))) {}

  const Plan& plan() const { return plan_; }
  const BoundStage& stage() const { return *stage_; }

  std::vector<Point> inTheMovie(std::vector<Point> points) const {
    for (Point& point : points) point = plan_.framing().toMovie(point);
    return points;
  }

  CellPicture pictureAt(int frame) const {
    const auto frameOf = [&](int node) { return lane_.frameOf(plan_, node, frame); };
    Frame second;
    if (stage_->channels.contains("second")) second = frameOf(plan_.channel(stage_->channels.at("second")).mended);
    if (stage_->wiring.named.contains("second")) second = frameOf(plan_.finalOf(stage_->wiring.named.at("second")));
    return stages::pictureOf(frameOf(plan_.finalOf(stage_->wiring.input)), second, stage_->findings);
  }

  CellPicture pictureOnHostAt(int frame) const {
    CellPicture picture = pictureAt(frame);
    picture.cells = keptOnHost(lane_.worker(), picture.cells);
    if (picture.nuclei) picture.nuclei = keptOnHost(lane_.worker(), picture.nuclei);
    return picture;
  }

  bool has(int frame) const {
    return frame >= 0 && frame < plan_.source().frameCount() && plan_.has(plan_.output(), frame);
  }

 private:
  Lane& lane_;
  Plan plan_;
  std::shared_ptr<const BoundStage> stage_;
};

bool isLoop(const std::vector<Point>& stroke) {
  double length = 0;
  for (std::size_t index = 1; index < stroke.size(); ++index) length += (stroke[index] - stroke[index - 1]).length();
  constexpr double shortestLoop = 12;
  return length > shortestLoop && (stroke.back() - stroke.front()).length() < length / 4;
}

/// The cells that the user has outlined so far say more about the size than an estimate that may have failed.
double diameterOfOutlines(const Markup& markup) {
  std::vector<double> diameters;
  for (const Edit& edit : markup.edits)
    if (edit.kind == EditKind::Outline) diameters.push_back(diameterOfDisk(areaOf(edit.points)));
  return median(diameters);
}

}  // namespace

int teachableStage(const Recipe& recipe) {
  int stage = correctedStage(recipe);
  while (stage >= 0 && !(recipe.stages[stage].enabled && recipe.stages[stage].type->name == stages::findCellsType))
    stage = wiringOf(recipe, stage).input;
  return stage;
}

Corrections correctionsOf(Lane& lane, const Source& source, const Recipe& recipe, const Progress& progress) {
  if (teachableStage(recipe) < 0)
    throw InputError(
        "Only the stage find_cells can be taught, and the corrected cells do not come from one. Choose the recipe "
        "cells.");
  const TaughtView view(lane, source, recipe, progress);
  Corrections corrections{*view.stage().findings.get<Model>(), {}, {}};
  std::map<int, std::vector<Edit>> byFrame;
  for (const Edit& edit : recipe.markup.edits) {
    const bool teaches = !edit.changesTracks() && view.has(edit.frame);
    (teaches ? byFrame[edit.frame] : corrections.restated).push_back(edit);
  }
  const auto pixels = static_cast<double>(byFrame.size() * view.plan().framing().size.pixels());
  requireTeachable(pixels);
  const bool carries = 3 * pixels <= mostTaughtPixels;

  Worker& worker = lane.worker();
  for (const auto& [frame, edits] : byFrame) {
    const Frame found = worker.download(lane.frameOf(view.plan(), *uncorrectedNodeOf(view.plan()), frame));
    std::vector<Edit> inTheFrame = edits;
    for (Edit& edit : inTheFrame) edit = framed(edit, view.plan().framing());
    const DrawnCells drawn = drawnCellsOf(found, inTheFrame);
    Example example{view.pictureOnHostAt(frame), drawn.labels, true, drawn.deleted};
    for (const int beside : {frame - 1, frame + 1}) {
      // In a corrected frame, what the user says holds.
      if (!carries || byFrame.contains(beside) || !view.has(beside)) continue;
      if (auto carried = carriedTo(view.pictureOnHostAt(beside), example)) example.carried.push_back(*carried);
    }
    corrections.examples.push_back(std::move(example));

    std::ranges::copy_if(edits, std::back_inserter(corrections.restated), &Edit::removes);
    std::set<u32> labels;
    for (const u32 label : drawn.labels.values<u32>())
      if (label != 0) labels.insert(label);
    for (const u32 label : labels)
      corrections.restated.push_back({EditKind::Outline, frame, view.inTheMovie(cornersOf(drawn.labels, label))});
  }
  return corrections;
}

std::map<int, Corrections> correctionsOfOtherPositions(Lane& lane, const Project& project, const Progress& progress) {
  std::map<int, Corrections> byPosition;
  Project other = project;
  for (const auto& [position, markup] : project.otherPositions) {
    if (std::ranges::all_of(markup.edits, &Edit::changesTracks)) continue;
    other.movie.options.position = position;
    other.recipe.markup = markup;
    const Source source(openMovie(other.movie.location, other.movie.options), other.recipe.selection);
    byPosition.emplace(position, correctionsOf(lane, source, other.recipe, progress));
  }
  return byPosition;
}

Edit outlineAt(Lane& lane, const Source& source, const Recipe& recipe, int frame, const std::vector<Point>& stroke) {
  if (isLoop(stroke)) return {EditKind::Outline, frame, stroke};
  if (teachableStage(recipe) < 0)
    throw InputError(
        "Only a recipe with the stage find_cells can outline a cell from a click. Draw a loop around the cell.");
  const TaughtView view(lane, source, recipe, {});
  const double drawn = diameterOfOutlines(recipe.markup) / view.plan().framing().step;
  const Edit seen = framed({EditKind::Outline, frame, stroke}, view.plan().framing());
  const Frame weights = lane.worker().uploadOnce(view.stage().findings.get<Model>()->weights);
  constexpr double narrowest = 4;
  return {EditKind::Outline, frame,
          view.inTheMovie(outlineCellAt(lane.worker(), weights, view.pictureAt(frame), seen.points,
                                        drawn > narrowest ? drawn : view.stage().arguments.number("diameter")))};
}

}  // namespace cellreel
