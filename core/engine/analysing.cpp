#include "core/engine/analysing.hpp"

#include "core/compute/slices.hpp"
#include "core/engine/measuring/input_tables.hpp"
#include "core/engine/pass.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {
namespace {

/// `prepare` gets the frames of the pass's first and last target.
void forEachInput(Lane& lane, const Pass& pass,
                  const std::function<Delivery(Worker&, int, const Frame&, const Frame&)>& prepare) {
  // The pass reads ahead for itself.
  lane.setFramesAhead(nullptr);
  // What a delivery has queued may read the frames that go with it. Small ones share a wait.
  constexpr std::size_t bytesWorthAWait = 4U << 20U;
  std::vector<std::pair<Frame, Delivery>> delivered;
  runPass(lane, pass, [&](Lane& own, int frame) -> Delivery {
    const std::vector<Frame> made = own.evaluate(pass.plan, pass.targets, frame).frames;
    return [&, input = made.front(), delivery = own.timed(Activity::Computing, [&] {
      return prepare(own.worker(), frame, made.front(), made.back());
    })] {
      delivered.emplace_back(input, delivery).second();
      if (delivered.size() * input.bytes() < bytesWorthAWait) return;
      lane.worker().finish();
      delivered.clear();
    };
  });
  lane.worker().finish();
}

/// Shows an analysis one slice of each volume. The result refers to both arguments.
AnalysisRun onSlice(const AnalysisRun& whole, const Source& flat) {
  const auto cut = [z = flat.z()](Worker& worker, const Frame& volume) { return sliceOf(worker, volume, z); };
  return {.worker = whole.worker,
          .arguments = whole.arguments,
          .known = whole.known,
          .source = flat,
          .frameCount = whole.frameCount,
          .sampleFrames = whole.sampleFrames,
          .framing = {whole.framing.size.slice(), whole.framing.corner, whole.framing.step},
          .input = [&, cut](int frame) { return cut(whole.worker, whole.input(frame)); },
          .forEachInput =
              [&, cut](const auto& frames, const auto& prepare) {
                whole.forEachInput(frames, [&](Worker& worker, int frame, const Frame& input) {
                  return prepare(worker, frame, cut(worker, input));
                });
              },
          .forEachInputOnTheMovie = {},
          .named = [&, cut](const std::string& port, int frame) { return cut(whole.worker, whole.named(port, frame)); },
          .channel = [&, cut](int channel, int frame) { return cut(whole.worker, whole.channel(channel, frame)); },
          .report = whole.report,
          .has = whole.has,
          .contentOf = whole.contentOf,
          .tables = whole.tables,
          .included = cut(whole.worker, whole.included),
          .tracking = {},
          .inputIsRaw = whole.inputIsRaw,
          .inputChannel = whole.inputChannel};
}

}  // namespace

Findings analyse(Lane& lane, const Plan& plan, const BoundStage& stage, const Analysis& analysis,
                 const InputNodes& inputs, const TrackingInput& tracking, const Progress& progress) {
  lane.rest();
  Lane main = analysis.reading == Reading::WholeMovie ? lane.branchForAnalysis() : lane.branch();
  Lane side = lane.branch();
  // The analysis works on each frame after its lane has finished, and another lane may own that frame.
  std::map<int, Frame> borrowed;
  const auto fetch = [&](Lane& own, int node, int frame) { return borrowed[node] = own.frameOf(plan, node, frame); };
  const Source& source = plan.source();
  const Node& read = plan.nodes()[inputs.input];
  const int inputChannel = plan.channelOf(stage.wiring.input).value_or(source.channel());
  AnalysisRun run{
      .worker = lane.worker(),
      .arguments = stage.arguments,
      .known = stage.findings,
      .source = source,
      .frameCount = source.frameCount(),
      .sampleFrames = sampleFramesOf(plan),
      .framing = stage.framing,
      .input = [&](int frame) { return fetch(main, inputs.input, frame); },
      .forEachInput =
          [&](const auto& frames, const auto& prepare) {
            forEachInput(main, {analysis.name, plan, {inputs.input}, frames, Activity::Computing},
                         [&](Worker& worker, int frame, const Frame& input, const Frame& /*same*/) {
                           return prepare(worker, frame, input);
                         });
          },
      .forEachInputOnTheMovie =
          [&](const auto& frames, const auto& prepare) {
            forEachInput(
                main,
                {analysis.name, plan, {inputs.input, plan.channel(inputChannel).shown}, frames, Activity::Computing},
                prepare);
          },
      .named =
          [&](const std::string& port, int frame) {
            return inputs.named.contains(port) ? fetch(side, inputs.named.at(port), frame) : Frame();
          },
      .channel =
          [&](int channel, int frame) {
            return fetch(side, plan.channel(source.with({channel, {}}).channel()).mended, frame);
          },
      .report =
          [&](double share) {
            if (progress) progress(analysis.name, share);
          },
      .has = [&](int frame) { return plan.has(inputs.input, frame); },
      .contentOf = [&](int frame) { return plan.contentsAt(frame)[inputs.input]; },
      .tables = lane.engine().tables(),
      .included = stage.included ? lane.worker().upload(stage.included) : Frame(),
      .tracking = tracking,
      .inputIsRaw = read.source || read.stage->type == &stages::mending(),
      .inputChannel = inputChannel};
  if (stage.type->ports.tables)
    run.measures = {stage.columns, plan.subjectOf(stage.wiring.input).numbers,
                    [&](const auto& columns) {
                      main.setFramesAhead(nullptr);
                      return tracesOf(main, plan, stage.wiring.input, columns, analysis.name, run.report);
                    },
                    plan.subjectOf(stage.wiring.input).tracked};
  const BoundStage* finder = stage.has(Role::Tracks) ? plan.stages().at(stage.numbering.value()).get() : nullptr;
  if (finder != nullptr && finder->type->geometry.locate)
    run.tracking.locate = [&](int frame, const std::vector<Point>& centres) {
      const Frame input = fetch(side, plan.finalOf(finder->wiring.input), frame);
      return finder->type->geometry.locate(lane.worker(), finder->arguments, input, centres);
    };
  const auto runOnASlice = [&] {
    const int z = tellingSliceOf(run.worker, fetch(side, inputs.input, run.frameCount / 2));
    return analysis.run(onSlice(run, source.with({{}, z})));
  };
  Findings findings = source.isVolume() && stage.worksBySlice() ? runOnASlice() : analysis.run(run);
  lane.worker().finish();
  return findings;
}

}  // namespace cellreel
