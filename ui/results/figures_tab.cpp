#include "ui/results/figures_tab.hpp"

#include "core/engine/recipe/recipe_check.hpp"
#include "core/jobs/report/make_report.hpp"
#include "core/jobs/session/project_experiment.hpp"

namespace cellreel::ui {

FiguresTab::FiguresTab(Workspace& workspace)
    : FiguresPage(workspace.document, workspace.preview.engines()), workspace_(workspace) {
  const Document& document = workspace.document;
  const auto showProgress = [this](const QString& text) {
    if (!text.isEmpty() && workspace_.document.experiment().empty() && !shown_.first) markOutdated(text);
  };
  connect(&workspace.results, &Results::statusChanged, this, showProgress);
  connect(&workspace.preview, &LivePreview::passMoved, this, [=](const QString& task, int percent) {
    if (!task.isEmpty()) showProgress(QString("%1: %2%").arg(task).arg(percent));
  });
  connect(&workspace.results, &Results::changed, this, &FiguresTab::followTheMovie);
  for (const auto change :
       {&Document::movieChanged, &Document::recipeChanged, &Document::figuresChanged, &Document::viewChanged})
    connect(&document, change, this, [this] {
      followTheMovie();
      if (!started_ || *started_ == wantedExperiment()) return;
      started_.reset();
      sinceChange_ = {};
      experiment_.cancel();
      if (!shown_.first) markOutdated(tr("These are the figures from before your change…"));
    });
  connect(&workspace.preview, &LivePreview::ticked, this, &FiguresTab::startExperimentIfDue);
  connect(&experiment_, &Task::statusChanged, this, [this](const QString& text) {
    if (!text.isEmpty()) markOutdated(text);
  });
  connect(&experiment_, &Task::failed, this, &FiguresTab::withhold);
  connect(this, &FiguresPage::cellChosen, this, &FiguresTab::showCell);
}

void FiguresTab::followTheMovie() {
  const Document& document = workspace_.document;
  const Results& results = workspace_.results;
  if (!document.experiment().empty()) {
    if (std::exchange(shown_, {}).first) withhold(tr("Measuring the movies…"));
    return;
  }
  const auto measures = results.hasCurrentMeasures() ? results.measures() : nullptr;
  const auto before = std::exchange(shown_, {measures, document.view().fit});
  if (document.following())
    withhold(tr("The figures come when you stop following. Plots shows the movie so far."));
  else if (!givesTables(document.usableRecipe()))
    withhold(tr("Choose a question, and its answer appears here."));
  else if (!results.measures() && before.first)
    withhold(tr("Measuring…"));
  else if (!measures && before.first)
    markOutdated(tr("These are the figures from before your change…"));
  else if (measures && before != shown_)
    setResults([project = document.project(), info = document.source().info(), measures](const ReportOptions& options,
                                                                                         const std::stop_token& stop) {
      Project chosen = project;
      chosen.figures = options;
      return studyOfOneMovie(chosen, info, measures, stop);
    });
}

Project FiguresTab::wantedExperiment() const {
  Project project = workspace_.document.project();
  project.figures = {};
  project.recipe.markup.shapes.clear();
  project.view.fit = std::exchange(project.view, {}).fit;
  return project;
}

void FiguresTab::startExperimentIfDue() {
  constexpr double restMs = 600;
  const Document& document = workspace_.document;
  LivePreview& preview = workspace_.preview;
  if (started_ || document.experiment().empty() || document.opening() || !isVisible() || preview.quiet() ||
      sinceChange_.elapsedMs() < restMs)
    return;
  started_ = wantedExperiment();
  if (findProblem(document.recipe()) || !givesTables(document.recipe())) {
    withhold(tr("Choose a question, or mend the recipe, and the answer appears here."));
    return;
  }
  experiment_.restart(
      [this, project = *started_, &engines = preview.engines(), backend = preview.backend()](const Task::Run& run) {
        const Experiment experiment = experimentOf(project);
        run.deliver([this, folder = experiment.folder,
                     notices = runExperiment(experiment, engines, backend, run.progress, run.stop)] {
          setResults([=](const ReportOptions& options, const std::stop_token& stop) {
            Study study(StoredResults(folder), options, stop);
            study.notices = notices + study.notices;
            return study;
          });
        });
      });
}

void FiguresTab::showCell(const Project& project, u32 label) {
  Document& document = workspace_.document;
  CellSelection& selection = workspace_.results.selection();
  const bool isOpen = resolvedLocation(project.movie.location) == resolvedLocation(document.movie().location) &&
                      project.movie.options.position.value_or(0) == document.source().info().position;
  if (isOpen)
    selection.select(project.view.frame, label);
  else if (const auto opening = document.openInExperiment(project.movie, project.view.frame))
    selection.selectOnceOpen(*opening, project.view.frame, label);
}

}  // namespace cellreel::ui
