#include <CLI/CLI.hpp>
#include <QApplication>
#include <QLoggingCategory>
#include <iostream>

#include "app/cli/terminal.hpp"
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
  double widthMm = ui::usualFigureWidthMm;
};

void addOptions(CLI::App& app, Arguments& given) {
  app.set_version_flag("--version", "Cellreel " CELLREEL_VERSION);
  app.add_option("RESULTS", given.results, "A batch's folder, or a table of cells")->required();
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
           if (to == "start") given.options.normalisation = Normalisation::Start;
           if (to == "control") given.options.normalisation = Normalisation::Control;
         },
         "Divide by each field's first value, or by the control's mean")
      ->check(CLI::IsMember({"none", "start", "control"}));
  app.add_option("--family", given.options.families, "A cell whose family is drawn, as 12 or B02:12; may be repeated")
      ->type_name("CELL")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--direction", given.options.directionDeg,
                 "Of the forward migration index: degrees anticlockwise from the right")
      ->check(CLI::Range(-360.0, 360.0));
  app.add_option("--width", given.widthMm, "Of each figure, in mm")
      ->capture_default_str()
      ->check(CLI::Range(1.0 * ui::narrowestFigureMm, 1.0 * ui::widestFigureMm));
}

int run(int argc, char** argv) {
  CLI::App app("Makes figures, statistics and a methods paragraph from Cellreel's tables.", "cellreel-report");
  Arguments given;
  addOptions(app, given);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrongUsage;
  }
  if (!given.conditions.empty()) given.options.conditions = readConditions(given.conditions);

  cli::TerminalProgress progress;
  const Study study(given.results, given.options, progress.stopToken());
  Report report = reportOf(study);
  Engines engines(probeGpu, {});
  std::ranges::move(contactSheetsOf(engines, study, progress.stopToken()), std::back_inserter(report.figures));

  qputenv("QT_QPA_PLATFORM", "offscreen");
  // Qt would complain of a missing desktop.
  QLoggingCategory::setFilterRules("default.warning=false");
  int onlyTheName = 1;
  const QApplication application(onlyTheName, argv);
  ui::writeReport(report, given.out, given.widthMm, [&](double share) {
    throwIfStopped(progress.stopToken());
    progress.show("Figures", share);
  });
  progress.erase();
  cli::printNotices(report.warnings);
  for (const std::string& finding : report.findings) std::cout << finding << '\n';
  std::cout << "The report is " << inQuotes(Path(given.out) / "report.pdf") << ".\n";
  return 0;
}

}  // namespace
}  // namespace cellreel

int main(int argc, char** argv) {
  try {
    return cellreel::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cellreel-report: " << error.what() << '\n';
    return 1;
  }
}
