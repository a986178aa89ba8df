#include <QApplication>
#include <QCommandLineParser>
#include <iostream>

#include "core/base/store.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/text.hpp"
#include "core/formats/demo/demo.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpu/interop.hpp"
#include "ui/common/theme.hpp"
#include "ui/window/main_window.hpp"

namespace cellreel::ui {
namespace {

constexpr int wrongUsage = 2;

/// Nothing if the program should end with `status` instead.
std::optional<Resources> readArguments(QCommandLineParser& parser, int argc, char** argv, int& status, Path& program) {
  // Help and mistakes need no display.
  const QCoreApplication console(argc, argv);
  program = QCoreApplication::applicationFilePath().toStdString();
  parser.setApplicationDescription("A workbench for time-lapse movies of cells.");
  parser.addPositionalArgument("MOVIE", QString("A file, a folder of frames, a project, ") + demoNames, "[MOVIE]");
  parser.addOptions({{{"h", "help"}, "Show this help"},
                     {"version", "Show the version"},
                     {"recipe", "A recipe file or a built-in name", "RECIPE"},
                     {"memory", "Memory for frames, such as 4G; by default a quarter of RAM", "SIZE"},
                     {"gpu-memory", "GPU memory for frames; by default half of what is free", "SIZE"}});
  std::string mistake = parser.parse(QCoreApplication::arguments()) ? "" : parser.errorText().toStdString();
  if (parser.positionalArguments().size() > 1) mistake = "Give one movie.";
  Resources resources;
  for (const auto& [name, bytes] :
       {std::pair{"memory", &resources.hostBytes}, {"gpu-memory", &resources.deviceBytes}}) {
    if (!parser.isSet(name)) continue;
    *bytes = parseBytes(parser.value(name).toStdString()).value_or(0);
    if (*bytes == 0) mistake = std::string("--") + name + " takes a size such as 512M or 4G.";
  }
  status = mistake.empty() ? 0 : wrongUsage;
  if (!mistake.empty())
    std::cerr << "cellreel: " << mistake << '\n';
  else if (parser.isSet("help"))
    std::cout << parser.helpText().toStdString();
  else if (parser.isSet("version"))
    std::cout << "Cellreel " CELLREEL_VERSION "\n";
  else
    return resources;
  return {};
}

int run(int argc, char** argv) {
  QCommandLineParser parser;
  int status = 0;
  Path program;
  auto resources = readArguments(parser, argc, argv, status, program);
  if (!resources) return status;

  if (resources->hostBytes > 0) returnFreedMemory();
  constexpr std::size_t passesOnDiskBytes = std::size_t{2} << 30U;
  resources->store = std::make_shared<Store>(cacheFolder(), passesOnDiskBytes, CELLREEL_VERSION + stampOf(program));
  Engines engines(probeGpu, *resources);
  const auto presenter = makeInteropPresenter();
  MovieView::chooseSurfaceFormat();
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("cellreel");
  QApplication::setApplicationName("cellreel");
  theme::apply();
  Workspace workspace(engines);
  MainWindow window(workspace, presenter.get());
  if (parser.isSet("recipe")) window.files().useRecipe(parser.value("recipe"));
  for (const QString& movie : parser.positionalArguments()) window.files().open(movie);
  window.show();
  return QApplication::exec();
}

}  // namespace
}  // namespace cellreel::ui

int main(int argc, char** argv) {
  try {
    return cellreel::ui::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cellreel: " << error.what() << '\n';
    return 1;
  }
}
