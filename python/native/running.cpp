#include <nanobind/stl/filesystem.h>

#include "core/engine/backend_choice.hpp"
#include "core/jobs/export/export.hpp"
#include "core/jobs/export/recipe_choice.hpp"
#include "core/methods/tracking/migration.hpp"
#include "core/stages/sources.hpp"
#include "python/native/native.hpp"

namespace cellreel::python {
namespace {

using HostArray = nb::ndarray<nb::c_contig, nb::device::cpu>;
/// Takes the shape and NumPy's name of the type.
using Allocator = std::function<HostArray(std::vector<int>, std::string)>;

/// The arguments of `cellreel.run`.
struct Job {
  /// It may be no path, but a path's bytes need not be text.
  Path recipe;
  std::vector<std::string> settings;
  Path labelsPath;
  std::optional<OpenMovie> labels;
  bool allPixels = false;
  std::optional<std::string> channel;
  std::optional<std::string> z;
  std::string stage;
  std::optional<std::pair<int, int>> frames;
  std::optional<std::pair<int, int>> fit;
};

class ArraySink final : public FrameSink {
 public:
  ArraySink(const SinkSpec& spec, const Allocator& allocate)
      : array_(allocate(shapeOf(spec.facts.frames, spec.slices, spec.size), nameOf(spec.type))),
        frameBytes_(spec.size.pixels() * bytesPerSample(spec.type)) {}

  void write(const void* samples) override {
    std::memcpy(static_cast<std::byte*>(array_.data()) + frameBytes_ * written_++, samples, frameBytes_);
  }
  void commit() override {}

 private:
  HostArray array_;
  std::size_t frameBytes_;
  std::size_t written_ = 0;
};

std::optional<FrameRange> rangeFrom(std::optional<std::pair<int, int>> ends) {
  return ends ? std::optional(FrameRange{ends->first, ends->second}) : std::nullopt;
}

/// The columns' names, their words, and an array of rows that owns the values.
nb::tuple tableFrom(Table table) {
  const std::size_t rows = table.rowCount();
  auto owned = std::make_unique<Table::Values>(std::move(table.values));
  double* values = owned->data();
  const nb::capsule owner(owned.release(), [](void* held) noexcept { delete static_cast<Table::Values*>(held); });
  nb::list words;
  for (const Column& column : table.columns) words.append(textsFrom(column.words));
  return nb::make_tuple(textsFrom(namesOf(table.columns)), words,
                        nb::ndarray<nb::numpy, double>(values, {rows, table.columns.size()}, owner));
}

ExportRequest requestOf(const OpenMovie& open, const Job& job) {
  if (job.recipe.empty() && job.labelsPath.empty() && !job.labels && !open.recipe)
    throw InputError("Name a recipe. cellreel.recipes() lists the built-in ones.");
  const Recipe recipe =
      RecipeChoice{job.recipe.string(), job.settings, job.labels ? "array" : job.labelsPath.string(), job.allPixels}
          .load(open.recipe);
  Selection selection = recipe.selection.orElse(open.recipe.value_or(Recipe()).selection);
  if (job.channel) selection.channel = channelNamed(open.movie->info(), *job.channel);
  if (job.z) selection.z = parseZ(*job.z);
  ExportRequest request{.source = Source(open.movie, selection),
                        .recipe = recipe,
                        .range = rangeFrom(job.frames),
                        .stage = job.stage,
                        .reportsCells = givesTables(recipe)};
  requireFitWithin(rangeFrom(job.fit), request.source.frameCount());
  return request;
}

struct Outcome {
  ExportReport report;
  BackendKind backend = BackendKind::Cpu;
  /// For each measured stage.
  std::vector<Table> squaredDisplacements;
};

Outcome compute(Machine& machine, const OpenMovie& open, const Job& job, const Allocator& allocate, Task& task) {
  ExportRequest request = requestOf(open, job);
  const StageType givenLabels = job.labels ? stages::labelsIn(job.labels->movie) : StageType();
  if (job.labels) request.recipe.stages.front().type = &givenLabels;
  request.openFrames = [&](const SinkSpec& spec) { return std::make_unique<ArraySink>(spec, allocate); };

  Outcome outcome;
  if (runOrFallBack(machine.engines(), machine.choice(), request.recipe, request.source.size(), [&](Engine& engine) {
        outcome.backend = engine.kind();
        outcome.report = exportMovie(engine, request, task.progress(), task.stopToken());
      }))
    outcome.report.notices.emplace_back(fellBackNotice);
  const MovieInfo& info = request.source.info();
  const FrameRange range = request.range.value_or(FrameRange{0, info.frames - 1});
  for (const MovieTables& own : outcome.report.tables)
    outcome.squaredDisplacements.push_back(own.lineage ? msdTable(*own.lineage, info, range) : Table());
  return outcome;
}

nb::dict runJob(Machine& machine, const OpenMovie& open, const Job& job, const Allocator& allocate, Task& task) {
  Outcome outcome;
  {
    const nb::gil_scoped_release released;
    outcome = compute(machine, open, job, allocate, task);
  }
  ExportReport& report = outcome.report;
  RateSummary summary = report.rates(rangeFrom(job.fit));
  summary.rates.update(summary.details);
  nb::dict tables;
  for (std::size_t index = 0; MovieTables & own : report.tables) {
    Table& msd = outcome.squaredDisplacements[index++];
    tables[textFrom(own.id)] = nb::make_tuple(tableFrom(std::move(own.cells)), tableFrom(std::move(own.frames)),
                                              tableFrom(std::move(own.ofTracks.tracks)), tableFrom(std::move(msd)),
                                              tableFrom(std::move(own.ofTracks.events)));
  }
  nb::dict found;
  found["tables"] = tables;
  found["series"] = tableFrom(std::move(report.series));
  found["rates"] = jsonText(summary.rates);
  found["derived"] = report.derived;
  found["notices"] = textsFrom(report.notices);
  found["backend"] = nameOf(outcome.backend);
  return found;
}

}  // namespace

void addRunning(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def(nb::init<>())
      .def_rw("recipe", &Job::recipe)
      .def_rw("settings", &Job::settings)
      .def_rw("labels_path", &Job::labelsPath)
      .def_rw("labels", &Job::labels)
      .def_rw("all_pixels", &Job::allPixels)
      .def_rw("channel", &Job::channel)
      .def_rw("z", &Job::z)
      .def_rw("stage", &Job::stage)
      .def_rw("frames", &Job::frames)
      .def_rw("fit", &Job::fit);
  module.def("run", runJob);
}

}  // namespace cellreel::python
