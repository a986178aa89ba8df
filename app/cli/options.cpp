#include "app/cli/options.hpp"

#include "core/base/text.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/units.hpp"
#include "core/jobs/batch/experiment.hpp"

namespace cellreel::cli {
namespace {

/// An option whose text `parse` turns into `target`, or refuses by returning nothing or throwing.
template <class Target, class Parse>
CLI::Option* addParsed(CLI::App& command, const std::string& name, const std::string& form, const std::string& help,
                       Target& target, Parse parser) {
  const auto assign = [name, form, help, &target, parse = std::move(parser)](const std::string& text) {
    try {
      const auto parsed = std::optional(parse(text));
      if (!parsed) throw InputError("expected " + form + ", not '" + text + "'. " + help + ".");
      target = *parsed;  // NOLINT(bugprone-optional-value-conversion): only some targets are optional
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

void addMovieOptions(CLI::App& command, MovieArguments& movie) {
  command.add_flag("--sequence", movie.options.sequence, "MOVIE is one frame: open all that are named like it");
  command
      .add_option("--pattern", movie.options.pattern,
                  "How the frames of a folder are named, such as {well}_s{field}_t{t}")
      ->type_name("PATTERN");
  addParsed(command, "--position", "N", "The stage position, from 0", movie.options.position, integerFrom(0));
  const bool takesAll = command.get_name() == "run";
  const auto orAll = [=](bool& all, int (*parse)(std::string_view)) {
    return [=, &all](const std::string& text) {
      all = takesAll && lowerCase(trimmed(text)) == "all";
      return all ? 0 : parse(text);
    };
  };
  addParsed(command, "--channel", takesAll ? "N|luminance|all" : "N|luminance", "The channel, from 0",
            movie.selection.channel, orAll(movie.allChannels, parseChannel));
  addParsed(command, "--z", takesAll ? "N|max|mean|volume|all" : "N|max|mean|volume",
            "The slice, from 0, a projection, or the whole volume", movie.selection.z, orAll(movie.allSlices, parseZ));
  addParsed(command, "--slices-as", "time|depth", "What the planes of a plain stack are", movie.options.slicesAs,
            oneOf<SlicesAs>({{"time", SlicesAs::Time}, {"depth", SlicesAs::Depth}}));
  addParsed(command, "--stack-channels", "COUNT", "Deal the planes into this many channels",
            movie.options.stackChannels, integerFrom(1));
  addParsed(command, "--stack-slices", "COUNT", "Deal the planes into this many slices", movie.options.stackSlices,
            integerFrom(1));
  addParsed(command, "--channel-order", "NAME,NAME", "Number the channels with these names from 0",
            movie.options.channelOrder, [](const std::string& text) { return split(text, ","); });
  addParsed(command, "--pixel-size", "UM", "Micrometres per pixel, such as 0.65 or 650nm",
            movie.options.calibration.pixelSizeUm, parseMicrometres);
  addParsed(command, "--z-step", "UM", "Micrometres from one slice to the next", movie.options.calibration.zStepUm,
            parseMicrometres);
  addParsed(command, "--interval", "S", "Seconds between frames, such as 2.5 or 10min",
            movie.options.calibration.frameIntervalS, parseSeconds);
}

void addMovie(CLI::App& command, MovieArguments& movie) {
  command.add_option("MOVIE", movie.location, std::string("A file, a folder of frames, a project, ") + demoNames)
      ->required();
  addMovieOptions(command, movie);
}

CLI::Option* addRecipe(CLI::App& command, RecipeChoice& recipe) {
  command.add_option("--set", recipe.settings, "Change one parameter; may be repeated")
      ->type_name("ID.PARAM=VALUE")
      ->allow_extra_args(false);
  command.add_flag("--all-pixels", recipe.allPixels,
                   "Keep borders, corners, scale bars and specks that look like no specimen");
  return command.add_option("--recipe", recipe.recipe, "A recipe file, a built-in name, or an earlier result")
      ->type_name("RECIPE");
}

void addLabels(CLI::App& command, RecipeChoice& recipe) {
  command
      .add_option("--labels", recipe.labels,
                  "Labels made elsewhere, to go before the recipe; {movie} is the movie's path without its ending")
      ->type_name("PATH");
  command
      .add_option("--tracks", recipe.tracks,
                  "Tracks made elsewhere: GEFF, TrackMate's XML, or a Cell Tracking Challenge folder")
      ->type_name("PATH");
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

std::optional<Shard> parseShard(const std::string& text) {
  const auto slash = text.find('/');
  const auto index = parseInteger(text.substr(0, slash));
  const auto count = parseInteger(text.substr(slash + 1));
  return index && count && *index >= 0 && *index < *count ? std::optional(Shard{*index, *count}) : std::nullopt;
}

std::optional<std::vector<Point>> parseLine(const std::string& text) {
  const std::vector<std::string> words = split(text, ",");
  if (words.size() < 4 || words.size() % 2 != 0) return {};
  std::vector<Point> points;
  for (std::size_t index = 0; index < words.size(); index += 2) {
    const auto x = parseNumber(words[index]);
    const auto y = parseNumber(words[index + 1]);
    if (!x || !y) return {};
    points.push_back({*x, *y});
  }
  return points;
}

}  // namespace

CLI::App* addInfoCommand(CLI::App& app, MovieArguments& arguments) {
  CLI::App* info = app.add_subcommand("info", "Show a movie's axes and calibration");
  addMovie(*info, arguments);
  return info;
}

CLI::App* addRunCommand(CLI::App& app, RunArguments& arguments, Resources& resources) {
  CLI::App* run = app.add_subcommand("run", "Apply a recipe to a movie");
  addMovie(*run, arguments.movie);
  addRecipe(*run, arguments.recipe);
  addLabels(*run, arguments.recipe);
  run->add_option("--out", arguments.out,
                  "The result: .tif, .ome.tif, .ome.zarr, frame###.tif, frame###.png or RoiSet.zip")
      ->type_name("PATH");
  run->add_option("--stage", arguments.stage, "The stage that --out writes; by default the last")->type_name("ID");
  addParsed(*run, "--frames", "FIRST:LAST", "Only these frames, from 0, both included", arguments.frames, parseRange);
  run->add_option("--table", arguments.table, "Measure the cells; tables of frames and tracks go beside it")
      ->type_name("CSV");
  addParsed(*run, "--fit", "FIRST:LAST", "The frames for the doubling time or closing rate", arguments.fit, parseRange);
  run->add_option("--ctc", arguments.ctc, "Write tracks in the Cell Tracking Challenge's format")->type_name("FOLDER");
  run->add_option("--geff", arguments.geff, "Write tracks as GEFF")->type_name("PATH");
  run->add_option("--trackmate", arguments.trackMate, "Write tracks as TrackMate's XML")->type_name("PATH");
  run->add_option("--timings", arguments.timings, "Write each stage's time to this file")->type_name("JSON");
  run->add_option("--series", arguments.series, "Write each frame's shifts, gains and thresholds to this file")
      ->type_name("CSV");
  addParsed(*run, "--follow", "SECONDS",
            "Analyse a movie as it is recorded, until nothing has come for this long, such as 30 or 20min",
            arguments.followS, parseSeconds);
  run->add_flag("--overwrite", arguments.overwrite, "Replace existing files");
  addMachine(*run, arguments.backend, resources);
  return run;
}

CLI::App* addPlanCommand(CLI::App& app, RunArguments& arguments) {
  CLI::App* plan = app.add_subcommand("plan", "Print every step that a recipe takes on a movie, for developers");
  addMovie(*plan, arguments.movie);
  addRecipe(*plan, arguments.recipe);
  return plan;
}

CLI::App* addBatchCommand(CLI::App& app, BatchArguments& arguments, Resources& resources) {
  CLI::App* batch =
      app.add_subcommand("batch", "Apply a recipe to every position of many movies, and join their tables");
  batch->add_option("MOVIE", arguments.movies, "Files, folders of frames or projects")->required();
  addMovieOptions(*batch, arguments.each);
  addRecipe(*batch, arguments.recipe);
  addLabels(*batch, arguments.recipe);
  batch->add_option("--out", arguments.out, "For the results; those that are up to date there are kept")
      ->type_name("FOLDER")
      ->required();
  std::map<std::string, std::string> formats{{"none", ""}};
  for (const std::string_view ending : batchEndings) formats.emplace(ending.substr(1), ending);
  addParsed(*batch, "--format", "tif|ome.tif|ome.zarr|none", "Of the resulting frames; by default tif",
            arguments.ending, oneOf(formats));
  addParsed(*batch, "--fit", "FIRST:LAST", "The frames for the doubling time or closing rate", arguments.fit,
            parseRange);
  batch
      ->add_option("--conditions", arguments.conditions,
                   "Each well's or movie's condition, as a list or a plate-shaped grid")
      ->type_name("CSV|XLSX");
  batch->add_option("--freeze-from", arguments.freezeFrom, "Give all movies the values derived from this one")
      ->type_name("MOVIE");
  addParsed(*batch, "--freeze-position", "N", "Derive them from this position, by default of the first movie",
            arguments.freezePosition, integerFrom(0));
  CLI::Option* shard = addParsed(*batch, "--shard", "I/N, with I from 0", "Compute one of N parts, and join no tables",
                                 arguments.shard, parseShard);
  batch->add_flag("--merge", arguments.mergeOnly, "Only join the tables of the shards")->excludes(shard);
  batch->add_option("--gpus", arguments.gpus, "The cards to use, such as 0,2; by default all")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::NonNegativeNumber.description(""));
  addMachine(*batch, arguments.backend, resources);
  return batch;
}

CLI::App* addTeachCommand(CLI::App& app, TeachArguments& arguments, Resources& resources) {
  CLI::App* teach =
      app.add_subcommand("teach", "Teach the network of find_cells from corrections, or from labelled images");
  const auto asPath = [](const std::string& text) { return Path(text); };
  CLI::Option* projects =
      teach->add_option("PROJECT", arguments.projects, "Projects with corrected or drawn cells; with --like, movies");
  CLI::Option* like =
      teach->add_option("--like", arguments.like.recipe, "Learn from this recipe's labels in a few frames")
          ->type_name("RECIPE")
          ->needs(projects);
  teach->add_option("--set", arguments.like.settings, "Change one parameter of that recipe; may be repeated")
      ->type_name("ID.PARAM=VALUE")
      ->allow_extra_args(false)
      ->needs(like);
  CLI::Option* images =
      addParsed(*teach, "--images", "PATH", "A file, a stack or a folder", arguments.images.images, asPath)
          ->excludes(projects);
  images->needs(
      addParsed(*teach, "--labels", "PATH", "Their labels or ImageJ ROI sets", arguments.images.labels, asPath)
          ->needs(images));
  teach->add_flag("--partial", arguments.images.partial, "Pixels without a label are unknown, not background")
      ->needs(images);
  addParsed(*teach, "--channel", "N|luminance", "The images' channel, from 0", arguments.images.selection.channel,
            parseChannel);
  addParsed(*teach, "--z", "N|max|mean", "The images' slice, from 0, or a projection", arguments.images.selection.z,
            parseZ);
  teach->callback([=] {
    for (const char* name : {"--channel", "--z"})
      if (teach->count(name) > 0 && images->empty() && like->empty())
        throw CLI::RequiresError(name, "--images or --like");
  });
  teach->add_option("--second", arguments.images.second, "The images' nuclear channel")
      ->type_name("N|NAME")
      ->needs(images);
  teach->add_option("--out", arguments.out, "The model to write, such as mine.safetensors")
      ->type_name("MODEL")
      ->required();
  teach->add_option("--from", arguments.from, "The model to start from; by default the first project's, or general")
      ->type_name("MODEL");
  teach->add_option("--name", arguments.name, "The model's name; by default the movie's and the date")
      ->type_name("TEXT");
  teach->add_flag("--classes", arguments.classes, "The labels number classes of pixels: teach classify_pixels")
      ->needs(images)
      ->excludes("--from", "--name", "--second");
  teach->add_flag("--overwrite", arguments.overwrite, "Replace an existing model");
  addMachine(*teach, arguments.backend, resources);
  return teach;
}

CLI::App* addKymographCommand(CLI::App& app, KymographArguments& arguments, Resources& resources) {
  CLI::App* kymograph = app.add_subcommand("kymograph", "Write the values along a line, with one row for each frame");
  addMovie(*kymograph, arguments.movie);
  addParsed(*kymograph, "--line", "X0,Y0,X1,Y1", "Its ends in pixels, from 0; further pairs bend it",
            arguments.line.points, parseLine)
      ->required();
  addParsed(*kymograph, "--width", "1..500", "Average this many pixels across the line", arguments.line.width,
            integerFrom(1, widestLine));
  kymograph->add_option("--out", arguments.out, "The result: .tif, .ome.tif, .ome.zarr or .csv")
      ->type_name("PATH")
      ->required();
  addParsed(*kymograph, "--frames", "FIRST:LAST", "Only these frames, from 0, both included", arguments.frames,
            parseRange);
  kymograph->add_option("--recipe", arguments.recipe, "Register the frames as this recipe does")->type_name("RECIPE");
  kymograph->add_flag("--overwrite", arguments.overwrite, "Replace an existing file");
  addMachine(*kymograph, arguments.backend, resources);
  return kymograph;
}

CLI::App* addBenchCommand(CLI::App& app, BenchArguments& arguments, Resources& resources) {
  CLI::App* timing = app.add_subcommand("bench", "Time every stage and recipe, or one recipe, on the CPU and the GPU");
  timing->add_option("--movie", arguments.movie, "Take the frames from this movie; by default from the demos");
  addRecipe(*timing, arguments.recipe);
  addParsed(*timing, "--size", "1..16384", "The side of a demo's frames; by default 2048", arguments.side,
            integerFrom(1, maxFrameSide / 2));
  addParsed(*timing, "--frames", "COUNT", "The most frames to time; by default 30", arguments.frames,
            integerFrom(1, 100000));
  timing->add_flag("--host-clock", arguments.byHostClock,
                   "Time the recipe's stages by the host's clock, waiting for each");
  timing->add_flag("--sweep", arguments.sweep, "Print CSV of time against size and length, and remember it for auto")
      ->excludes(timing->add_flag("--json", arguments.json, "Print JSON"));
  addMachine(*timing, arguments.backend, resources);
  return timing;
}

}  // namespace cellreel::cli
