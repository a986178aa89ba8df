#include "ui/state/document.hpp"

#include "core/base/on_exit.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Document::Document()
    : opener_([this](const std::string& message) { post(this, [this, message] { emit failed(qt(message)); }); }) {}

void Document::openMovie(const MovieChoice& movie) {
  startOpening(movie,
               movie.location == movie_.location && movie.options.sequence == movie_.options.sequence
                   ? std::optional(view_)
                   : std::nullopt,
               !source_ || (movie.location == movie_.location &&
                            movie.options.position.value_or(source_->info().position) == source_->info().position));
}

void Document::openProject(const Project& project, const Path& path) {
  history_.edit(project.recipe);
  keepChainAsSaved();
  projectStamp_ = stampOf(path);
  savedOptions_ = project.movie.options;
  savedMarkup_ = project.recipe.markup;
  projectPath_ = project.movie.location.empty() ? path : Path();
  emit recipeChanged();
  if (!project.movie.location.empty()) startOpening(project.movie, project.view, true, path);
}

void Document::dropMarkup() {
  if (recipe().markup.empty()) return;
  // Saving must not take them out of their project either.
  projectPath_.clear();
  savedMarkup_ = {};
  edit([](Recipe& changed) { changed.markup = {}; });
  post(this,
       [this] { emit noticed(tr("The regions and corrections belong to another movie. Undo brings them back.")); });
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
    const Source source(cellreel::openMovie(movie.location, movie.options));
    post(this, [=, this] {
      if (number != openings_) return;
      if (!keepMarkup) dropMarkup();
      if (project) projectPath_ = *project;
      adopt(movie, source, view);
    });
  });
}

void Document::adopt(const MovieChoice& movie, const Source& source, const std::optional<ViewSettings>& view) {
  if (!view) {
    // Saving must not put another movie into the last one's project.
    if (source_) projectPath_.clear();
    savedOptions_ = movie.options;
  }
  view_ = view.value_or(ViewSettings{.range = {},
                                     .selectedStage = view_.selectedStage,
                                     .pinResult = view_.pinResult,
                                     .layers = {},
                                     .overlay = view_.overlay,
                                     .opacity = view_.opacity,
                                     .split = {},
                                     .camera = {}});
  movie_ = movie;
  source_ = source;
  fitViewToMovie();
  emit movieChanged();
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
  for (auto& [name, style] : view_.layers) style.gamma = clamped(style.gamma, 0.1, 10.0);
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
  history_.edit(std::move(recipe));
  keepChainAsSaved();
  emit recipeChanged();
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
  return problem ? recipe().upTo(problem->stage) : recipe();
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
  const auto usable = static_cast<int>(usableRecipe().stages.size());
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
  return recipe().stages != savedStages_ || recipe().measure != savedMeasure_ ||
         recipe().allPixels != savedAllPixels_ || markupUnsaved() ||
         (!opening_ && source_ && movie_.options != savedOptions_);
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
  markRecipeSaved();
}

void Document::markUnsaved() {
  savedStages_.clear();
  savedMarkup_ = {};
  savedOptions_ = {};
  emit statusChanged();
}

}  // namespace cellreel::ui
