#include <fmt/format.h>

#include <future>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/text.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/head_start.hpp"
#include "core/engine/plan_text.hpp"
#include "core/engine/valid_area.hpp"
#include "core/formats/memory_movie.hpp"
#include "core/jobs/export/refusals.hpp"
#include "core/jobs/session/project.hpp"
#include "core/results/rates.hpp"

namespace cellreel::cli {
namespace {

Json timingsOf(const ExportReport& report, const Engine& engine) {
  Json stages = Json::array();
  for (const StageTime& stage : report.stages) stages.push_back({{"id", stage.id}, {"mean_ms", jsonOrNull(stage.ms)}});
  Json work = Json::object();
  for (const auto& [activity, ms] : report.pace.workMs) work[nameOf(activity)] = ms;
  return {{"backend", nameOf(engine.kind())},
          {"hardware", engine.backend().hardwareName()},
          {"frames", report.frames},
          {"total_ms", report.totalMs},
          {"upload_mean_ms", report.uploadMs},
          {"download_mean_ms", report.downloadMs},
          {"last_pass_ms", report.pace.totalMs},
          {"work_mean_ms", work},
          {"limit", nameOf(report.pace.limit)},
          {"stages", stages},
          {"derived", report.derived},
          {"models", report.models}};
}

/// Throws if its files clash with each other, or with what is read.
ExportRequest requestOf(const RunArguments& arguments, const Source& source, const Recipe& recipe) {
  ExportRequest request{.source = source,
                        .recipe = recipe,
                        .path = arguments.out,
                        .range = arguments.frames,
                        .overwrite = arguments.overwrite,
                        .table = arguments.table,
                        .ctc = arguments.ctc,
                        .geff = arguments.geff,
                        .trackMate = arguments.trackMate,
                        .stage = arguments.stage,
                        .allChannels = arguments.movie.allChannels,
                        .allSlices = arguments.movie.allSlices};
  const bool project = extensionOf(arguments.movie.location) == projectExtension;
  // An earlier result may be made again from its own recipe.
  const bool recipeFile = isFile(arguments.recipe.recipe) &&
                          (resolved(arguments.recipe.recipe) != resolved(arguments.out)) &&
                          (!project || resolved(arguments.recipe.recipe) != resolved(arguments.movie.location));
  refuseClashes(request, {arguments.timings, arguments.series, project ? arguments.movie.location : "",
                          recipeFile ? arguments.recipe.recipe : ""});
  return request;
}

/// Puts a project's movie in its place, and lets the recipe say how that is opened.
Recipe unfoldWithRecipe(RunArguments& arguments) {
  Recipe recipe = arguments.recipe.load(unfoldProject(arguments.movie));
  if (!arguments.movie.selection.channel) arguments.movie.options = optionsFor(recipe, arguments.movie.options);
  return recipe;
}

/// Null for no path.
std::unique_ptr<PendingFile> pendingAt(const std::string& path, const ExportRequest& request) {
  if (path.empty()) return nullptr;
  refuseToReplace(request, path);
  return std::make_unique<PendingFile>(path, request.overwrite);
}

}  // namespace

void runRecipe(Engines& engines, const RunArguments& arguments) {
  RunArguments unfolded = arguments;
  const Recipe recipe = unfoldWithRecipe(unfolded);
  if (arguments.followS) {
    const auto refuseMistakes = [&](const Source& firstFrames) {
      const ExportRequest request = requestOf(arguments, firstFrames, recipe);
      refuseEarly(request);
      for (const std::string& path : {arguments.timings, arguments.series}) pendingAt(path, request);
    };
    // Most mistakes show without the movie, while the user is still there.
    refuseMistakes(Source(std::make_shared<MemoryMovie>(std::vector{Frame::onHost({1, 1}, PixelType::U16)}, 1)));
    followOnTheTerminal(engines, unfolded, recipe, refuseMistakes);
  }
  // The driver takes a moment to start, and so does a long movie to open.
  const auto starting =
      std::async(std::launch::async, [&] { return arguments.backend == BackendChoice::Cpu ? nullptr : engines.gpu(); });
  const Source source = openSource(unfolded.movie, recipe.selection);
  ExportRequest request = requestOf(arguments, source, recipe);
  request.fit = arguments.fit;
  requireFitWithin(arguments.fit, source.frameCount());
  const FrameRange range = arguments.frames.value_or(FrameRange{0, source.frameCount() - 1});
  requireWithin(range, source.frameCount());
  if (!recipe.converts() && starting.wait_for(std::chrono::milliseconds(5)) == std::future_status::timeout) {
    request.source = withHeadStart(engines.cpu(), source, range);
    findSpecimenWhileTheGpuStarts(engines, source, takesAllPixels(recipe));
  }
  starting.wait();
  // Before any file is begun, so that a signal cannot leave one behind.
  TerminalProgress progress;
  const auto timings = pendingAt(arguments.timings, request);
  const auto series = pendingAt(arguments.series, request);
  ExportReport report;
  const Engine* used = nullptr;
  if (runOrFallBack(engines, arguments.backend, recipe, source.size(), [&](Engine& tried) {
        used = &tried;
        report = exportMovie(
            tried, request, [&](const std::string& task, double share) { progress.show(task, share); },
            progress.stopToken());
      }))
    report.notices.emplace_back(fellBackNotice);
  progress.erase();
  const Engine& engine = *used;
  if (timings) {
    timings->write(jsonText(timingsOf(report, engine)) + "\n");
    timings->commit();
  }
  if (series) {
    series->write(report.series.csv());
    series->commit();
  }
  if (!arguments.table.empty()) {
    RateSummary summary = report.rates(arguments.fit);
    summary.rates.update(summary.details);
    fmt::print("{}\n", jsonText(summary.rates));
  }
  std::vector<std::string> written;
  for (const std::string& path : {arguments.out, arguments.table, arguments.ctc, arguments.geff, arguments.trackMate})
    if (!path.empty()) written.push_back(inQuotes(path));
  printNotices(report.notices);
  for (const auto& [id, model] : report.models) fmt::print(stderr, "The model of {}: {}\n", id, model);
  for (const Stage& stage : recipe.stages)
    for (const auto& [name, value] : stage.arguments.values)
      if (const auto derived = report.derived.find(stage.id + "." + name);
          derived != report.derived.end() && !cellShareOf(value))
        fmt::print(stderr, "From the movie: {}={:.5g}\n", derived->first, derived->second);
  fmt::print(stderr, "{} frame{} in {:.2f} s on the {} ({}){}.\n", report.frames, report.frames == 1 ? "" : "s",
             report.totalMs / 1000, engine.kind() == BackendKind::Gpu ? "GPU" : "CPU", engine.backend().hardwareName(),
             written.empty() ? "; no frames were written, as there is no --out" : ", written to " + joined(written));
}

void printPlan(Engines& engines, RunArguments arguments) {
  const Recipe recipe = unfoldWithRecipe(arguments);
  Lane lane(engines.cpu());
  fmt::print("{}", textOf(bindRecipe(lane, openSource(arguments.movie, recipe.selection), recipe)));
}

}  // namespace cellreel::cli
