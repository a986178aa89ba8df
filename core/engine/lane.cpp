#include "core/engine/lane.hpp"

#include <algorithm>

#include "core/base/stopwatch.hpp"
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

template <class FrameOf>
StageRun makeRun(Worker& worker, const Plan& plan, const Node& node, int frame, const FrameOf& frameOf) {
  StageRun run{worker, node.stage->arguments, node.stage->findings, {}, {}, frame};
  if (node.stage->included) run.included = worker.upload(node.stage->included);
  for (const int other : framesAround(frame, node.reach, plan.source().frameCount()))
    run.window.push_back(frameOf(node.input, other));
  for (const auto& [name, other] : node.named) run.named[name] = frameOf(other, frame);
  return run;
}

}  // namespace

Lane::Lane(Engine& engine, LaneOptions options)
    : Lane(engine, options, engine.backend().makeWorker(options.priority)) {}

Lane::Lane(Engine& engine, LaneOptions options, std::shared_ptr<Worker> worker)
    : engine_(engine), options_(options), worker_(std::move(worker)) {}

Lane Lane::inBackground(Engine& engine, const std::stop_token& stop) {
  Lane lane(engine, {Priority::Background, CachePolicy::ReadOnly, false});
  lane.worker().setStopToken(stop);
  return lane;
}

Lane Lane::branch() const {
  return {engine_, options_, worker_};
}

void Lane::rest() {
  window_.clear();
  reservations_.clear();
  reservedBytes_ = 0;
}

void Lane::reserve(const Plan& plan, const std::vector<int>& targets) {
  const std::size_t bytes = plan.workingSetBytes(targets);
  if (bytes == reservedBytes_) return;
  reservations_.clear();
  reservedBytes_ = 0;
  reservations_.push_back(engine_.cache().reserve(bytes, options_.optional ? bytes : 0));
  if (engine_.kind() == BackendKind::Gpu) {
    // Each source frame passes through pinned memory.
    const std::vector<int> reaches = plan.reaches(targets);
    std::size_t pinnedBytes = 0;
    for (std::size_t node = 0; node < reaches.size(); ++node)
      if (const auto& source = plan.nodes()[node].source; source && reaches[node] >= 0)
        pinnedBytes += lesser(2 * reaches[node] + 1, source->frameCount()) * source->size().pixels() *
                       bytesPerPixel(source->type());
    reservations_.push_back(engine_.hostCache().reserve(pinnedBytes));
  }
  reservedBytes_ = bytes;
}

void Lane::keepWindow(const Plan& plan, const std::vector<int>& reaches, int frame) {
  std::erase_if(window_, [&](const auto& entry) {
    const auto node = std::ranges::find(plan.nodes(), entry.first.at(0), &Node::key);
    return node == plan.nodes().end() || std::abs(entry.first.frame - frame) > reaches[node - plan.nodes().begin()];
  });
}

Lane::Needs Lane::gather(const Plan& plan, const std::vector<int>& targets, int frame) {
  Needs needs(plan.nodes().size());
  for (const int target : targets) needs[target].try_emplace(frame);
  for (auto index = std::ssize(needs) - 1; index >= 0; --index) {
    const Node& node = plan.nodes()[index];
    for (auto& [time, found] : needs[index]) {
      if (const auto held = window_.find(node.key.at(time)); held != window_.end())
        found = held->second;
      else if (const auto cached =
                   options_.cache == CachePolicy::Bypass ? nullptr : engine_.cache().find<Frame>(node.key.at(time)))
        found = *cached;
      if (found || node.source) continue;
      for (const int other : framesAround(time, node.reach, plan.source().frameCount()))
        needs[node.input].try_emplace(other);
      for (const auto& [name, other] : node.named) needs[other].try_emplace(time);
    }
  }
  return needs;
}

Lane::Step Lane::compute(const Plan& plan, Needs& needs, int node, int frame) {
  throwIfStopped(worker_->stopToken());
  const Node& planned = plan.nodes()[node];
  Step step{node, frame};
  Frame& result = needs[node].at(frame);
  if (const auto& source = planned.source) {
    const Stopwatch reading;
    const Frame host = reader_ ? reader_(*source, frame) : worker_->allocateForUpload(source->size(), source->type());
    if (!reader_) source->read(frame, host);
    step.readMs = reading.elapsedMs();
    step.startMark = worker_->mark();
    result = worker_->upload(host);
  } else {
    const StageRun run =
        makeRun(*worker_, plan, planned, frame, [&](int other, int time) { return needs[other].at(time); });
    step.startMark = worker_->mark();
    result = planned.stage->type->run(run);
  }
  step.endMark = worker_->mark();
  // A short queue lets the view's work in between.
  if (options_.priority == Priority::Background) worker_->finish();
  return step;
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
  Needs needs = gather(plan, targets, frame);
  std::vector<Step> steps;
  try {
    for (int node = 0; node < std::ssize(needs); ++node)
      for (const auto& [time, found] : needs[node])
        if (!found) steps.push_back(compute(plan, needs, node, time));
  } catch (...) {
    worker_->finish();  // queued work may still be reading other lanes' frames
    throw;
  }
  worker_->finish();

  Evaluation evaluation;
  for (const int target : targets) evaluation.frames.push_back(needs[target].at(frame));
  for (std::size_t node = 0; node < needs.size(); ++node)
    for (const auto& [time, found] : needs[node])
      if (reaches[node] > 0) window_[plan.nodes()[node].key.at(time)] = found;
  if (options_.cache == CachePolicy::ReadAndWrite)
    for (const Step& step : steps) {
      // A mended frame is quicker to make again than its room is worth.
      if (const auto& stage = plan.nodes()[step.node].stage; stage && stage->type == &stages::mending()) continue;
      const Frame& result = needs[step.node].at(step.frame);
      engine_.cache().keep(plan.nodes()[step.node].key.at(step.frame), std::make_shared<const Frame>(result),
                           result.bytes());
    }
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
    if (!plan.nodes()[step.node].source) continue;
    evaluation.readMs = evaluation.readMs.value_or(0) + step.readMs / runs;
    if (engine_.kind() == BackendKind::Gpu) evaluation.uploadMs = evaluation.uploadMs.value_or(0) + ms;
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
  return makeRun(*worker_, plan, plan.nodes()[node], frame,
                 [&](int other, int time) { return frameOf(plan, other, time); });
}

}  // namespace cellreel
