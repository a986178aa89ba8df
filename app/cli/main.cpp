#include <iostream>

#include "app/cli/cellpose.hpp"
#include "app/cli/options.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/system/streams.hpp"
#include "core/jobs/session/project.hpp"
#include "gpu/gpu_backend.hpp"

namespace cellreel::cli {
namespace {

constexpr int failed = 1;
constexpr int wrongUsage = 2;

/// Whoever has a card expects it to be used.
GpuProbe probeAloud() {
  GpuProbe found = probeGpu();
  if (!found.backend && gpuCount() > 0) printNotices({found.absence});
  return found;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Filters and segments time-lapse movies of cells.", "cellreel-cli");
  app.set_version_flag("--version", "Cellreel " CELLREEL_VERSION);
  app.require_subcommand(1);
  app.allow_windows_style_options(false);
  Resources resources;
  bool json = false;

  MovieArguments movie;
  CLI::App* info = addInfoCommand(app, movie);
  info->add_flag("--json", json, "Print JSON");

  RunArguments running;
  const CLI::App* run = addRunCommand(app, running, resources);
  const CLI::App* plan = addPlanCommand(app, running);

  BatchArguments batching;
  const CLI::App* many = addBatchCommand(app, batching, resources);

  std::string result;
  std::string truth;
  CLI::App* score = app.add_subcommand(
      "score", "Compare labels with true ones: F1 at IoU > 0.5, SEG, and for tracks TRA and division F1");
  score->add_option("RESULT", result, "A label movie")->required();
  score->add_option("TRUTH", truth, "The true labels, or the Cell Tracking Challenge's folder of ground truth")
      ->required();
  score->add_flag("--json", json, "Print JSON");

  bool markdown = false;
  CLI::App* stages = app.add_subcommand("stages", "List the stages, their parameters and the built-in recipes");
  stages->add_flag("--markdown", markdown, "Print the reference page")
      ->excludes(stages->add_flag("--json", json, "Print JSON"));

  TeachArguments teaching;
  const CLI::App* teach = addTeachCommand(app, teaching, resources);

  CellposeArguments settingUp;
  const CLI::App* cellpose = addCellposeCommand(app, settingUp);

  KymographArguments drawing;
  const CLI::App* kymograph = addKymographCommand(app, drawing, resources);

  BenchArguments benching;
  const CLI::App* timing = addBenchCommand(app, benching, resources);

  try {
    app.parse(argc, argv);
    const auto lacksRecipe = [](const RecipeChoice& given) {
      return given.recipe.empty() && given.labels.empty() && given.tracks.empty();
    };
    if (((run->parsed() || plan->parsed()) && lacksRecipe(running.recipe) &&
         extensionOf(running.movie.location) != projectExtension) ||
        (many->parsed() && lacksRecipe(batching.recipe)))
      throw CLI::RequiredError("--recipe");
    if (teach->parsed() && teaching.projects.empty() && teaching.images.images.empty())
      throw CLI::RequiredError("A project or --images");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrongUsage;
  }
  Engines engines(probeAloud, resources);
  if (info->parsed()) showInfo(movie, json);
  if (run->parsed()) runRecipe(engines, running);
  if (plan->parsed()) printPlan(engines, running);
  if (many->parsed() && !batch(engines, resources, batching)) return failed;
  if (score->parsed()) showScore(result, truth, json);
  if (teach->parsed()) teachModel(engines, teaching);
  if (cellpose->parsed()) setUpCellpose(settingUp);
  if (kymograph->parsed()) drawKymograph(engines, drawing);
  if (timing->parsed()) bench(engines, benching);
  if (stages->parsed() && markdown) printStagePage();
  if (stages->parsed() && !markdown) listStages(json);
  if (std::fflush(stdout) != 0) throw IoError("Cannot write to standard output.");
  return 0;
}

}  // namespace
}  // namespace cellreel::cli

int main(int argc, char** argv) {
  // Each of the driver's eight queues takes 10 ms to set up and take down, and a job is as quick with half of them.
  if (std::getenv("CUDA_DEVICE_MAX_CONNECTIONS") == nullptr) cellreel::setVariable("CUDA_DEVICE_MAX_CONNECTIONS", "4");
  cellreel::prepareStreams();
  try {
    return cellreel::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cellreel-cli: " << error.what() << '\n';
    return cellreel::cli::failed;
  }
}
