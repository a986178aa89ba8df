#include "core/jobs/export/export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <set>

#include "core/base/stopwatch.hpp"
#include "core/engine/recipe/chain_check.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/sinks.hpp"
#include "core/jobs/export/ctc_sink.hpp"
#include "core/jobs/export/pipeline.hpp"
#include "core/jobs/export/table_files.hpp"
#include "core/results/series.hpp"
#include "core/results/summary.hpp"

namespace cellreel {
namespace {

/// Labels are written with 16 bits, which every viewer shows, unless one turns out not to fit.
class LabelsNeed32Bits : public std::exception {};

bool converts(const Recipe& recipe) {
  return std::ranges::none_of(recipe.stages, &Stage::enabled);
}

SampleType storedType(const Plan& plan, bool wideLabels) {
  const PixelType type = plan.nodes()[plan.output()].type;
  if (type == PixelType::F32) return SampleType::Float32;
  if (type == PixelType::U32 && wideLabels) return SampleType::UInt32;
  const bool bytes =
      type == PixelType::U8 || (plan.output() == 0 && plan.source().info().sampleType == SampleType::UInt8);
  return bytes ? SampleType::UInt8 : SampleType::UInt16;
}

template <class From, class To>
void writeNarrowed(FrameSink& sink, const Frame& frame) {
  const auto values = frame.values<const From>();
  if (std::ranges::max(values) > std::numeric_limits<To>::max()) throw LabelsNeed32Bits();
  sink.write(std::vector<To>(values.begin(), values.end()).data());
}

void writeFrame(FrameSink& sink, const Frame& frame, SampleType type) {
  if (bytesPerSample(type) == bytesPerPixel(frame.type()))
    sink.write(frame.data());
  else if (type == SampleType::UInt8)
    writeNarrowed<u16, u8>(sink, frame);
  else
    writeNarrowed<u32, u16>(sink, frame);
}

/// What is written for a frame that was never acquired.
Frame blankLike(const Frame& frame) {
  Frame blank = Frame::onHost(frame.size(), frame.type());
  std::memset(blank.data(), 0, blank.bytes());
  if (frame.type() == PixelType::F32) std::ranges::fill(blank.values<float>(), NAN);
  return blank;
}

FrameFacts factsOf(const Source& source, FrameRange range) {
  const MovieInfo& info = source.info();
  FrameFacts facts{range.count(), info.calibration, {}, {}};
  for (int frame = range.first; frame <= range.last; ++frame) {
    if (!info.timesS.empty()) facts.timesS.push_back(info.timesS[frame]);
    if (!source.has(frame)) facts.missingFrames.push_back(frame - range.first);
  }
  return facts;
}

void addTimes(ExportReport& report, const Evaluation& evaluation) {
  report.uploadMs += evaluation.uploadMs.value_or(0) / report.frames;
  report.stages.resize(evaluation.stages.size());
  for (std::size_t index = 0; index < report.stages.size(); ++index)
    report.stages[index] = {
        evaluation.stages[index].id,
        report.stages[index].ms.value_or(0) + evaluation.stages[index].ms.value_or(0) / report.frames, false};
}

/// The files of one export.
struct Outputs {
  Outputs(const ExportRequest& request, const SinkSpec& spec, const std::shared_ptr<const Lineage>& lineage) {
    if (!request.path.empty()) frames = openSink(request.path, spec, request.overwrite);
    if (!request.ctc.empty()) ctc = openCtcSink(request.ctc, spec, lineage, request.overwrite);
    if (!request.table.empty()) tables.emplace(request.table, request.recipe.has(trackType), request.overwrite);
  }

  std::unique_ptr<FrameSink> frames;
  std::unique_ptr<FrameSink> ctc;
  std::optional<TableFiles> tables;
};

std::vector<Path> pathsOf(const ExportRequest& request) {
  std::vector<Path> paths{request.path, request.ctc.empty() ? Path() : request.ctc / "mask###.tif"};
  if (!request.table.empty()) std::ranges::copy(TableFiles::namesFor(request.table), std::back_inserter(paths));
  return paths;
}

void refuseEarly(const ExportRequest& request) {
  const Kind kind = resultKindOf(request.recipe);
  if (!request.ctc.empty() && (!request.recipe.has(trackType) || kind != Kind::Labels))
    throw InputError("The Cell Tracking Challenge's format needs tracks. End the chain with a track stage.");
  refuseClashes(request);
  for (const Path& path : pathsOf(request)) refuseToReplace(request.source.info(), path);
  const Outputs tried(request, {request.source.size(), SampleType::UInt8, kind, 0, {1, {}, {}, {}}, {}, {}}, nullptr);
}

std::size_t queueBytesOf(const Plan& plan) {
  const Source& source = plan.source();
  return framesInFlight * source.size().pixels() *
         (bytesPerPixel(source.type()) + bytesPerPixel(plan.nodes()[plan.output()].type));
}

/// Asks for all at once, since a refusal on the way would name only the memory of that step.
void refuseWithoutMemory(Engine& engine, const ExportRequest& request) {
  requireSound(request.recipe);
  Plan sketch(engine, request.source);
  for (const Stage& stage : request.recipe.stages)
    sketch.append(engine, {stage.type, stage.id, stage.enabled, stage.arguments, {}});
  std::vector<int> targets{sketch.output()};
  for (int channel = 0; !request.table.empty() && channel < request.source.info().channels; ++channel)
    targets.push_back(
        sketch.addRegistered(engine, request.source.with({channel, {}}).keepingNonFinite(), sketch.stageCount()));
  engine.cache().reserve(sketch.workingSetBytes(targets) +
                         (engine.kind() == BackendKind::Cpu ? queueBytesOf(sketch) : 0));
}

ExportReport exportPlan(Lane& lane, Plan plan, const ExportRequest& request, FrameRange range, bool wideLabels,
                        const Progress& progress) {
  ExportReport report;
  report.frames = range.count();
  report.derived = derivedValues(request.recipe, settled(request.recipe, plan));
  report.series = seriesOf(plan.stages(), range.first, range.last);
  Recipe recipe = request.recipe;
  if (plan.source().info().channels > 1) recipe.selection.channel = plan.source().channel();
  if (plan.source().info().slices > 1) recipe.selection.z = plan.source().z();
  Json provenance{{"program", "Cellreel " CELLREEL_VERSION},
                  {"backend", nameOf(lane.engine().kind())},
                  {"first_frame", range.first},
                  {"derived", report.derived},
                  {"recipe", toJson(recipe)}};
  const Source& source = plan.source();
  const FrameFacts facts = factsOf(source, range);
  addFacts(provenance, facts);
  if (!facts.missingFrames.empty())
    report.notices.push_back(
        fmt::format("{} of the frames were never acquired or are marked as bad. The result marks them as missing; "
                    "other programs will show "
                    "zeros or NaN.",
                    facts.missingFrames.size()));
  const bool named = source.channel() >= 0 && source.channel() < std::ssize(source.info().channelNames);
  const SinkSpec spec{source.size(),
                      storedType(plan, wideLabels),
                      kindOf(plan.nodes()[plan.output()].type),
                      range.first,
                      facts,
                      named ? source.info().channelNames[source.channel()] : "",
                      jsonText(provenance, -1)};
  Outputs outputs(request, spec, lineageOf(plan));
  std::optional<Measurer> measurer;
  if (outputs.tables) report.measured = measurer.emplace(lane, plan, request.recipe.markup).empty().frame;
  const bool writesFrames = outputs.frames || outputs.ctc;

  const auto compute = [&](int frame) {
    std::vector<int> targets = measurer ? measurer->targetsAt(frame) : std::vector<int>();
    targets.push_back(plan.output());
    const Evaluation evaluation = lane.evaluate(plan, targets, frame);
    addTimes(report, evaluation);
    if (measurer) {
      const FrameMeasures measures = measurer->measure(frame, evaluation.frames);
      outputs.tables->add(measures.cells);
      report.measured.append(measures.frame);
    }
    const Stopwatch downloading;
    Frame host = writesFrames ? lane.worker().download(evaluation.frames.back()) : Frame();
    report.downloadMs += downloading.elapsedMs() / range.count();
    if (progress) progress(exportingTask, static_cast<double>(frame - range.first + 1) / range.count());
    return host;
  };
  runPipeline(lane, plan, range, compute, [&](int frame, const Frame& computed) {
    const Frame result = !writesFrames || source.has(frame) ? computed : blankLike(computed);
    if (outputs.frames) writeFrame(*outputs.frames, result, spec.type);
    if (outputs.ctc) outputs.ctc->write(result.data());
  });

  if (outputs.tables)
    outputs.tables->finish(report.measured,
                           lineageOf(plan) ? trackTable(*lineageOf(plan), source.info(), range) : Table());
  if (outputs.frames) outputs.frames->commit();
  if (outputs.ctc) outputs.ctc->commit();
  if (outputs.tables) outputs.tables->commit();
  return report;
}

}  // namespace

void refuseClashes(const ExportRequest& request, std::vector<Path> others) {
  std::ranges::copy(pathsOf(request), std::back_inserter(others));
  others.push_back(request.ctc);
  std::set<Path> seen;
  for (const Path& path : others)
    if (!path.empty() && !seen.insert(resolved(path)).second)
      throw InputError(fmt::format("{} is named for two things. Give each result a name of its own.", inQuotes(path)));
}

void refuseToReplace(const MovieInfo& movie, const Path& path) {
  if (path.empty() || movie.files.empty()) return;
  std::error_code ignored;
  const bool store = std::filesystem::is_directory(movie.files.front(), ignored);
  if (const auto frames = NumberedName::in(path);
      frames && !store && movie.files.size() > 1 &&
      resolved(frames->folder) == resolved(movie.files.front()).parent_path())
    throw InputError(
        fmt::format("{} would be part of the movie, whose frames lie there. Choose another folder.", inQuotes(path)));
  const auto asFolder = [](const Path& of) { return (resolved(of) / "").string(); };
  std::set<std::string> replaced;
  if (std::filesystem::is_regular_file(path, ignored)) replaced.insert(asFolder(path));
  for (const Path& old : replacedBy(path)) replaced.insert(asFolder(old));
  if (replaced.empty() && !store) return;
  const std::string target = asFolder(path);
  // A hard link needs no check: a new file takes over the name, and the movie keeps its own.
  for (const Path& file : movie.files)
    if (const std::string own = asFolder(file); replaced.contains(own) || target.starts_with(own) ||
                                                (extensionOf(resolved(path)) == ".zarr" && own.starts_with(target)))
      throw InputError(fmt::format("{} is part of the movie itself. Choose another name.", inQuotes(path)));
}

ExportReport exportMovie(Engine& engine, const ExportRequest& given, const Progress& progress,
                         const std::stop_token& stop) {
  const Stopwatch clock;
  ExportRequest request = given;
  const bool outlines = !request.path.empty() && formatOf(request.path) == OutputFormat::RoiSet;
  if (outlines && resultKindOf(request.recipe) == Kind::Mask)
    request.recipe.stages.push_back(request.recipe.makeStage("label"));
  const Source source = converts(request.recipe) ? request.source.keepingNonFinite() : request.source;
  const FrameRange range = request.range.value_or(FrameRange{0, source.frameCount() - 1});
  if (range.first < 0 || range.last < range.first || range.last >= source.frameCount())
    throw InputError(fmt::format("There are no frames {} to {}: the movie has frames 0 to {}.", range.first, range.last,
                                 source.frameCount() - 1));
  // A name that cannot be written should fail before a long pass over the movie, not after it.
  refuseEarly(request);
  refuseWithoutMemory(engine, request);

  Lane lane = Lane::inBackground(engine, stop);
  const Plan plan = bindRecipe(lane, source, request.recipe, Passes::Finish, progress);
  const auto queues = engine.hostCache().reserve(queueBytesOf(plan));
  lane.reserve(plan, {plan.output()});
  const std::vector<Edit> unapplied = unappliedEdits(lane, plan, request.recipe.markup);
  ExportReport report;
  try {
    report = exportPlan(lane, plan, request, range, outlines, progress);
  } catch (const LabelsNeed32Bits&) {
    report = exportPlan(lane, plan, request, range, true, progress);
  }
  std::ranges::copy(source.notices(), std::inserter(report.notices, report.notices.begin()));
  std::ranges::copy(noticesOf(plan), std::back_inserter(report.notices));
  if (const auto& bad = request.recipe.markup.badFrames; !bad.empty() && *bad.rbegin() >= source.frameCount())
    report.notices.push_back(fmt::format("Frame {} is marked as bad, but the movie has no such frame.", *bad.rbegin()));
  for (const Edit& edit : unapplied)
    report.notices.push_back(fmt::format("The correction '{}' does not apply to this result.", textOf(edit)));
  report.totalMs = clock.elapsedMs();
  return report;
}

}  // namespace cellreel
