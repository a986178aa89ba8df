#include "core/engine/lane.hpp"

#include <algorithm>

#include "core/base/on_exit.hpp"
#include "core/base/stopwatch.hpp"
#include "core/engine/kept_frames.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {
namespace {

/// Before the first frame and after the last, the nearest one repeats.
std::vector<int> framesAround(int frame, int reach, int frameCount) {
  std::vector<int> frames;
  for (int other = frame - reach; other <= frame + reach; ++other) frames.push_back(clamped(other, 0, frameCount - 1));
  return frames;
}

Key keyOfTime(const Node& node) {
  return keyOf("last time", node.key);
}

StageRun withRegions(StageRun run, const Node& node) {
  if (node.stage->included) run.included = run.worker.upload(node.stage->included);
  return run;
}

}  // namespace

StageRun runOfNode(Worker& worker, const Plan& plan, const Node& node, int frame,
                   const std::function<Frame(int, int)>& frameOf) {
  StageRun run{.worker = worker,
               .arguments = node.stage->arguments,
               .findings = node.stage->findings,
               .frame = frame,
               .frameCount = plan.source().frameCount()};
  for (const int other : framesAround(frame, node.reach, plan.source().frameCount()))
    run.window.push_back(frameOf(node.input, other));
  for (const auto& [name, other] : node.named) run.named[name] = frameOf(other, frame);
  return run;
}

Lane::Lane(Engine& engine, LaneOptions options)
    : Lane(engine, options, engine.backend().makeWorker(options.priority)) {}

Lane::Lane(Engine& engine, LaneOptions options, std::shared_ptr<Worker> worker)
    : engine_(engine),
      options_(options),
      worker_(std::move(worker)),
      readers_(std::make_shared<Arena>(engine.backend().threads(), options.priority)) {}

Lane Lane::inBackground(Engine& engine, const std::stop_token& stop) {
  Lane lane(engine, {Priority::Background, CachePolicy::ReadOnly, false});
  lane.worker().setStopToken(stop);
  return lane;
}

Lane Lane::branch() const {
  return {engine_, options_, worker_};
}

Lane Lane::branchForAnalysis() const {
  Lane lane = branch();
  if (options_.cache == CachePolicy::ReadOnly) lane.options_.cache = CachePolicy::BeforeAnotherPass;
  lane.ahead_ = std::make_shared<FramesAhead>(engine_, options_.priority);
  return lane;
}

Lane Lane::twin(int threads) const {
  return {engine_, options_, engine_.backend().makeWorkerOn(threads, options_.priority)};
}

void Lane::rest() {
  window_.clear();
  worker_->prepare(0);
  reservations_.clear();
  reservedBytes_ = 0;
}

void Lane::reserve(const Plan& plan, const std::vector<int>& targets) {
  blocks_.reset();
  if (plan.source().isVolume() && !options_.optional) {
    const Cache::Usage usage = engine_.cache().usage();
    blocks_ = Blocks::fitting(plan, targets, usage.budgetBytes + reservedBytes_ - usage.reservedBytes);
  }
  const std::size_t bytes = blocks_ ? blocks_->workingSetBytes() : plan.workingSetBytes(targets);
  if (bytes == reservedBytes_) return;
  reservations_.clear();
  reservedBytes_ = 0;
  reservations_.push_back(engine_.cache().reserve(bytes, options_.optional ? bytes : 0));
  if (engine_.kind() == BackendKind::Gpu) {
    // Each source frame passes through pinned memory.
    const std::vector<int> reaches = plan.reaches(targets);
    std::size_t pinnedBytes = 0;
    for (std::size_t node = 0; node < reaches.size(); ++node)
      if (const auto& source = plan.nodes()[node].source;
          source && reaches[node] >= 0 && (!blocks_ || blocks_->holdsWhole(static_cast<int>(node))))
        pinnedBytes += lesser(2 * reaches[node] + 1, source->frameCount()) * source->size().pixels() *
                       bytesPerPixel(source->type());
    reservations_.push_back(engine_.hostCache().reserve(pinnedBytes));
  }
  reservedBytes_ = bytes;
}

void Lane::keepWindow(const Plan& plan, const std::vector<int>& reaches, int frame) {
  std::erase_if(window_, [&](const auto& entry) {
    const auto node = std::ranges::find(plan.nodes(), entry.first.at(0), &Node::key);
    return node == plan.nodes().end() ||
           std::abs(entry.first.frame - node->frameFor(frame)) > reaches[node - plan.nodes().begin()];
  });
}

Frame Lane::findReady(const Node& node, int frame) {
  if (const auto held = window_.find(node.key.at(frame)); held != window_.end()) return held->second;
  if (node.source && engine_.kind() == BackendKind::Gpu)
    if (Frame resident = node.source->readOnDevice(*worker_, frame)) return resident;
  if (options_.cache == CachePolicy::Bypass) return {};
  if (const auto cached = engine_.cache().find<Frame>(node.key.at(frame))) return *cached;
  return findKept(engine_.cache(), *worker_, node, frame, borrowed_.emplace_back());
}

Lane::Needs Lane::gather(const Plan& plan, const std::vector<int>& targets, int frame,
                         std::optional<SharedWindow::Turn>& turn) {
  const std::vector<int> reaches = turn ? plan.reaches(targets) : std::vector<int>();
  Needs needs(plan.nodes().size());
  const auto need = [&](int node, int time) { needs[node].try_emplace(plan.nodes()[node].frameFor(time)); };
  for (const int target : targets) need(target, frame);
  for (auto index = static_cast<int>(needs.size()) - 1; index >= 0; --index) {
    const Node& node = plan.nodes()[index];
    for (auto& [time, found] : needs[index]) found = findReady(node, time);
    if (turn && reaches[index] > 0)
      std::erase_if(needs[index], [&](const auto& entry) {
        return !entry.second && turn->leavesToAnother(index, node.key.at(entry.first));
      });
    for (const auto& [time, found] : needs[index]) {
      if (found || node.source) continue;
      for (const int other : framesAround(time, node.reach, plan.source().frameCount())) need(node.input, other);
      for (const auto& [name, other] : node.named) need(other, time);
    }
  }
  return needs;
}

std::map<int, ReadFrame> Lane::read(const Source& source, const std::map<int, Frame>& needed) {
  std::map<int, ReadFrame> frames;
  for (const auto& [time, found] : needed)
    if (!found) frames.try_emplace(time);
  if (frames.empty()) return frames;

  const Stopwatch waiting;
  const bool inTurn = source.info().readsInTurn;
  const int last = frames.rbegin()->first;
  if (ahead_ && !inTurn) ahead_->startAfter(*worker_, source, last);
  std::vector<int> ownWork;
  for (auto& [time, frame] : frames) {
    const auto early = ahead_ ? ahead_->take(source, time) : std::nullopt;
    frame = early ? *early : ReadFrame{worker_->allocateForUpload(source.size(), source.type())};
    if (!early) ownWork.push_back(time);
  }

  // After a seek, all frames of a temporal window are missing.
  const auto count = static_cast<int>(ownWork.size());
  const auto readStretch = [&](int first, int end) {
    for (const int time : std::span(ownWork).subspan(first, end - first)) {
      throwIfStopped(worker_->stopToken());
      const Stopwatch clock;
      source.read(time, frames.at(time).pixels);
      frames.at(time).readMs = clock.elapsedMs();
    }
  };
  if (count > 0) readers_->execute([&] { parallelInStretches(count, inTurn ? count : 1, readStretch); });
  if (ahead_ && inTurn) ahead_->startAfter(*worker_, source, last);
  if (meter_) meter_->add(Activity::Reading, 0, waiting.elapsedMs());
  return frames;
}

Frame Lane::runStage(const Plan& plan, const Needs& needs, int node, int frame) {
  const auto wholeOf = [&](int other, int time) { return needs[other].at(plan.nodes()[other].frameFor(time)); };
  const auto runOf = [&](int own, int time, const auto& frameOf) {
    return runOfNode(*worker_, plan, plan.nodes()[own], time, frameOf);
  };
  if (blocks_ && blocks_->assembles(node)) return blocks_->assemble(*worker_, plan, node, frame, {wholeOf, runOf});
  const Node& planned = plan.nodes()[node];
  StageRun run = withRegions(runOf(node, frame, wholeOf), planned);
  if (planned.stage->measured) run.measures = planned.stage->measured->tableFor(run);
  return planned.stage->type->runOn(run);
}

void Lane::compute(const Plan& plan, Needs& needs, int node, std::vector<Step>& steps) {
  if (blocks_ && !blocks_->holdsWhole(node)) return;
  const Node& planned = plan.nodes()[node];
  const auto hostFrames = planned.source ? read(*planned.source, needs[node]) : std::map<int, ReadFrame>();
  for (auto& [frame, result] : needs[node]) {
    if (result) continue;
    throwIfStopped(worker_->stopToken());
    Step step{node, frame};
    if (planned.source) step.readMs = hostFrames.at(frame).readMs;
    step.startMark = worker_->mark();
    result = planned.source ? worker_->upload(hostFrames.at(frame).pixels) : runStage(plan, needs, node, frame);
    step.endMark = worker_->mark();
    // A short queue lets the view's work in between.
    if (options_.priority == Priority::Background) worker_->finish();
    steps.push_back(step);
  }
}

void Lane::keep(const Plan& plan, const Needs& needs, const std::vector<Step>& steps) {
  std::map<int, std::map<int, Frame>> byFrame;
  for (const Step& step : steps) {
    const Node& node = plan.nodes()[step.node];
    // A mended frame is quicker to make again than its room is worth.
    if (node.stage && node.stage->type == &stages::mending()) continue;
    const Frame& result = needs[step.node].at(step.frame);
    if (options_.cache == CachePolicy::ReadAndWrite)
      engine_.cache().keep(node.key.at(step.frame), std::make_shared<const Frame>(result), result.bytes());
    if (options_.cache == CachePolicy::BeforeAnotherPass) byFrame[step.frame][step.node] = result;
  }
  for (const auto& [frame, byNode] : byFrame) keepForNextPass(engine_.cache(), *worker_, plan, frame, byNode);
}

Evaluation Lane::evaluate(const Plan& plan, const std::vector<int>& targets, int frame) {
  while (true) {
    reserve(plan, targets);
    try {
      return attempt(plan, targets, frame);
    } catch (const GpuMemoryError&) {
      // Another program has taken memory that the budget counted on.
      if (!engine_.cache().shrink()) throw;
    }
  }
}

Evaluation Lane::attempt(const Plan& plan, const std::vector<int>& targets, int frame) {
  const std::vector<int> reaches = plan.reaches(targets);
  keepWindow(plan, reaches, frame);
  worker_->prepare(reservedBytes_);
  worker_->forgetMarks();
  Needs needs;
  std::vector<Step> steps;
  const OnExit returning([this] { borrowed_.clear(); });
  std::optional<SharedWindow::Turn> turn;
  if (sharedWindow_ && !blocks_) turn.emplace(*sharedWindow_);
  try {
    needs = gather(plan, targets, frame, turn);
    for (int node = 0; node < std::ssize(needs); ++node) {
      compute(plan, needs, node, steps);
      if (!turn || reaches[node] <= 0) continue;
      worker_->finish();
      turn->exchange(node, needs[node]);
    }
  } catch (...) {
    if (turn) turn->fail(std::current_exception());
    worker_->finish();  // queued work may still be reading other lanes' frames
    throw;
  }
  worker_->finish();

  Evaluation evaluation;
  for (const int target : targets) evaluation.frames.push_back(needs[target].at(plan.nodes()[target].frameFor(frame)));
  for (std::size_t node = 0; node < needs.size(); ++node)
    for (const auto& [time, found] : needs[node])
      if (found && (reaches[node] > 0 || plan.nodes()[node].held)) window_[plan.nodes()[node].key.at(time)] = found;
  keep(plan, needs, steps);
  time(plan, steps, evaluation);
  return evaluation;
}

void Lane::time(const Plan& plan, const std::vector<Step>& steps, Evaluation& evaluation) {
  evaluation.computed = static_cast<int>(steps.size());
  // After a seek a node runs for several frames; their mean is its cost in steady play.
  std::map<int, double> meanMs;
  for (const Step& step : steps) {
    const auto runs = static_cast<double>(std::ranges::count(steps, step.node, &Step::node));
    const double ms = worker_->elapsedMs(step.startMark, step.endMark) / runs;
    meanMs[step.node] += ms;
    const bool reads = plan.nodes()[step.node].source.has_value();
    const bool uploads = reads && engine_.kind() == BackendKind::Gpu;
    if (meter_ && reads) meter_->add(Activity::Reading, step.readMs, 0);
    if (meter_ && (uploads || !reads))
      meter_->add(uploads ? Activity::Transfer : Activity::Computing, ms * runs, ms * runs);
    if (!reads) continue;
    evaluation.readMs = evaluation.readMs.value_or(0) + step.readMs / runs;
    if (uploads) evaluation.uploadMs = evaluation.uploadMs.value_or(0) + ms;
  }
  for (const auto& [node, ms] : meanMs)
    engine_.tables().keep(keyOfTime(plan.nodes()[node]), std::make_shared<const double>(ms), sizeof ms);
  const auto msOf = [&](int node) -> std::optional<double> {
    if (meanMs.contains(node)) return meanMs.at(node);
    const auto last = engine_.tables().find<double>(keyOfTime(plan.nodes()[node]));
    return last ? std::optional(*last) : std::nullopt;
  };
  for (int stage = 0; stage < plan.stageCount(); ++stage) {
    if (!plan.stages()[stage]->enabled) continue;
    const auto isOwn = [&](int node) { return node != plan.inputOf(stage) && !plan.nodes()[node].source; };
    StageTime total{plan.stages()[stage]->id, {}, !meanMs.contains(plan.outputOf(stage))};
    if (!isOwn(plan.outputOf(stage))) total.ms = 0;
    for (int node = plan.outputOf(stage); isOwn(node); node = plan.nodes()[node].input)
      if (const auto ms = msOf(node)) total.ms = total.ms.value_or(0) + *ms;
    evaluation.stages.push_back(total);
  }
}

StageRun Lane::runOf(const Plan& plan, int stage, int frame) {
  int node = plan.outputOf(stage);
  while (plan.nodes()[node].input != plan.inputOf(stage)) node = plan.nodes()[node].input;
  const Node& first = plan.nodes()[node];
  return withRegions(
      runOfNode(*worker_, plan, first, frame, [&](int other, int time) { return frameOf(plan, other, time); }), first);
}

}  // namespace cellreel
