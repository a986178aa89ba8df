#include <CLI/CLI.hpp>
#include <QApplication>
#include <QLoggingCategory>
#include <iostream>

#include "app/cli/terminal.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/system/streams.hpp"
#include "core/jobs/report/make_report.hpp"
#include "gpu/gpu_backend.hpp"
#include "ui/figures/figure_drawing.hpp"
#include "ui/figures/report_folder.hpp"

namespace cellreel {
namespace {

constexpr int wrongUsage = 2;

struct Arguments {
  std::string results;
  std::string out;
  std::string conditions;
  ReportOptions options;
  std::string figures;
};

void addOptions(CLI::App& app, Arguments& given) {
  app.allow_windows_style_options(false);
  app.set_version_flag("--version", "Cellreel " CELLREEL_VERSION);
  app.add_option("RESULTS", given.results, "A batch's folder, a table of cells, or a project")->required();
  app.add_option("--out", given.out, "The folder to write; a report that it holds is replaced")
      ->required()
      ->type_name("FOLDER");
  app.add_option("--conditions", given.conditions, "Conditions in place of the batch's: a list or a grid")
      ->type_name("CSV|XLSX");
  app.add_option("--control", given.options.control, "The condition that the others are compared with")
      ->type_name("NAME");
  app.add_option("--positive", given.options.positive, "The positive control, for Z'")->type_name("NAME");
  app.add_option("--measure", given.options.measures,
                 "A column of the cells or frames, in place of the usual ones; may be repeated")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--normalise,--normalize",
         [&](const std::string& to) {
           if (to == "none") given.options.normalisation = Normalisation::None;
           if (to == "start") given.options.normalisation = Normalisation::Start;
           if (to == "control") given.options.normalisation = Normalisation::Control;
         },
         "Divide by each field's first value, or by the control's mean")
      ->check(CLI::IsMember({"none", "start", "control"}));
  app.add_option("--family", given.options.families, "A cell whose family is drawn, as 12 or B02:12; may be repeated")
      ->type_name("CELL")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--paired", given.options.paired, "Test replicates of the same name as pairs");
  app.add_option("--figures", given.figures, "The choices of figures that a project or a figures.json holds")
      ->type_name("FILE");
  app.add_option("--direction", given.options.directionDeg,
                 "Of the forward migration index: degrees anticlockwise from the right")
      ->check(CLI::Range(-360.0, 360.0));
  app.add_option("--width", given.options.widthMm, "Of each figure, in mm")
      ->capture_default_str()
      ->check(CLI::Range(1.0 * narrowestFigureMm, 1.0 * widestFigureMm));
}

ReportOptions savedChoicesFor(const Arguments& given) {
  if (!given.figures.empty()) return loadFigureChoices(given.figures);
  if (extensionOf(given.results) == projectExtension) return loadProject(given.results).figures;
  const Path beside = Path(given.results) / figureChoicesName;
  return isFile(beside) ? loadFigureChoices(beside) : ReportOptions();
}

Study studyOf(Engines& engines, const Arguments& given, cli::TerminalProgress& progress) {
  if (extensionOf(given.results) != projectExtension)
    return {StoredResults(given.results), given.options, progress.stopToken()};
  Project project = loadProject(given.results);
  project.figures = given.options;
  return studyOfProject(
      engines, BackendChoice::Auto, project, [&](const std::string& task, double share) { progress.show(task, share); },
      progress.stopToken());
}

int run(int argc, char** argv) {
  CLI::App app("Makes figures, statistics and a methods paragraph from Cellreel's tables.", "cellreel-report");
  Arguments given;
  addOptions(app, given);
  try {
    app.parse(argc, argv);
    // The line is read again over the saved choices, so that it goes before them.
    given.options = savedChoicesFor(given);
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrongUsage;
  }
  if (!given.conditions.empty()) given.options.conditions = readConditions(given.conditions);

  cli::TerminalProgress progress;
  Engines engines(probeGpu, {});
  const Study study = studyOf(engines, given, progress);
  const Report report = reportOf(study, picturesOf(engines, study, progress.stopToken()));

  qputenv("QT_QPA_PLATFORM", systemNames().qtPlatformForFiles);
  // Qt would complain of a missing desktop.
  QLoggingCategory::setFilterRules("default.warning=false");
  int onlyTheName = 1;
  const QApplication application(onlyTheName, argv);
  ui::writeReport(report, given.out, [&](double share) {
    throwIfStopped(progress.stopToken());
    progress.show("Figures", share);
  });
  progress.erase();
  cli::printNotices(report.warnings);
  for (const std::string& finding : report.answers + report.findings) std::cout << finding << '\n';
  std::cout << "The report is " << inQuotes(Path(given.out) / "report.pdf") << ".\n";
  return 0;
}

}  // namespace
}  // namespace cellreel

int main(int argc, char** argv) {
  cellreel::prepareStreams();
  try {
    return cellreel::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cellreel-report: " << error.what() << '\n';
    return 1;
  }
}
