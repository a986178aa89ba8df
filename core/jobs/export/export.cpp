#include "core/jobs/export/export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/csv.hpp"
#include "core/base/on_exit.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/engine/corrections.hpp"
#include "core/engine/kept_frames.hpp"
#include "core/engine/pass.hpp"
#include "core/engine/plan_builder.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/engine/valid_area.hpp"
#include "core/jobs/export/ctc_sink.hpp"
#include "core/jobs/export/frame_output.hpp"
#include "core/jobs/export/frame_writing.hpp"
#include "core/jobs/export/graph_sink.hpp"
#include "core/jobs/export/recording.hpp"
#include "core/jobs/export/refusals.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/results/series.hpp"

namespace cellreel {
namespace {

/// Mending helps to find cells, and must not show in filtered frames.
bool onlyFilters(const Plan& plan) {
  for (int stage = 0; stage < plan.stageCount(); ++stage)
    if (plan.kindAt(stage) != Kind::Grey || plan.stages()[stage]->hasAssays()) return false;
  return true;
}

/// The stage whose result the request writes.
int writtenStage(const ExportRequest& request) {
  if (request.stage.empty()) return static_cast<int>(request.recipe.stages.size()) - 1;
  if (const auto stage = earlierStage(request.recipe, maxStages, request.stage)) return *stage;
  std::vector<std::string> ids;
  ids.reserve(request.recipe.stages.size());
  for (const Stage& stage : request.recipe.stages) ids.push_back(stage.id);
  throw InputError(fmt::format("The recipe has no stage '{}'. Its stages are: {}.", request.stage,
                               ids.empty() ? "none" : joined(ids)));
}

int writtenNode(const Plan& plan, int stage) {
  const bool measured = std::ranges::count(plan.measured(), stage) > 0;
  return measured ? plan.finalOf(stage) : plan.outputOf(stage);
}

bool writesOutlines(const ExportRequest& request) {
  return !request.path.empty() && formatOf(request.path) == OutputFormat::RoiSet;
}

SampleType storedType(const Node& node, bool wideLabels) {
  const PixelType type = node.type;
  if (type == PixelType::F32) return SampleType::Float32;
  if (type == PixelType::U32 && wideLabels) return SampleType::UInt32;
  const bool bytes = type == PixelType::U8 || (node.source && node.source->info().sampleType == SampleType::UInt8);
  return bytes ? SampleType::UInt8 : SampleType::UInt16;
}

FrameFacts factsOf(const Plan& plan, int node, FrameRange range) {
  const MovieInfo& info = plan.source().info();
  FrameFacts facts{range.count(), info.calibration.resampled(plan.nodes()[node].framing.step), {}, {}};
  if (!plan.source().isVolume()) facts.calibration.forgetZStep();
  for (int frame = range.first; frame <= range.last; ++frame) {
    if (!info.timesS.empty() && info.timeOf(frame)) facts.timesS.push_back(info.timesS[frame]);
    if (!plan.has(node, frame)) facts.missingFrames.push_back(frame - range.first);
  }
  return facts;
}

/// The files of one export.
struct Outputs {
  Outputs(const ExportRequest& request, const SinkSpec& spec, const SinkSpec& ofTracks,
          const std::shared_ptr<const Lineage>& lineage) {
    if (request.openFrames)
      frames.emplace(request.openFrames, spec);
    else if (!request.path.empty())
      frames.emplace([&request](const SinkSpec& wanted) { return openSink(request.path, wanted, request.overwrite); },
                     spec);
    if (!request.ctc.empty()) tracks.push_back(openCtcSink(request.ctc, ofTracks, lineage, request.overwrite));
    for (const auto& [path, format] :
         {std::pair(request.geff, GraphFormat::Geff), {request.trackMate, GraphFormat::TrackMate}})
      if (!path.empty())
        tracks.push_back(openGraphSink(path, format, ofTracks, request.source.info(), lineage, request.overwrite));
    if (!request.table.empty()) tables.emplace(TableNames(request.table, request.recipe), request.overwrite);
  }

  std::optional<WideningSink> frames;
  std::vector<std::unique_ptr<FrameSink>> tracks;
  std::optional<TableFiles> tables;
};

void tryOutputs(ExportRequest request) {
  request.openFrames = {};
  if (request.writesTracks() && trackedStage(request.recipe) < 0)
    throw InputError("A file of tracks needs tracks. End the recipe with a track stage.");
  refuseClashes(request);
  for (const Path& path : pathsWrittenBy(request)) refuseToReplace(request, path);
  const Kind kind = kindOf(request.recipe, writtenStage(request));
  const Size size = request.source.size();
  const SinkSpec spec{.size = size.slice(), .type = SampleType::UInt8, .kind = kind, .slices = size.depth};
  const Outputs tried(request, spec, spec, nullptr);
}

/// Asks for all at once, since a refusal on the way would name only the memory of that step.
void refuseWithoutMemory(Engine& engine, const ExportRequest& request, Plan sketch) {
  if (onlyFilters(sketch)) sketch = withoutMending(sketch, engine.kind());
  std::vector<int> targets = sketch.ends();
  for (int channel = 0; request.measures() && channel < request.source.info().channels; ++channel)
    targets.push_back(sketch.channel(channel).measured);
  const auto blocks = Blocks::fitting(sketch, targets, engine.cache().usage().budgetBytes);
  engine.cache().reserve(blocks ? blocks->workingSetBytes() : sketch.workingSetBytes(targets));
}

/// Hands each frame to the checker when a pass reads it.
Source checkedBy(const std::shared_ptr<MovieChecker>& checker, const Source& source) {
  return source.watchedBy([checker, own = source.identity()](const Source& reader, int frame, const Frame& pixels) {
    if (reader.identity() == own) checker->add(frame, pixels);
  });
}

/// How the frames of `node` are to be written, and what they were made from.
SinkSpec specOf(const Plan& plan, int node, const ExportRequest& request, FrameRange range, const Engine& engine) {
  const Source& source = plan.source();
  Recipe recipe = withFullPaths(request.recipe);
  if (source.info().channels > 1) recipe.selection.channel = source.channel();
  if (source.info().slices > 1) recipe.selection.z = source.z();
  Json provenance{{"program", "Cellreel " CELLREEL_VERSION},
                  {"backend", nameOf(engine.kind())},
                  {"first_frame", range.first},
                  {"derived", derivedValues(request.recipe, settled(request.recipe, plan))},
                  {"recipe", toJson(recipe)}};
  if (const auto models = modelsOf(plan); !models.empty()) provenance["models"] = models;
  if (!request.stage.empty()) provenance["stage"] = request.stage;
  const FrameFacts facts = factsOf(plan, node, range);
  addFacts(provenance, facts);

  const int channel = plan.channelOf(writtenStage(request)).value_or(-1);
  const bool named = channel >= 0 && channel < std::ssize(source.info().channelNames);
  return {.size = plan.nodes()[node].framing.size.slice(),
          .type = storedType(plan.nodes()[node], writesOutlines(request) || request.openFrames),
          .kind = kindOf(plan.nodes()[node].type),
          .firstFrame = range.first,
          .facts = facts,
          .channelName = named ? source.info().channelNames[channel] : "",
          .provenance = jsonText(provenance, -1),
          .slices = source.size().depth};
}

void addTimes(ExportReport& report, const FrameOutput& output) {
  report.uploadMs += output.uploadMs / report.frames;
  report.downloadMs += output.downloadMs / report.frames;
  report.stages.resize(output.times.size());
  for (std::size_t index = 0; index < report.stages.size(); ++index)
    report.stages[index] = {output.times[index].id,
                            report.stages[index].ms.value_or(0) + output.times[index].ms.value_or(0) / report.frames};
}

std::vector<std::string> noticesOfMarkup(Lane& lane, const Plan& plan, const Markup& markup) {
  std::vector<std::string> notices;
  if (const auto& bad = markup.badFrames; !bad.empty() && *bad.rbegin() >= plan.source().frameCount())
    notices.push_back(fmt::format("Frame {} is marked as bad, but the movie has no such frame.", *bad.rbegin()));
  for (const Edit& edit : unappliedEdits(lane, plan, markup))
    notices.push_back(fmt::format("The correction '{}' does not apply to this result.", textOf(edit)));
  return notices;
}

ExportReport exportPlan(Lane& lane, const Plan& plan, const ExportRequest& request, FrameRange range,
                        MovieChecker* checker, const Progress& progress) {
  const std::vector<std::string> ofMarkup = noticesOfMarkup(lane, plan, request.recipe.markup);
  ExportReport report;
  report.frames = range.count();
  report.derived = derivedValues(request.recipe, settled(request.recipe, plan));
  report.models = modelsOf(plan);
  report.series = seriesOf(plan.stages(), range.first, range.last);

  // The written stage comes first, and the tracked one last if a file of tracks needs it.
  std::vector<int> results{writtenNode(plan, writtenStage(request))};
  const int tracked = trackedStage(request.recipe);
  if (request.writesTracks() && writtenNode(plan, tracked) != results.front())
    results.push_back(writtenNode(plan, tracked));
  const auto lineage = tracked < 0 ? nullptr : lineageOf(*plan.stages()[trackerOf(plan, tracked)]);

  const SinkSpec spec = specOf(plan, results.front(), request, range, lane.engine());
  if (const std::size_t missing = spec.facts.missingFrames.size(); missing > 0)
    report.notices.push_back(
        fmt::format("{} of the frames were never acquired or are marked as bad. The result marks them as missing; "
                    "other programs will show zeros or NaN.",
                    missing));
  Outputs outputs(request, spec, specOf(plan, results.back(), request, range, lane.engine()), lineage);
  std::optional<Measurer> measurer;
  if (request.measures()) {
    measurer.emplace(lane, plan);
    report.tables = MovieTables::of(*measurer, plan.source().info(), request.reportsCells);
  }

  const auto write = [&](int frame, const FrameOutput& output) {
    addTimes(report, output);
    for (std::size_t stage = 0; stage < report.tables.size(); ++stage)
      report.tables[stage].add(frame, output.rows->tables[stage]);
    if (outputs.tables) outputs.tables->add(*output.rows);
    if (outputs.frames) outputs.frames->write(output.written);
    for (const auto& sink : outputs.tracks)
      for (int z = 0; z < output.tracked.depth(); ++z) sink->write(output.tracked.slice(z).data());
    if (progress) progress(exportingTask, static_cast<double>(frame - range.first + 1) / range.count());
  };
  const WrittenNodes written{outputs.frames ? results.front() : -1, request.writesTracks() ? results.back() : -1,
                             spec.type, outputs.tables.has_value()};
  std::vector<int> targets = measurer ? measurer->allTargets() : std::vector<int>();
  targets.insert(targets.end(), results.begin(), results.end());
  report.pace = runPass(lane, {exportingTask, plan, targets, framesIn(range)}, [&](Lane& own, int frame) -> Delivery {
    return [&, frame, output = makeOutput(own, plan, measurer ? &*measurer : nullptr, results, written, frame)] {
      write(frame, output);
    };
  });
  if (checker != nullptr)
    report.check = checker->finish([&](double /*share*/) { throwIfStopped(lane.worker().stopToken()); });

  report.notices = noticesOf(plan.source(), request.recipe) + report.notices + plan.validArea().specimen->notices +
                   report.check.notices() + noticesOf(plan) + ofMarkup;
  if (measurer) report.notices = report.notices + measurer->notices();
  const MovieInfo& movie = plan.source().info();
  for (MovieTables& tables : report.tables) tables.finish(report.check, movie, range);
  if (outputs.tables)
    outputs.tables->finish(report.tables, movie, range, request.recipe, {request.fit, report.check.unfit},
                           report.notices);
  if (request.beforeCommit) request.beforeCommit();
  if (outputs.frames) outputs.frames->commit();
  for (const auto& sink : outputs.tracks) sink->commit();
  if (outputs.tables) outputs.tables->commit();
  return report;
}

/// The request with only the stages that it needs, and with one that numbers a mask's objects for outlines.
ExportRequest completed(ExportRequest request) {
  Recipe& recipe = request.recipe;
  requireSound(recipe);
  const int stage = writtenStage(request);
  if (!request.measures() && !request.writesTracks() && std::ranges::count(measuredStages(recipe), stage) == 0) {
    recipe = recipe.upTo(stage + 1);
    request.stage.clear();
  }
  if (writesOutlines(request) && kindOf(recipe, stage) == Kind::Mask) {
    Stage numbering = recipe.makeStage("label");
    if (!request.stage.empty()) {
      numbering.input = std::exchange(request.stage, {});
      if (recipe.measure.empty()) recipe.measure = {recipe.stages.back().id};
    }
    recipe.stages.push_back(numbering);
  }
  return request;
}

}  // namespace

RateSummary ExportReport::rates(std::optional<FrameRange> fit) const {
  if (tables.empty()) return {{}, {}, {}};
  RateSummary summary(tables.front().frames, tables.front().rates, {fit, check.unfit});
  const Table& means = tables.front().meansOfTracks;
  for (std::size_t column = 0; column < means.columns.size(); ++column)
    summary.rates[means.columns[column].name] =
        std::isfinite(means.values[column]) ? Json(means.values[column]) : Json();
  return summary;
}

void refuseEarly(const ExportRequest& request) {
  tryOutputs(completed(request));
}

ExportReport exportMovie(Engine& engine, const ExportRequest& given, const Progress& progress,
                         const std::stop_token& stop) {
  const Stopwatch clock;
  const ExportRequest request = completed(given);
  const Source source = request.recipe.converts() ? request.source.keepingNonFinite() : request.source;
  const FrameRange range = request.range.value_or(FrameRange{0, source.frameCount() - 1});
  requireWithin(range, source.frameCount());
  // A name that cannot be written should fail before a long pass over the movie, not after it.
  tryOutputs(request);
  if (request.allChannels || request.allSlices) return exportRecording(request, range, progress, stop);
  const Plan sketch = sketchRecipe(engine, request.source, request.recipe);
  refuseWithoutMemory(engine, request, sketch);

  const Source sound = source.skipping(request.recipe.markup.badFrames);
  const Frame shown = specimenOf(engine, source, takesAllPixels(request.recipe))->shown;
  const auto checker = request.recipe.converts()
                           ? nullptr
                           : std::make_shared<MovieChecker>(sound, onlyFilters(sketch) ? Frame() : shown, range);
  Lane lane = Lane::inBackground(engine, stop);
  Plan plan = bindRecipe(lane, checker ? checkedBy(checker, sound) : sound, request.recipe, Passes::Finish, progress);
  const OnExit forgetting([&engine, bound = plan] { forgetKept(engine.cache(), bound); });
  if (onlyFilters(plan)) plan = withoutMending(plan, engine.kind());
  ExportReport report = exportPlan(lane, plan, request, range, checker.get(), progress);
  report.totalMs = clock.elapsedMs();
  return report;
}

}  // namespace cellreel
