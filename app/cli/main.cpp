#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli/commands.hpp"
#include "core/base/text.hpp"
#include "core/session/project.hpp"
#include "gpu/gpu_backend.hpp"

namespace cellreel::cli {
namespace {

constexpr int failed = 1;
constexpr int wrongUsage = 2;

/// An option whose text `parse` turns into `target`, or refuses by returning nothing or throwing.
template <class Target, class Parse>
CLI::Option* addParsed(CLI::App& command, const std::string& name, const std::string& form, const std::string& help,
                       Target& target, Parse parse) {
  const auto assign = [=, &target](const std::string& text) {
    try {
      const auto parsed = std::optional(parse(text));
      if (!parsed) throw InputError("expected " + form + ", not '" + text + "'.");
      target = *parsed;
    } catch (const InputError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, assign, help)->type_name(form);
}

auto integerFrom(int least, int most = std::numeric_limits<int>::max()) {
  return [=](const std::string& text) {
    const auto value = parseInteger(text);
    return value >= least && value <= most ? value : std::nullopt;
  };
}

std::optional<double> positiveNumber(const std::string& text) {
  return parseNumber(text) > 0 ? parseNumber(text) : std::nullopt;
}

template <class T>
auto oneOf(std::map<std::string, T> words) {
  return [words = std::move(words)](const std::string& text) {
    return words.contains(lowerCase(text)) ? std::optional(words.at(lowerCase(text))) : std::nullopt;
  };
}

std::optional<FrameRange> parseRange(const std::string& text) {
  const auto colon = text.find(':');
  const auto first = parseInteger(text.substr(0, colon));
  const auto last = parseInteger(text.substr(colon + 1));
  return first && last && *first >= 0 && *last >= *first ? std::optional(FrameRange{*first, *last}) : std::nullopt;
}

void addMovie(CLI::App& command, MovieArguments& movie) {
  command.add_option("MOVIE", movie.location, "A file, a folder of frames, a project, demo:sheet or demo:nuclei")
      ->required();
  command.add_flag("--sequence", movie.options.sequence, "MOVIE is one frame: open all that are named like it");
  addParsed(command, "--position", "N", "The stage position, from 0", movie.options.position, integerFrom(0));
  addParsed(command, "--channel", "N|luminance", "The channel, from 0", movie.selection.channel, parseChannel);
  addParsed(command, "--z", "N|max|mean", "The slice, from 0, or a projection", movie.selection.z, parseZ);
  addParsed(command, "--slices-as", "time|depth", "What the planes of a plain stack are", movie.options.slicesAs,
            oneOf<SlicesAs>({{"time", SlicesAs::Time}, {"depth", SlicesAs::Depth}}));
  addParsed(command, "--stack-channels", "COUNT", "Deal the planes into this many channels",
            movie.options.stackChannels, integerFrom(1));
  addParsed(command, "--stack-slices", "COUNT", "Deal the planes into this many slices", movie.options.stackSlices,
            integerFrom(1));
  addParsed(command, "--pixel-size", "UM", "Micrometres per pixel, above 0", movie.options.calibration.pixelSizeUm,
            positiveNumber);
  addParsed(command, "--interval", "S", "Seconds between frames, above 0", movie.options.calibration.frameIntervalS,
            positiveNumber);
}

CLI::Option* addRecipe(CLI::App& command, RecipeArguments& recipe) {
  command.add_option("--set", recipe.settings, "Change one parameter; may be repeated")
      ->type_name("ID.PARAM=VALUE")
      ->allow_extra_args(false);
  return command.add_option("--recipe", recipe.recipe, "A recipe file, a built-in name, or an earlier result")
      ->type_name("RECIPE");
}

void addMachine(CLI::App& command, BackendChoice& backend, Resources& resources) {
  constexpr int mostThreads = 1024;
  addParsed(
      command, "--backend", "auto|cpu|gpu", "Where to compute", backend,
      oneOf<BackendChoice>({{"auto", BackendChoice::Auto}, {"cpu", BackendChoice::Cpu}, {"gpu", BackendChoice::Gpu}}));
  addParsed(command, "--threads", "1..1024", "CPU threads; by default all", resources.threads,
            integerFrom(1, mostThreads));
  addParsed(command, "--memory", "SIZE(512M, 4G)", "Memory for frames; by default a quarter of RAM",
            resources.hostBytes, parseBytes);
  addParsed(command, "--gpu-memory", "SIZE(512M, 4G)", "GPU memory for frames; by default half of what is free",
            resources.deviceBytes, parseBytes);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Filters and segments time-lapse movies of cells.", "cellreel-cli");
  app.set_version_flag("--version", "Cellreel " CELLREEL_VERSION);
  app.require_subcommand(1);
  Resources resources;
  bool json = false;

  MovieArguments movie;
  CLI::App* info = app.add_subcommand("info", "Show a movie's axes and calibration");
  addMovie(*info, movie);
  info->add_flag("--json", json, "Print JSON");

  RunArguments running;
  CLI::App* run = app.add_subcommand("run", "Apply a recipe to a movie");
  addMovie(*run, running.movie);
  addRecipe(*run, running.recipe);
  run->add_option("--out", running.out,
                  "The result: .tif, .ome.tif, .ome.zarr, frame###.tif, frame###.png or RoiSet.zip")
      ->type_name("PATH");
  addParsed(*run, "--frames", "FIRST:LAST", "Only these frames, from 0, both included", running.frames, parseRange);
  run->add_option("--table", running.table, "Measure the cells; tables of frames and tracks go beside it")
      ->type_name("CSV");
  addParsed(*run, "--fit", "FIRST:LAST", "The frames for the doubling time or closing rate", running.fit, parseRange);
  run->add_option("--ctc", running.ctc, "Write tracks in the Cell Tracking Challenge's format")->type_name("FOLDER");
  run->add_option("--timings", running.timings, "Write each stage's time to this file")->type_name("JSON");
  run->add_option("--series", running.series, "Write each frame's shifts, gains and thresholds to this file")
      ->type_name("CSV");
  run->add_flag("--overwrite", running.overwrite, "Replace existing files");
  addMachine(*run, running.backend, resources);

  std::string result;
  std::string truth;
  CLI::App* score = app.add_subcommand("score", "Compare labels with true ones: F1 at IoU > 0.5, and SEG");
  score->add_option("RESULT", result, "A label movie")->required();
  score->add_option("TRUTH", truth, "The true labels")->required();
  score->add_flag("--json", json, "Print JSON");

  bool markdown = false;
  CLI::App* stages = app.add_subcommand("stages", "List the stages, their parameters and the built-in recipes");
  stages->add_flag("--markdown", markdown, "Print the reference page")
      ->excludes(stages->add_flag("--json", json, "Print JSON"));

  BenchArguments benching;
  CLI::App* timing = app.add_subcommand("bench", "Time each stage of a recipe on the CPU and the GPU");
  timing->add_option("--movie", benching.movie, "Take the frames from this movie")->capture_default_str();
  addRecipe(*timing, benching.recipe)->capture_default_str();
  addParsed(*timing, "--size", "1..16384", "The side of a demo's frames; by default 2048", benching.side,
            integerFrom(1, maxFrameSide / 2));
  addParsed(*timing, "--frames", "COUNT", "The most frames to time; by default 30", benching.frames,
            integerFrom(1, 100000));
  timing->add_flag("--sweep", benching.sweep, "Print CSV of time against size and length, and remember it for auto")
      ->excludes(timing->add_flag("--json", benching.json, "Print JSON"));
  addMachine(*timing, benching.backend, resources);

  try {
    app.parse(argc, argv);
    if (run->parsed() && running.recipe.recipe.empty() && extensionOf(running.movie.location) != projectExtension)
      throw CLI::RequiredError("--recipe");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrongUsage;
  }
  Engines engines(probeGpu, resources);
  if (info->parsed()) showInfo(movie, json);
  if (run->parsed()) runRecipe(engines, running);
  if (score->parsed()) showScore(result, truth, json);
  if (timing->parsed()) bench(engines, benching);
  if (stages->parsed() && markdown)
    listStages(Listing::Markdown);
  else if (stages->parsed())
    listStages(json ? Listing::Json : Listing::Text);
  if (std::fflush(stdout) != 0) throw IoError("Cannot write to standard output.");
  return 0;
}

}  // namespace
}  // namespace cellreel::cli

int main(int argc, char** argv) {
  try {
    return cellreel::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cellreel-cli: " << error.what() << '\n';
    return cellreel::cli::failed;
  }
}
