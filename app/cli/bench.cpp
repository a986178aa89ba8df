#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/statistics.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/jobs/bench/recipe_timing.hpp"
#include "core/jobs/bench/sweep.hpp"
#include "core/jobs/bench/workloads.hpp"
#include "core/jobs/teach/class_teaching.hpp"

namespace cellreel::cli {
namespace {

constexpr const char* referenceRecipe = "spatiotemporal";
constexpr const char* volumeDemo = "demo:embryo";
constexpr int distinctFrames = 6;

Json summaryOf(const Samples& samples) {
  return {{"median_ms", median(samples)}, {"p10_ms", quantile(samples, 0.1)}, {"p90_ms", quantile(samples, 0.9)}};
}

Json timesOf(Engine& engine, const Clip& clip, const Recipe& recipe, TimingLimits limits) {
  const RecipeTiming timing = timeRecipe(engine, clip, recipe, limits);
  Json stages = Json::object();
  for (const auto& [id, samples] : timing.stages) stages[id] = summaryOf(samples);
  Json times{{"hardware", engine.backend().hardwareName()},
             {"frames", timing.allStages.size()},
             {"stages", stages},
             {"chain", summaryOf(timing.allStages)},
             {"upload", summaryOf(timing.upload)},
             {"download", summaryOf(timing.download)},
             {"with_transfers", summaryOf(timing.wall)},
             {"analysis_ms_per_frame", timing.analysisMsPerFrame}};
  if (!timing.measuring.empty()) times["measuring"] = summaryOf(timing.measuring);
  return times;
}

Source benchSource(const std::string& movie, int side, const Selection& selection) {
  return Source(isDemoName(movie) ? makeDemo(movie, {side, side}) : openMovie(movie), selection);
}

/// Returns a model of `classify_pixels`.
Path teachNuclei(Engine& engine, const Source& nuclei, const Path& folder) {
  Recipe mask = loadRecipe("nuclei");
  mask = mask.upTo(*mask.indexOf("fill_holes") + 1);
  const LabelledImages given{folder / "image.tif", folder / "mask.tif"};
  exportMovie(engine, {nuclei, {}, given.images});
  exportMovie(engine, {nuclei, mask, given.labels});
  Path model = folder / "classes.safetensors";
  writeTextFile(model, encodeClassifier(pixelClassifierFrom(Lane(engine).worker(), given)));
  return model;
}

/// Most stages are about single cells, of which a sheet has none, and a recipe that branches needs channels.
void addEverything(Json& backend, Engine& engine, const BenchArguments& arguments) {
  const TimingLimits brief{.frames = arguments.frames, .budgetMs = 300};
  const TimingLimits measuring{.frames = brief.frames, .budgetMs = brief.budgetMs, .measures = true};
  const auto sourceOr = [&](const char* demo) {
    return benchSource(arguments.movie.empty() ? demo : arguments.movie, arguments.side, {});
  };
  const Clip cells = clipOf(sourceOr("demo:nuclei"), {}, distinctFrames);
  // It is never committed, and so goes when the timing ends.
  const PendingFile scratch(std::filesystem::temp_directory_path() / "cellreel-bench", true,
                            PendingFile::Shape::Folder);
  const Path labels = scratch.temporary() / "labels.tif";
  exportMovie(engine, {cells.played(1), loadRecipe("nuclei"), labels});
  const Path pixelClasses = teachNuclei(engine, cells.played(1), scratch.temporary());
  for (const Workload& workload : stageWorkloads(labels, pixelClasses)) {
    const Json times = timesOf(engine, cells, workload.recipe, brief);
    Json& entry = backend["every_stage"][workload.name] = times.at("stages").back();
    const auto& analyses = workload.recipe.stages.back().type->analyses;
    if (std::ranges::any_of(analyses, [&](const Analysis& analysis) {
          return analysis.reading == Reading::WholeMovie && analysis.needed(workload.recipe.stages.back().arguments);
        }))
      entry["analysis_ms_per_frame"] = times.at("analysis_ms_per_frame");
  }
  for (const Recipe& recipe : builtInRecipes()) {
    Clip clip = cells;
    if (recipe.branches()) clip = clipOf(sourceOr("demo:foci"), recipe, distinctFrames);
    if (recipe.selection.z == Selection::volume)
      clip = clipOf(Source(makeDemo(volumeDemo, {})), recipe, distinctFrames);
    backend["every_recipe"][recipe.name] = timesOf(engine, clip, recipe, measuring);
  }
  Clip dyes = cells;
  dyes.channelNames = {"a", "b", "c", "d"};
  dyes.frames.resize(dyes.channelNames.size(), cells.frames.front());
  const Recipe unmixing = loadRecipe(R"({"stages": [{"type": "unmix", "matrix": "9 5 2 1 / 2 9 6 2 / 1 3 9 7"}]})");
  backend["every_stage"]["unmix of four channels"] = timesOf(engine, dyes, unmixing, brief).at("stages").back();
  backend["every_recipe"]["cell-sheet on a sheet"] =
      timesOf(engine, clipOf(sourceOr("demo:sheet"), {}, distinctFrames), loadRecipe("cell-sheet"), measuring);
}

void printTable(const Json& report) {
  using Place = Json::json_pointer;
  const Json& backends = report.at("backends");
  const auto printRow = [&](const std::string& label, const Place& place) {
    if (!backends.front().contains(place)) return;
    fmt::print("{:<44}", label);
    for (const Json& backend : backends) fmt::print("{:>12.3f}", backend.at(place).get<double>());
    fmt::print("\n");
  };
  const auto printGroup = [&](const std::string& title, const std::string& key) {
    if (!backends.front().contains(key)) return;
    fmt::print("\n{:<44}", title);
    for (const auto& [name, backend] : backends.items()) fmt::print("{:>12}", name);
    fmt::print("\n");
    for (const auto& [name, times] : backends.front().at(key).items()) {
      const Place place = Place() / key / name;
      printRow(name, place / "median_ms");
      printRow(name, place / "chain" / "median_ms");
      printRow("  measuring", place / "measuring" / "median_ms");
      if (key == "every_stage") printRow("  its pass over the movie", place / "analysis_ms_per_frame");
    }
  };
  fmt::print("{} × {} pixels, median ms for one frame\n", report.at("width").get<int>(),
             report.at("height").get<int>());
  for (const auto& [name, backend] : backends.items())
    fmt::print("{}: {}\n", name, backend.at("hardware").get<std::string>());
  printGroup("Stages of the recipe", "stages");
  for (const char* total : {"chain", "upload", "download", "with_transfers", "measuring"})
    printRow(total, Place() / total / "median_ms");
  printGroup("Every stage", "every_stage");
  printGroup("Every recipe", "every_recipe");
}

}  // namespace

void bench(Engines& engines, const BenchArguments& arguments) {
  const bool everything = arguments.recipe.recipe.empty() && arguments.recipe.settings.empty();
  RecipeChoice named = arguments.recipe;
  if (named.recipe.empty()) named.recipe = referenceRecipe;
  const Recipe recipe = named.load();
  const char* demo = recipe.branches() ? "demo:foci" : "demo:sheet";
  if (recipe.selection.z == Selection::volume) demo = volumeDemo;
  const std::string movie = arguments.movie.empty() ? demo : arguments.movie;
  const Source source = benchSource(movie, arguments.side, recipe.selection);
  std::vector<Engine*> timed;
  if (arguments.backend != BackendChoice::Gpu) timed.push_back(&engines.cpu());
  if (arguments.backend == BackendChoice::Auto && engines.gpu() == nullptr)
    printNotices({"There are no GPU times. " + engines.gpuAbsence()});
  else if (arguments.backend != BackendChoice::Cpu)
    timed.push_back(&engines.requireGpu());
  if (arguments.sweep) {
    const Sweep sweep = runSweep(engines, source, recipe, {});
    fmt::print("{}", toCsv(sweep));
    rememberSweep(sweep, recipe);
    return;
  }
  const Clip clip = clipOf(source, recipe, distinctFrames);
  Json report{
      {"movie", movie}, {"recipe", named.recipe}, {"width", source.size().width}, {"height", source.size().height}};
  for (Engine* engine : timed) {
    Json& backend = report["backends"][nameOf(engine->kind())];
    backend = timesOf(*engine, clip, recipe,
                      {.frames = arguments.frames, .measures = !everything, .byHostClock = arguments.byHostClock});
    if (everything) addEverything(backend, *engine, arguments);
  }
  if (arguments.json)
    fmt::print("{}\n", jsonText(report));
  else
    printTable(report);
}

}  // namespace cellreel::cli
