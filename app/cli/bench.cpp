#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "core/base/statistics.hpp"
#include "core/bench/backend_choice.hpp"
#include "core/bench/chain_timing.hpp"
#include "core/movie/demo/demo.hpp"

namespace cellreel::cli {
namespace {

Json summaryOf(const Samples& samples) {
  return {{"median_ms", median(samples)}, {"p10_ms", quantile(samples, 0.1)}, {"p90_ms", quantile(samples, 0.9)}};
}

Json measure(Engine& engine, const std::vector<Frame>& frames, const Recipe& recipe, int count) {
  const ChainTiming timing = timeChain(engine, frames, recipe, {.frames = count});
  Json stages = Json::object();
  for (const auto& [id, samples] : timing.stages) stages[id] = summaryOf(samples);
  return {{"hardware", engine.backend().hardwareName()},
          {"frames", timing.chain.size()},
          {"stages", stages},
          {"chain", summaryOf(timing.chain)},
          {"upload", summaryOf(timing.upload)},
          {"download", summaryOf(timing.download)},
          {"with_transfers", summaryOf(timing.wall)}};
}

void printTable(const Json& report) {
  const Json& backends = report.at("backends");
  fmt::print("{} × {} pixels, median ms for one frame\n", report.at("width").get<int>(),
             report.at("height").get<int>());
  for (const auto& [name, backend] : backends.items())
    fmt::print("{}: {}\n", name, backend.at("hardware").get<std::string>());
  fmt::print("\n{:<24}", "");
  for (const auto& [name, backend] : backends.items()) fmt::print("{:>12}", name);
  const auto printRow = [&](const std::string& label, const Json::json_pointer& path) {
    fmt::print("\n{:<24}", label);
    for (const Json& backend : backends) fmt::print("{:>12.3f}", backend.at(path).at("median_ms").get<double>());
  };
  for (const auto& [id, times] : backends.front().at("stages").items())
    printRow(id, Json::json_pointer("/stages") / id);
  for (const char* total : {"chain", "upload", "download", "with_transfers"})
    printRow(total, Json::json_pointer() / total);
  fmt::print("\n");
}

}  // namespace

void bench(Engines& engines, const BenchArguments& arguments) {
  constexpr int distinctFrames = 6;
  const Recipe recipe = arguments.recipe.load();
  const Source source(isDemoName(arguments.movie) ? makeDemo(arguments.movie, {arguments.side, arguments.side})
                                                  : openMovie(arguments.movie),
                      recipe.selection);
  if (arguments.backend == BackendChoice::Gpu) engines.requireGpu();
  const bool withGpu = arguments.backend != BackendChoice::Cpu && engines.gpu() != nullptr;
  if (arguments.backend == BackendChoice::Auto && !withGpu)
    printNotices({"There are no GPU times. " + engines.gpuAbsence()});
  if (arguments.sweep) {
    const Sweep sweep = runSweep(engines, source, recipe, {});
    fmt::print("{}", toCsv(sweep));
    rememberSweep(sweep, recipe);
    return;
  }
  std::vector<Frame> frames(lesser(distinctFrames, source.frameCount()));
  for (int frame = 0; frame < std::ssize(frames); ++frame) frames[frame] = source.read(frame);
  Json report{{"movie", arguments.movie},
              {"recipe", arguments.recipe.recipe},
              {"width", source.size().width},
              {"height", source.size().height}};
  if (arguments.backend != BackendChoice::Gpu)
    report["backends"]["cpu"] = measure(engines.cpu(), frames, recipe, arguments.frames);
  if (withGpu) report["backends"]["gpu"] = measure(engines.requireGpu(), frames, recipe, arguments.frames);
  if (arguments.json)
    fmt::print("{}\n", jsonText(report));
  else
    printTable(report);
}

}  // namespace cellreel::cli
