#include "core/jobs/session/session.hpp"

#include "core/engine/plan_facts.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel {
namespace {

auto partsOfARecipeFile(auto& recipe) {
  return std::tie(recipe.stages, recipe.measure, recipe.intensities, recipe.allPixels);
}

bool anyModelIn(const Recipe& recipe, bool onlyTaught) {
  for (const Stage& stage : recipe.stages)
    for (const Parameter& parameter : stage.type->parameters)
      if (parameter.travels && (!onlyTaught || parameter.namesOne(ParameterType::File, stage.arguments))) return true;
  return false;
}

bool canTakeAModel(const Recipe& recipe) {
  return anyModelIn(recipe, false);
}

bool hasTaughtModel(const Recipe& recipe) {
  return anyModelIn(recipe, true);
}

}  // namespace

void Session::openMovie(const MovieChoice& movie) {
  const bool sameFile = movie.location == movie_.location;
  const bool keepsView = sameFile && movie.options.sequence == movie_.options.sequence;
  open({.movie = movie, .view = keepsView ? std::optional(view_) : std::nullopt, .keepsMarkup = !source_ || sameFile});
}

void Session::openPosition(int position) {
  MovieChoice movie = wantedMovie();
  movie.options.position = position;
  openMovie(movie);
}

void Session::setFollowing(bool following) {
  if (std::exchange(following_, following) == following) return;
  if (following) setFrame(frameCount() - 1);
  tell(Change::Following);
  if (!following) openMovie(movie_);
}

void Session::grow(const Source& longer) {
  if (!longer.info().hasPlanesLike(source_->info())) {
    adopt(movie_, longer, view_, false);
    return;
  }
  if (view_.frame == frameCount() - 1) view_.frame = longer.frameCount() - 1;
  source_ = longer;
  fitViewToMovie();
  tell(Change::Growth);
  tell(Change::Frame);
}

void Session::openProject(const Project& project, const Path& path) {
  taught_ = {};
  history_.edit(project.recipe);
  saved_ = project;
  std::tie(otherPositions_, figures_, experiment_) =
      std::tie(project.otherPositions, project.figures, project.experiment);
  projectStamp_ = stampOf(path);
  projectPath_ = project.movie.location.empty() ? path : Path();
  tell(Change::Recipe);
  if (!project.movie.location.empty()) open({.movie = project.movie, .view = project.view, .project = path});
}

void Session::changeFigures(const std::function<void(ReportOptions&)>& change) {
  const ReportOptions before = figures_;
  change(figures_);
  if (figures_ == before) return;
  tell(Change::Figures);
  tell(Change::Status);
}

void Session::setExperiment(const std::vector<std::string>& locations) {
  const std::vector<ExperimentMovie> before = std::exchange(experiment_, {});
  const auto locationOf = [](const ExperimentMovie& member) { return member.movie.location; };
  for (const std::string& location : locations.empty() || std::ranges::count(locations, movie_.location) > 0
                                         ? locations
                                         : Words{movie_.location} + locations) {
    const auto known = std::ranges::find(before, location, locationOf);
    MovieChoice fresh{location,
                      {.slicesAs = movie_.options.slicesAs,
                       .stackChannels = movie_.options.stackChannels,
                       .stackSlices = movie_.options.stackSlices,
                       .pattern = movie_.options.pattern}};
    if (std::ranges::count(experiment_, location, locationOf) == 0)
      experiment_.push_back(known != before.end() ? *known : ExperimentMovie{fresh});
  }
  tell(Change::Figures);
  tell(Change::Status);
}

std::optional<MovieChoice> Session::openInExperiment(const MovieChoice& movie, int frame) {
  const auto found =
      std::ranges::find(experiment_, resolvedLocation(movie.location),
                        [](const ExperimentMovie& member) { return resolvedLocation(member.movie.location); });
  if (found == experiment_.end()) return {};
  ViewSettings view = view_;
  view.frame = frame;
  if (found->movie.location == movie_.location) {
    MovieChoice same = movie_;
    same.options.position = movie.options.position;
    open({.movie = same, .view = view});
    return same;
  }
  ExperimentMovie member = *found;
  member.movie.options.position = movie.options.position;
  // What was typed for this movie stood in for the other's too.
  member.movie.options.calibration = member.movie.options.calibration.orElse(movie.options.calibration);
  view.range.reset();
  open({.movie = member.movie, .view = view, .member = member});
  return member.movie;
}

bool Session::dropMarkup() {
  if (recipe().markup.empty() && otherPositions_.empty()) return false;
  // Saving must not take them out of their project either.
  projectPath_.clear();
  saved_.otherPositions = otherPositions_ = {};
  if (recipe().markup.empty()) return false;
  saved_.recipe.markup = {};
  edit([](Recipe& changed) { changed.markup = {}; });
  return true;
}

void Session::takeMarkupOf(int position) {
  const auto exchange = [&](std::map<int, Markup>& byPosition, const Markup& left) {
    if (!left.empty()) byPosition[source_->info().position] = left;
    const auto found = byPosition.extract(position);
    return found ? found.mapped() : Markup();
  };
  saved_.recipe.markup = exchange(saved_.otherPositions, saved_.recipe.markup);
  history_.replaceMarkup(exchange(otherPositions_, recipe().markup));
}

void Session::takeMember(const ExperimentMovie& member) {
  const bool wasModified = modified();
  const Project other = project().at(member);
  history_.replaceMarkup(other.recipe.markup);
  std::tie(otherPositions_, experiment_) = std::tie(other.otherPositions, other.experiment);
  if (!wasModified) saved_ = other;
}

void Session::open(const Opening& opening) {
  opening_ = opening;
  tell(Change::Status);
  startOpening(opening.movie);
}

void Session::endOpening(const std::optional<Source>& source) {
  const Opening opening = std::exchange(opening_, {}).value();
  // A project whose movie does not open leaves its markup on another.
  const bool strayMarkup = source ? !opening.keepsMarkup : opening.project && source_ && movie_ != opening.movie;
  const bool dropped = strayMarkup && dropMarkup();
  if (source) {
    if (opening.member) takeMember(*opening.member);
    const bool moves = !opening.member && opening.keepsMarkup && !opening.project && source_ &&
                       source->info().position != source_->info().position;
    if (moves) takeMarkupOf(source->info().position);
    if (opening.project) projectPath_ = *opening.project;
    adopt(opening.movie, *source, opening.view, moves || opening.member);
  }
  if (dropped) notice("The regions and corrections belong to another movie. Undo brings them back.");
  tell(Change::Status);
}

void Session::adopt(const MovieChoice& movie, const Source& source, const std::optional<ViewSettings>& view,
                    bool otherMarkup) {
  if (!view) {
    // Saving must not put another movie into the last one's project.
    if (source_) projectPath_.clear();
    saved_.movie.options = movie.options;
    saved_.figures = figures_ = {};
    saved_.experiment = experiment_ = {};
  }
  view_ = view.value_or(ViewSettings{.range = {},
                                     .selectedStage = view_.selectedStage,
                                     .pinResult = view_.pinResult,
                                     .composite = source.info().channels > 1,
                                     .layers = {},
                                     .overlay = view_.overlay,
                                     .opacity = view_.opacity,
                                     .split = {},
                                     .camera = {}});
  const bool stopsFollowing = movie.location != movie_.location && std::exchange(following_, false);
  movie_ = movie;
  source_ = source;
  fitViewToMovie();
  if (stopsFollowing) tell(Change::Following);
  tell(Change::Movie);
  tell(Change::Figures);
  if (otherMarkup) tell(Change::Recipe);
  for (const std::string& message : noticesOf(this->source(), recipe())) notice(message);
  noticeMissingSelection();
}

void Session::fitViewToMovie() {
  const int last = greater(0, frameCount() - 1);
  view_.frame = clamped(view_.frame, 0, last);
  const int first = clamped(range().first, 0, last);
  view_.range = FrameRange{first, clamped(range().last, first, last)};
  if (view_.range == FrameRange{0, last}) view_.range.reset();
  view_.tailFrames = clamped(view_.tailFrames, 0, 999);
  view_.opacity = clamped(view_.opacity, 0.0, 1.0);
  if (view_.fit && (view_.fit->first < 0 || view_.fit->first > last)) view_.fit.reset();
  if (view_.split) view_.split = clamped(*view_.split, 0.01, 0.99);
  if (view_.camera) view_.camera->zoom = clamped(view_.camera->zoom, 1.0 / 128, 128.0);
  view_.volume.zoom = clamped(view_.volume.zoom, 0.25, 32.0);
  view_.volume.clipped = clamped(view_.volume.clipped, 0.0, 1.0);
  for (auto& [name, style] : view_.layers) {
    style.gamma = clamped(style.gamma, 0.1, 10.0);
    if (style.opacity) style.opacity = clamped(*style.opacity, 0.0, 1.0);
  }
}

Selection Session::fitted(Selection selection) const {
  if (!source_) return selection;
  const MovieInfo& info = source_->info();
  if (selection.channel >= info.channels || (selection.channel == Selection::luminance && !info.colour))
    selection.channel.reset();
  if (selection.z >= info.slices) selection.z.reset();
  return selection;
}

void Session::noticeMissingSelection() {
  if (fitted(recipe().selection) != recipe().selection)
    notice("The recipe names a channel or slice that this movie lacks; the first is used.");
}

Source Session::source() const {
  if (!source_) throw InputError("No movie is open.");
  return source_->with(fitted(recipe().selection));
}

Point Session::cursor() const {
  if (!source_ || !source().isVolume()) return {};
  const Size size = source().size();
  const Point place = view_.volume.cursor.value_or(
      Point{size.width / 2.0, size.height / 2.0, source_->z() < 0 ? size.depth / 2.0 : source_->z()});
  const auto within = [](double own, int count) { return clamped<double>(std::round(own), 0, count - 1); };
  return {within(place.x, size.width), within(place.y, size.height), within(place.z, size.depth)};
}

void Session::edit(const std::function<void(Recipe&)>& change) {
  Recipe changed = recipe();
  change(changed);
  if (changed == recipe()) return;
  history_.edit(std::move(changed));
  tell(Change::Recipe);
}

void Session::useRecipe(Recipe recipe) {
  Selection before = fitted(this->recipe().selection);
  if (before.z == Selection::volume && source_ && source().isVolume() && !recipe.takesVolumes())
    before.z = static_cast<int>(cursor().z);
  recipe.selection = recipe.selection.orElse(before);
  if (recipe.markup.empty()) recipe.markup = this->recipe().markup;
  recipe.allPixels = recipe.allPixels || this->recipe().allPixels;
  view_.selectedStage.clear();
  // They name what another recipe measures.
  figures_.measures = figures_.families = {};
  // A taught model waits while recipes without a network are tried.
  if (canTakeAModel(this->recipe())) taught_ = this->recipe();
  const Recipe chosen = withModelsOf(taught_, recipe);
  history_.edit(chosen);
  keepStagesAsSaved();
  if (chosen != recipe) saved_.recipe.stages = recipe.stages;
  tell(Change::Recipe);
  if (chosen != recipe)
    notice("The recipe uses the model that you taught. Its stage offers the built-in one.");
  else if (hasTaughtModel(taught_) && !hasTaughtModel(chosen))
    notice("This recipe has no use for the model that you taught. It comes back with one that has, or with Undo.");
  noticeMissingSelection();
}

void Session::endGesture() {
  history_.endGesture();
  tell(Change::Status);
}

void Session::undo() {
  history_.undo();
  tell(Change::Recipe);
}

void Session::redo() {
  history_.redo();
  tell(Change::Recipe);
}

Recipe Session::usableRecipe() const {
  const auto problem = findProblem(recipe());
  Recipe usable = problem ? recipe().upTo(problem->stage) : recipe();
  usable.markup.shapes.clear();
  usable.markup.accepted.clear();
  return usable;
}

int Session::selectedStage() const {
  return view_.selectedStage == sourceId
             ? -1
             : recipe().indexOf(view_.selectedStage).value_or(static_cast<int>(recipe().stages.size()) - 1);
}

void Session::selectStage(int index) {
  changeView([&](ViewSettings& view) {
    view.selectedStage = index < 0 ? std::string(sourceId) : recipe().stages.at(index).id;
  });
}

int Session::shownStages() const {
  const auto problem = findProblem(recipe());
  const int usable = problem ? problem->stage : static_cast<int>(recipe().stages.size());
  return view_.pinResult ? usable : lesser(selectedStage() + 1, usable);
}

void Session::changeView(const std::function<void(ViewSettings&)>& change) {
  const ViewSettings before = view_;
  change(view_);
  fitViewToMovie();
  if (view_ != before) tell(Change::View);
}

void Session::setFrame(int frame) {
  const int wanted = clamped(frame, 0, greater(0, frameCount() - 1));
  if (std::exchange(view_.frame, wanted) != wanted) tell(Change::Frame);
}

bool Session::modified() const {
  // To look at another position is no work that could be lost.
  MovieOptions saved = saved_.movie.options;
  saved.position = movie_.options.position;
  return partsOfARecipeFile(recipe()) != partsOfARecipeFile(saved_.recipe) || markupUnsaved() ||
         (!opening_ && source_ && movie_.options != saved);
}

void Session::keepStagesAsSaved() {
  partsOfARecipeFile(saved_.recipe) = partsOfARecipeFile(recipe());
}

void Session::markRecipeSaved() {
  keepStagesAsSaved();
  tell(Change::Status);
}

void Session::markProjectSaved(const Path& path) {
  projectPath_ = path;
  projectStamp_ = stampOf(path);
  saved_ = project();
  tell(Change::Status);
}

void Session::markUnsaved() {
  saved_ = {};
  tell(Change::Status);
}

}  // namespace cellreel
