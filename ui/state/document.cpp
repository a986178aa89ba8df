#include "ui/state/document.hpp"

#include "core/base/on_exit.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/jobs/batch/experiment.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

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

Document::Document()
    : opener_([this](const std::string& message) { post(this, [this, message] { emit failed(qt(message)); }); }) {}

void Document::openMovie(const MovieChoice& movie) {
  startOpening(movie,
               movie.location == movie_.location && movie.options.sequence == movie_.options.sequence
                   ? std::optional(view_)
                   : std::nullopt,
               !source_ || movie.location == movie_.location);
}

void Document::openPosition(int position) {
  MovieChoice movie = wantedMovie();
  movie.options.position = position;
  openMovie(movie);
}

void Document::setFollowing(bool following) {
  if (std::exchange(following_, following) == following) return;
  if (following) setFrame(frameCount() - 1);
  emit followingChanged();
  if (!following) openMovie(movie_);
}

void Document::grow(const Source& longer) {
  if (!longer.info().hasPlanesLike(source_->info())) {
    adopt(movie_, longer, view_, false);
    return;
  }
  if (view_.frame == frameCount() - 1) view_.frame = longer.frameCount() - 1;
  source_ = longer;
  clock_ = Clock(longer.info());
  fitViewToMovie();
  emit movieGrew();
  emit frameChanged();
}

void Document::openProject(const Project& project, const Path& path) {
  taught_ = {};
  history_.edit(project.recipe);
  keepChainAsSaved();
  projectStamp_ = stampOf(path);
  savedOptions_ = project.movie.options;
  savedMarkup_ = project.recipe.markup;
  savedOthers_ = otherPositions_ = project.otherPositions;
  projectPath_ = project.movie.location.empty() ? path : Path();
  emit recipeChanged();
  if (!project.movie.location.empty()) startOpening(project.movie, project.view, true, path);
}

void Document::dropMarkup() {
  if (recipe().markup.empty() && otherPositions_.empty()) return;
  // Saving must not take them out of their project either.
  projectPath_.clear();
  savedOthers_ = otherPositions_ = {};
  if (recipe().markup.empty()) return;
  savedMarkup_ = {};
  edit([](Recipe& changed) { changed.markup = {}; });
  post(this,
       [this] { emit noticed(tr("The regions and corrections belong to another movie. Undo brings them back.")); });
}

void Document::takeMarkupOf(int position) {
  const auto exchange = [&](std::map<int, Markup>& byPosition, const Markup& left) {
    if (!left.empty()) byPosition[source_->info().position] = left;
    const auto found = byPosition.extract(position);
    return found ? found.mapped() : Markup();
  };
  savedMarkup_ = exchange(savedOthers_, savedMarkup_);
  history_.replaceMarkup(exchange(otherPositions_, recipe().markup));
}

void Document::startOpening(const MovieChoice& movie, const std::optional<ViewSettings>& view, bool keepMarkup,
                            const std::optional<Path>& project) {
  opening_ = true;
  wanted_ = movie;
  emit statusChanged();
  opener_.restart([this, movie, view, keepMarkup, project, number = ++openings_](const std::stop_token& /*stop*/) {
    const OnExit ending([&] {
      post(this, [this, number, movie, project] {
        opening_ = number != openings_ && opening_;
        if (project && number == openings_ && source_ && movie_ != movie) dropMarkup();
        emit statusChanged();
      });
    });
    const Source source(cellreel::openMovie(movie.location, movie.options), {},
                        keyOf(resolvedLocation(movie.location), jsonText(toJson(movie), -1)));
    post(this, [=, this] {
      if (number != openings_) return;
      if (!keepMarkup) dropMarkup();
      const bool moves = keepMarkup && !project && source_ && source.info().position != source_->info().position;
      if (moves) takeMarkupOf(source.info().position);
      if (project) projectPath_ = *project;
      adopt(movie, source, view, moves);
    });
  });
}

void Document::adopt(const MovieChoice& movie, const Source& source, const std::optional<ViewSettings>& view,
                     bool otherMarkup) {
  if (!view) {
    // Saving must not put another movie into the last one's project.
    if (source_) projectPath_.clear();
    savedOptions_ = movie.options;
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
  clock_ = Clock(source.info());
  fitViewToMovie();
  if (stopsFollowing) emit followingChanged();
  emit movieChanged();
  if (otherMarkup) emit recipeChanged();
  for (const std::string& notice : noticesOf(this->source(), recipe())) emit noticed(qt(notice));
  noticeMissingSelection();
}

void Document::fitViewToMovie() {
  const int last = greater(0, frameCount() - 1);
  view_.frame = clamped(view_.frame, 0, last);
  const int first = clamped(range().first, 0, last);
  view_.range = FrameRange{first, clamped(range().last, first, last)};
  if (view_.range == FrameRange{0, last}) view_.range.reset();
  view_.tailFrames = clamped(view_.tailFrames, 0, 999);
  view_.opacity = clamped(view_.opacity, 0.0, 1.0);
  if (view_.split) view_.split = clamped(*view_.split, 0.01, 0.99);
  if (view_.camera) view_.camera->zoom = clamped(view_.camera->zoom, 1.0 / 128, 128.0);
  for (auto& [name, style] : view_.layers) {
    style.gamma = clamped(style.gamma, 0.1, 10.0);
    if (style.opacity) style.opacity = clamped(*style.opacity, 0.0, 1.0);
  }
}

Selection Document::fitted(Selection selection) const {
  if (!source_) return selection;
  const MovieInfo& info = source_->info();
  if (selection.channel >= info.channels || (selection.channel == Selection::luminance && !info.colour))
    selection.channel.reset();
  if (selection.z >= info.slices) selection.z.reset();
  return selection;
}

void Document::noticeMissingSelection() {
  if (fitted(recipe().selection) != recipe().selection)
    emit noticed(tr("The recipe names a channel or slice that this movie lacks; the first is used."));
}

Source Document::source() const {
  if (!source_) throw InputError("No movie is open.");
  return source_->with(fitted(recipe().selection));
}

void Document::edit(const std::function<void(Recipe&)>& change) {
  Recipe changed = recipe();
  change(changed);
  if (changed == recipe()) return;
  history_.edit(std::move(changed));
  emit recipeChanged();
}

void Document::useRecipe(Recipe recipe) {
  recipe.selection = recipe.selection.orElse(fitted(this->recipe().selection));
  if (recipe.markup.empty()) recipe.markup = this->recipe().markup;
  recipe.allPixels = recipe.allPixels || this->recipe().allPixels;
  view_.selectedStage.clear();
  // A taught model waits while recipes without a network are tried.
  if (canTakeAModel(this->recipe())) taught_ = this->recipe();
  const Recipe chosen = withModelsOf(taught_, recipe);
  history_.edit(chosen);
  keepChainAsSaved();
  if (chosen != recipe) savedStages_ = recipe.stages;
  emit recipeChanged();
  if (chosen != recipe)
    emit noticed(tr("The recipe uses the model that you taught. Its stage offers the built-in one."));
  else if (hasTaughtModel(taught_) && !hasTaughtModel(chosen))
    emit noticed(
        tr("This recipe has no use for the model that you taught. It comes back with one that has, or with Undo."));
  noticeMissingSelection();
}

void Document::endGesture() {
  history_.endGesture();
  emit statusChanged();
}

void Document::undo() {
  history_.undo();
  emit recipeChanged();
}

void Document::redo() {
  history_.redo();
  emit recipeChanged();
}

Recipe Document::usableRecipe() const {
  const auto problem = findProblem(recipe());
  Recipe usable = problem ? recipe().upTo(problem->stage) : recipe();
  usable.markup.shapes.clear();
  return usable;
}

int Document::selectedStage() const {
  return view_.selectedStage == sourceId
             ? -1
             : recipe().indexOf(view_.selectedStage).value_or(static_cast<int>(recipe().stages.size()) - 1);
}

void Document::selectStage(int index) {
  changeView([&](ViewSettings& view) {
    view.selectedStage = index < 0 ? std::string(sourceId) : recipe().stages.at(index).id;
  });
}

int Document::shownStages() const {
  const auto problem = findProblem(recipe());
  const int usable = problem ? problem->stage : static_cast<int>(recipe().stages.size());
  return view_.pinResult ? usable : lesser(selectedStage() + 1, usable);
}

void Document::changeView(const std::function<void(ViewSettings&)>& change) {
  const ViewSettings before = view_;
  change(view_);
  fitViewToMovie();
  if (view_ != before) emit viewChanged();
}

void Document::setFrame(int frame) {
  const int wanted = clamped(frame, 0, greater(0, frameCount() - 1));
  if (std::exchange(view_.frame, wanted) != wanted) emit frameChanged();
}

bool Document::modified() const {
  // To look at another position is no work that could be lost.
  MovieOptions saved = savedOptions_;
  saved.position = movie_.options.position;
  return recipe().stages != savedStages_ || recipe().measure != savedMeasure_ ||
         recipe().allPixels != savedAllPixels_ || markupUnsaved() || (!opening_ && source_ && movie_.options != saved);
}

void Document::keepChainAsSaved() {
  savedStages_ = recipe().stages;
  savedMeasure_ = recipe().measure;
  savedAllPixels_ = recipe().allPixels;
}

void Document::markRecipeSaved() {
  keepChainAsSaved();
  emit statusChanged();
}

void Document::markProjectSaved(const Path& path) {
  projectPath_ = path;
  projectStamp_ = stampOf(path);
  savedOptions_ = movie_.options;
  savedMarkup_ = recipe().markup;
  savedOthers_ = otherPositions_;
  markRecipeSaved();
}

void Document::markUnsaved() {
  savedStages_.clear();
  savedOthers_.clear();
  savedMarkup_ = {};
  savedOptions_ = {};
  emit statusChanged();
}

}  // namespace cellreel::ui
