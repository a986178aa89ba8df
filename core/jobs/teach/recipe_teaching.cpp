#include "core/jobs/teach/recipe_teaching.hpp"

#include "core/base/disk.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/slices.hpp"
#include "core/engine/corrections.hpp"
#include "core/methods/learning/carrying.hpp"
#include "core/methods/learning/outliner.hpp"
#include "core/methods/learning/volume_finder.hpp"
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

  CellPicture pictureAt(int frame, const Section& section) const {
    const CellPicture whole = pictureAt(frame);
    return {sectionOf(lane_.worker(), whole.cells, section), sectionOf(lane_.worker(), whole.nuclei, section),
            whole.leastSpan};
  }

  CellPicture pictureOnHostAt(int frame, const Section& section = {}) const {
    CellPicture picture = pictureAt(frame, section);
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
    if (edit.kind == EditKind::Outline && !edit.across) diameters.push_back(diameterOfDisk(areaOf(edit.points)));
  return median(diameters);
}

/// One for each section that was drawn on. What a cell looks like elsewhere, the user has not seen.
std::vector<Example> examplesOfSections(Worker& worker, const TaughtView& view, int frame, const Frame& found,
                                        const std::vector<Edit>& edits) {
  std::map<std::pair<Axis, int>, std::vector<Edit>> bySection;
  for (const Edit& edit : edits) {
    const Section section =
        Section::through(edit.points[edit.points.size() / 2], edit.across.value_or(Axis::Z), found.size());
    bySection[{section.across, section.index}].push_back(edit);
  }
  std::vector<Example> examples;
  for (const auto& [place, own] : bySection) {
    const Section section{found.size(), place.first, place.second};
    const DrawnCells drawn = drawnCellsOf(found, own);
    const auto cut = [&](const Frame& volume) {
      return keptOnHost(worker, sectionOf(worker, worker.upload(volume), section));
    };
    examples.push_back({view.pictureOnHostAt(frame, section), cut(drawn.labels), true, cut(drawn.deleted)});
  }
  return examples;
}

Example exampleWithNeighbours(const TaughtView& view, int frame, const DrawnCells& drawn,
                              const std::function<bool(int)>& takes) {
  Example example{view.pictureOnHostAt(frame), drawn.labels, true, drawn.deleted};
  for (const int beside : {frame - 1, frame + 1})
    if (takes(beside) && view.has(beside))
      if (auto carried = carriedTo(view.pictureOnHostAt(beside), example)) example.carried.push_back(*carried);
  return example;
}

/// The corners, slice by slice, of the cell that the network sees at a place when it is asked generously; or none.
std::vector<Point> solidCellAt(Worker& worker, const Model& model, const CellPicture& volume, Point place,
                               double diameter) {
  constexpr double generous = 0.75;
  const VolumePart part(worker, volume, place, 5 * diameter);
  const Frame labels =
      worker.download(findCells(worker, worker.uploadOnce(model.weights), part.picture,
                                {.diameter = diameter, .sensitivity = generous, .seesDepth = model.seesDepth})
                          .labels);
  const auto pixel = pixelAt(place - part.corner, labels.size());
  const u32 label = pixel ? labels.view<u32>()(pixel->first, pixel->second) : 0;
  std::vector<Point> corners = label == 0 ? std::vector<Point>() : cornersOf(labels, label);
  for (Point& corner : corners) corner = corner + part.corner;
  return corners;
}

/// In a volume, its cell is as thick as the outline is wide.
Edit outlineOf(int frame, const std::vector<Point>& corners, Size movie, Axis across) {
  if (!movie.isVolume()) return {EditKind::Outline, frame, corners};
  std::vector<Point> flat = corners;
  for (Point& corner : flat) corner = Section{movie, across}.flatten(Framing{movie}.fromMovie(corner));
  return {EditKind::Outline, frame, corners, 0, greater(1.0, diameterOfDisk(areaOf(flat)) / 2), across};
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
  const auto pixels = static_cast<double>(byFrame.size() * view.plan().framing().size.slice().pixels());
  requireTeachable(pixels);
  const bool carries = 3 * pixels <= mostTaughtPixels;

  Worker& worker = lane.worker();
  for (const auto& [frame, edits] : byFrame) {
    const Frame found = worker.download(lane.frameOf(view.plan(), *uncorrectedNodeOf(view.plan()), frame));
    std::vector<Edit> inTheFrame = edits;
    for (Edit& edit : inTheFrame) edit = framed(edit, view.plan().framing());
    const DrawnCells drawn = drawnCellsOf(found, inTheFrame);
    // In a corrected frame, what the user says holds.
    const auto takesCarried = [&](int beside) { return carries && !byFrame.contains(beside); };
    if (found.isVolume())
      std::ranges::move(examplesOfSections(worker, view, frame, found, inTheFrame),
                        std::back_inserter(corrections.examples));
    else
      corrections.examples.push_back(exampleWithNeighbours(view, frame, drawn, takesCarried));
    std::ranges::copy_if(edits, std::back_inserter(corrections.restated), &Edit::removes);
    std::set<u32> labels;
    for (const u32 label : drawn.labels.values<u32>())
      if (label != 0) labels.insert(label);
    for (const u32 label : labels)
      corrections.restated.push_back({EditKind::Outline, frame, view.inTheMovie(cornersOf(drawn.labels, label)), 0, 0,
                                      found.isVolume() ? std::optional(Axis::Z) : std::nullopt});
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

Edit outlineAt(Lane& lane, const Source& source, const Recipe& recipe, int frame, const std::vector<Point>& stroke,
               Axis across) {
  if (isLoop(stroke)) return outlineOf(frame, stroke, source.size(), across);
  if (teachableStage(recipe) < 0)
    throw InputError(
        "Only a recipe with the stage find_cells can outline a cell from a click. Draw a loop around the cell.");
  const TaughtView view(lane, source, recipe, {});
  Worker& worker = lane.worker();
  const Framing framing = view.plan().framing();
  const Model& model = *view.stage().findings.get<Model>();
  constexpr double narrowest = 4;
  const double drawn = diameterOfOutlines(recipe.markup) / framing.step;
  const double diameter = drawn > narrowest ? drawn : view.stage().arguments.number("diameter");
  std::vector<Point> points = framed({EditKind::Outline, frame, stroke}, framing).points;
  if (source.isVolume())
    if (const auto corners = solidCellAt(worker, model, view.pictureAt(frame), points[points.size() / 2], diameter);
        !corners.empty())
      return {EditKind::Outline, frame, view.inTheMovie(corners), 0, 0, Axis::Z};
  const Section section = Section::through(points.front(), across, framing.size);
  for (Point& point : points) point = {section.flatten(point).x, section.flatten(point).y};
  points = outlineCellAt(worker, worker.uploadOnce(model.weights), view.pictureAt(frame, section), points, diameter);
  for (Point& point : points) point = section.placeOf(point);
  return outlineOf(frame, view.inTheMovie(points), source.size(), across);
}

}  // namespace cellreel
