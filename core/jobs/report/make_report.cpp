#include "core/jobs/report/make_report.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/jobs/session/project_experiment.hpp"
#include "core/methods/inspection/movie_check.hpp"
#include "core/results/report/finishing.hpp"

namespace cellreel {
namespace {

Words warningsIn(const Table& frames) {
  MovieCheck check;
  for (std::size_t row = 0; frames.has("warning") && row < frames.rowCount(); ++row)
    if (const double faults = frames.at(row, frames.indexOf("warning")); faults > 0)
      check.faults[static_cast<int>(frames.at(row, frames.indexOf("frame")))] = static_cast<u32>(faults);
  return check.notices();
}

/// A measure is named after a stage, whose id is the user's text.
std::string fileNameOf(std::string name) {
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return letter < ' ' ||
               std::string_view(R"(/\:*?"<>|)").find(static_cast<char>(letter)) != std::string_view::npos;
      },
      '_');
  return name;
}

}  // namespace

Study studyOfOneMovie(const Project& project, const MovieInfo& info, std::shared_ptr<const MovieMeasures> measures,
                      const std::stop_token& stop) {
  const Site site{project.movie.location, info.positions > 1 ? std::optional(info.position) : std::nullopt,
                  info.positions > 1 ? positionsOf(info).at(info.position) : Position()};
  ReportOptions options = project.figures;
  options.conditions = {};
  options.control = options.positive = {};
  if (options.normalisation == Normalisation::Control) options.normalisation = Normalisation::None;
  const Words notices = measures->notices;
  Study study({site,
               std::move(measures),
               {.stimuli = stimuliOf(project.recipe, info), .answer = project.recipe.answer},
               project.view.fit},
              options, stop);
  study.record = recordFor(project, notices + warningsIn(study.results.frames.front()));
  study.results.origin = checksumOf(study.record.dump(-1, ' ', false, Json::error_handler_t::replace));
  return study;
}

Study studyOfProject(Engines& engines, BackendChoice backend, const Project& project, const Progress& progress,
                     const std::stop_token& stop) {
  if (!givesTables(project.recipe)) throw InputError("The recipe finds no cells, so it gives no figures.");
  if (project.isAnExperiment()) {
    const Experiment experiment = experimentOf(project);
    const Words notices = runExperiment(experiment, engines, backend, progress, stop);
    Study study(StoredResults(experiment.folder), project.figures, stop);
    study.notices = notices + study.notices;
    return study;
  }
  const Source source(openMovie(project.movie.location, optionsFor(project.recipe, project.movie.options)),
                      project.recipe.selection);
  std::vector<MovieMeasures> measures;
  runOrFallBack(engines, backend, project.recipe, source.size(), [&](Engine& engine) {
    Lane lane = Lane::inBackground(engine, stop);
    measures = measureMovie(lane, bindRecipe(lane, source, project.recipe, Passes::Finish, progress), progress);
  });
  return studyOfOneMovie(project, source.info(), std::make_shared<const MovieMeasures>(std::move(measures.front())),
                         stop);
}

std::vector<Figure> picturesOf(Engines& engines, const Study& study, const std::stop_token& stop) {
  std::vector<Figure> pictures = contactSheetsOf(engines, study, stop);
  try {
    if (const auto picture = pictureFigureOf(engines, study, stop)) pictures.push_back(*picture);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    pictures.push_back({.name = pictureName, .title = "The movie cannot be read", .caption = error.what()});
  }
  return pictures;
}

Report reportOf(const Study& study, const std::vector<Figure>& pictures) {
  Report report;
  report.origin = study.results.origin;
  addTraces(study, report);
  addComparisons(study, report);
  addAnswers(study, report);
  addTwoWayComparisons(study, report);
  // Their findings come first.
  const auto comparisons = std::ssize(report.findings);
  addDoseResponses(study, report);
  std::ranges::rotate(report.findings, report.findings.begin() + comparisons);
  addMigration(study, report);
  addLineages(study, report);
  for (Figure& figure : report.figures) {
    figure.name = fileNameOf(figure.name);
    figure.title = trimmed(figure.title);
  }

  report.warnings = study.notices;
  std::ranges::copy(pictures, std::back_inserter(report.figures));
  finishFigures(study, report);
  std::optional<SiteRecord> anyRecord;
  std::map<std::string, Words> sitesByWarning;
  for (int index = 0; index < std::ssize(study.results.frames); ++index) {
    const auto record = recordOf(study, index);
    if (record && (!anyRecord || anyRecord->borrowed)) anyRecord = record;
    const Words& ofOneRun = study.results.columns.notices;
    for (const std::string& warning : record             ? record->notices
                                      : ofOneRun.empty() ? warningsIn(study.results.frames[index])
                                                         : ofOneRun)
      sitesByWarning[warning].emplace_back(study.site(index).title());
  }
  for (const auto& [warning, sites] : sitesByWarning)
    report.warnings.push_back(fmt::format(
        "{}: {}", sites.size() > 1 && sites.size() == study.results.frames.size() ? "All" : joined(sites), warning));
  report.methods = methodsOf(study, report, anyRecord);
  return report;
}

}  // namespace cellreel
