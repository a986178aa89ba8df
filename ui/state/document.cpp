#include "ui/state/document.hpp"

#include "core/engine/recipe/graph.hpp"
#include "core/formats/units.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel::ui {

void Document::tell(Change change) {
  static const std::map<Change, void (Document::*)()> signalOf{
      {Change::Movie, &Document::movieChanged},         {Change::Growth, &Document::movieGrew},
      {Change::Following, &Document::followingChanged}, {Change::Recipe, &Document::recipeChanged},
      {Change::View, &Document::viewChanged},           {Change::Frame, &Document::frameChanged},
      {Change::Figures, &Document::figuresChanged},     {Change::Status, &Document::statusChanged}};
  if (hasMovie() && (change == Change::Movie || change == Change::Growth || change == Change::Following))
    clock_ = Clock(source().info());
  if (hasMovie() && change != Change::Frame && change != Change::View)
    clock_.setStimuli(stimuliOf(recipe(), source().info()));
  emit(this->*signalOf.at(change))();
}

QString Document::calibrate(std::optional<double> Calibration::* value, const QString& text) {
  MovieChoice changed = wantedMovie();
  changed.options.calibration.*value =
      (value == &Calibration::frameIntervalS ? parseSeconds : parseMicrometres)(text.toStdString());
  if (changed.options.calibration.*value <= 0 && !text.trimmed().isEmpty())
    return tr("'%1' is not a number above 0. Use a point for decimals, and a unit such as nm or min if you like.")
        .arg(text);
  openMovie(changed);
  return {};
}

void Document::startOpening(const MovieChoice& movie) {
  opener_.restart([this, movie](const Task::Run& run) {
    const Key opening = keyOf(resolvedLocation(movie.location), jsonText(toJson(movie), -1));
    run.deliver([this, source = Source(cellreel::openMovie(movie.location, movie.options), {}, opening)] {
      isAdopting_ = true;
      endOpening(source);
      isAdopting_ = false;
    });
  });
}

void Document::failOpening(const QString& message) {
  endOpening({});
  emit failed(message);
}

}  // namespace cellreel::ui
