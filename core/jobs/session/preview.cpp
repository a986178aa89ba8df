#include "core/jobs/session/preview.hpp"

#include "core/base/on_exit.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/measuring/stage_tables.hpp"

namespace cellreel {
namespace {

/// A result that comes this soon makes the raw frame a mere flicker.
constexpr std::chrono::milliseconds rawFrameDelay{25};
/// Work on a frame that the user has left is dropped if it takes longer than this.
constexpr double patienceForAFrameMs = 50;
constexpr double patienceForAnEditMs = 400;

/// Background work starts only when the hand rests, since it competes with drawing for the cores and the GPU.
constexpr std::chrono::milliseconds restBeforeWorkAhead{50};
constexpr std::chrono::milliseconds restBeforeComparing{120};
constexpr double playbackBetweenComparisonsMs = 4000;

void ignore(const std::string& /*message*/) {}

ChainDetails detailsOf(const PreviewRequest& request, const Plan& plan, const Evaluation& evaluation,
                       const Engine& engine) {
  return {request.sequence, engine.kind(), plan.stages(), evaluation.stages, evaluation.uploadMs, {}, nullptr, {}};
}

void describeSelected(Lane& lane, const Plan& plan, const PreviewRequest& request, ChainDetails& details) {
  if (request.selected < 0 || !plan.stages()[request.selected]->enabled) return;
  const StageType& type = *plan.stages()[request.selected]->type;
  const bool inGreyLevels = std::ranges::count(type.parameters, Unit::Grey, &Parameter::unit) > 0;
  if (!inGreyLevels || plan.kindAt(plan.stages()[request.selected]->wiring.input) != Kind::Grey) return;
  const StageRun run = lane.runOf(plan, request.selected, request.spec.frame);
  details.selectedInput = distributionOf(lane.worker(), run.input());
  details.selectedId = plan.stages()[request.selected]->id;
  if (type.marks) details.marks = type.marks(run);
}

}  // namespace

Lane& Preview::Station::laneOn(Engine& engine, const std::stop_token& stop) {
  Lane& lane = lanes_.try_emplace(&engine, engine, options_).first->second;
  lane.worker().setStopToken(stop);
  return lane;
}

void Preview::Station::runAndRest(const std::function<void()>& work) {
  const OnExit resting([this] {
    for (auto& [engine, lane] : lanes_) lane.rest();
  });
  work();
}

// The view meets and reports whatever would stop the raw frame or the work ahead.
Preview::Preview(Engines& engines, PreviewListener listener)
    : engines_(engines),
      listener_(std::move(listener)),
      view_({Priority::Interactive, CachePolicy::ReadAndWrite, false}, listener_.failure),
      raw_({Priority::Interactive, CachePolicy::ReadAndWrite, true}, ignore),
      ahead_({Priority::Background, CachePolicy::ReadAndWrite, true}, ignore),
      compare_({Priority::Background, CachePolicy::ReadAndWrite, true},
               [this](const std::string& message) { listener_.failure("Cannot compare the backends. " + message); }),
      pass_({Priority::Background, CachePolicy::ReadOnly, false}, listener_.failure) {}

Preview::~Preview() {
  // The lanes start each other, so all stop before any is destroyed.
  cancel();
  for (Station* station : {&view_, &raw_, &ahead_, &compare_, &pass_}) station->runner().shutDown();
}

void Preview::cancel() {
  {
    const std::scoped_lock lock(mutex_);
    latest_.reset();
    runningPass_ = {};
  }
  for (Station* station : {&view_, &raw_, &ahead_, &compare_, &pass_}) station->runner().cancel();
}

bool Preview::idle() const {
  return !view_.busy() && !raw_.busy() && !ahead_.busy() && !compare_.busy() && !pass_.busy() && !view_.busy();
}

void Preview::request(const PreviewRequest& request) {
  std::unique_lock lock(mutex_);
  const bool otherSource = !latest_ || latest_->source.identity() != request.source.identity();
  const bool otherFrame = otherSource || latest_->spec.frame != request.spec.frame;
  const bool otherChain = otherSource || latest_->recipe != request.recipe || !request.compare;
  const double runningMs = view_.runner().runningMs();
  const bool tooSlow = otherFrame ? greater(runningMs, lastViewMs_) > patienceForAFrameMs
                                  : runningMs > greater(patienceForAnEditMs, 2 * lastViewMs_);
  const bool wantsRaw = otherFrame && !request.playing;
  if (wantsRaw && !behindSince_) behindSince_ = std::chrono::steady_clock::now();
  latest_ = request;
  lock.unlock();

  ahead_.runner().cancel();
  if (otherSource || (otherChain && compare_.runner().runningMs() > patienceForAnEditMs)) compare_.runner().cancel();
  if (otherSource || tooSlow) view_.runner().cancel();
  view_.runner().submit([this, request](const std::stop_token& stop) { show(request, stop); });
  if (wantsRaw)
    raw_.runner().submit(
        [this, request](const std::stop_token& stop) { raw_.runAndRest([&] { showRaw(request, stop); }); });
}

Engine& Preview::engineFor(const PreviewRequest& request) {
  return overflowsGpu(request) ? engines_.cpu()
                               : chooseEngine(engines_, request.backend, request.recipe, request.source.size());
}

bool Preview::overflowsGpu(const PreviewRequest& request) const {
  const std::scoped_lock lock(mutex_);
  return request.backend == BackendChoice::Auto && overflowing_ == request.source.identity();
}

void Preview::show(const PreviewRequest& request, const std::stop_token& stop) {
  Engine& chosen = engineFor(request);
  runOrFallBack(engines_, chosen, request.backend, [&](Engine& engine) {
    if (&engine != &chosen) {
      view_.laneOn(chosen, stop).rest();
      const std::scoped_lock lock(mutex_);
      overflowing_ = request.source.identity();
    }
    showOn(engine, request, stop);
  });
}

void Preview::showOn(Engine& engine, const PreviewRequest& request, const std::stop_token& stop) {
  const Stopwatch clock;
  Lane& lane = view_.laneOn(engine, stop);
  if (const bool ahead = request.playing && request.workAhead; ahead != lane.readsAhead())
    lane.setFramesAhead(ahead ? std::make_shared<FramesAhead>(engine, Priority::Interactive) : nullptr);
  Plan plan = bindRecipe(lane, request.source, request.recipe.upTo(greater(request.spec.shown, request.selected + 1)),
                         Passes::UseFinished);
  MadePicture made = makePicture(lane, plan, request.spec);
  made.picture.sequence = request.sequence;
  // The frame was computed for this request, so its times are not marked as cached.
  if (const auto primed = std::exchange(primed_, {});
      primed && primed->frames.front().data() == made.evaluation.frames.back().data())
    made.evaluation = *primed;
  {
    const std::scoped_lock lock(mutex_);
    answeredSequence_ = request.sequence;
    behindSince_.reset();
    if (made.evaluation.computed > 0) lastViewMs_ = clock.elapsedMs();
    answered_.notify_all();
  }
  listener_.picture(made.picture);

  ChainDetails details = detailsOf(request, plan, made.evaluation, engine);
  details.readMs = made.evaluation.readMs;
  details.downloadMs = made.downloadMs;
  details.fromView = true;
  details.fellBack = overflowsGpu(request);
  if (request.spec.withDistributions) {
    Lane side = lane.branch();
    describeSelected(side, plan, request, details);
    for (const int stage : plan.measured())
      if (plan.kindAt(stage) == Kind::Labels)
        details.columns[plan.stages()[stage]->id] = columnsOf(subjectOf(plan, stage), request.source.info());
  }
  listener_.details(details);
  startAwaitedPass(request, plan, engine);

  const bool steppedOn = std::exchange(lastShownFrame_, request.spec.frame) + 1 == request.spec.frame;
  std::unique_lock lock(mutex_);
  if (!latest_ || latest_->sequence != request.sequence || !request.workAhead) return;
  const bool comparisonDue = !request.playing || sinceComparing_.elapsedMs() > playbackBetweenComparisonsMs;
  if (request.compare && comparisonDue && !details.fellBack && engines_.gpu() != nullptr) {
    sinceComparing_ = {};
    compare_.runner().submit([this, request, &engine](const std::stop_token& own) {
      if (request.playing || staysLatest(request, restBeforeComparing, own))
        compare_.runAndRest([&] { compare(request, engine, own); });
    });
  }
  if (!request.playing)
    ahead_.runner().submit([this, request, &engine](const std::stop_token& own) {
      if (staysLatest(request, restBeforeWorkAhead, own)) ahead_.runAndRest([&] { workAhead(request, engine, own); });
    });
  const bool fast = lastViewMs_ < patienceForAFrameMs;
  lock.unlock();
  if (request.playing && steppedOn && fast) prime(lane, plan, request);
}

bool Preview::staysLatest(const PreviewRequest& request, std::chrono::milliseconds moment,
                          const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return !answered_.wait_for(lock, stop, moment, [&] { return !latest_ || latest_->sequence != request.sequence; }) &&
         !stop.stop_requested();
}

void Preview::prime(Lane& lane, const Plan& plan, const PreviewRequest& request) {
  if (request.spec.frame + 1 < request.source.frameCount())
    primed_ = lane.evaluate(plan, {plan.outputOf(request.spec.shown - 1)}, request.spec.frame + 1);
}

void Preview::showRaw(const PreviewRequest& request, const std::stop_token& stop) {
  const auto answered = [&] { return answeredSequence_ >= request.sequence; };
  {
    std::unique_lock lock(mutex_);
    if (answered_.wait_until(lock, stop, behindSince_.value_or(std::chrono::steady_clock::now()) + rawFrameDelay,
                             answered))
      return;
  }
  // Only stages that move pixels or choose a channel matter here, and binding the later ones could take a while.
  PictureSpec spec = request.spec;
  spec.rawOnly = true;
  const auto matters = [](const StageType& type) { return type.motion || type.source; };
  while (spec.shown > 0 && !matters(*request.recipe.stages[spec.shown - 1].type)) --spec.shown;
  // The CPU needs no driver to start, which brings the first picture sooner.
  Lane& lane = raw_.laneOn(spec.shown > 0 ? engineFor(request) : engines_.cpu(), stop);
  Plan plan = bindRecipe(lane, request.source, request.recipe.upTo(spec.shown), Passes::UseFinished);
  Picture picture = makePicture(lane, plan, spec).picture;
  picture.sequence = request.sequence;
  listener_.picture(picture);
}

void Preview::workAhead(const PreviewRequest& request, Engine& engine, const std::stop_token& stop) {
  Lane& lane = ahead_.laneOn(engine, stop);
  const Plan plan = bindRecipe(lane, request.source, request.recipe, Passes::UseFinished);
  if (request.spec.shown < plan.stageCount() || plan.ends().size() > 1)
    listener_.details(detailsOf(request, plan, lane.evaluate(plan, plan.ends(), request.spec.frame), engine));
  startAwaitedPass(request, plan, engine);
  if (plan.provisional()) return;
  // Filling more than half of the cache would push out the frame being tuned.
  std::size_t bytesPerFrame = 0;
  for (const Node& node : plan.nodes()) bytesPerFrame += node.framing.size.pixels() * bytesPerPixel(node.type);

  const int frames = request.source.frameCount();
  const std::size_t fitting = lesser<std::size_t>(engine.cache().usage().roomBytes / 2 / bytesPerFrame, frames);
  for (std::size_t step = 1; step < fitting; ++step)
    lane.evaluate(plan, {plan.outputOf(request.spec.shown - 1)},
                  static_cast<int>((request.spec.frame + step) % frames));
}

void Preview::compare(const PreviewRequest& request, Engine& engine, const std::stop_token& stop) {
  Engine& gpu = engines_.requireGpu();
  Engine& other = &engine == &gpu ? engines_.cpu() : gpu;
  // One plan gives both backends the same derived values.
  const Plan plan = bindRecipe(compare_.laneOn(engine, stop), request.source, request.recipe, Passes::UseFinished);
  const Evaluation evaluation = compare_.laneOn(other, stop).evaluate(plan, plan.ends(), request.spec.frame);
  const Frame own = compare_.laneOn(engine, stop).frameOf(plan, plan.output(), request.spec.frame);
  // The CPU's result goes up, so that no image has to come down.
  Worker& worker = compare_.laneOn(gpu, stop).worker();
  const auto found = worker
                         .readTable<op::Disagreement>(
                             worker.run(op::Compare{worker.upload(own), worker.upload(evaluation.frames.back())}))
                         .front();
  listener_.comparison({other.kind(), evaluation.stages, evaluation.uploadMs, own.kind(),
                        found.pixels / static_cast<double>(own.size().pixels()),
                        found.pixels > 0 ? fromOrderedKey(found.largestKey) : 0});
}

void Preview::startAwaitedPass(const PreviewRequest& request, const Plan& plan, Engine& engine) {
  const auto waiting =
      std::ranges::find_if(plan.stages(), [](const auto& stage) { return static_cast<bool>(stage->awaited); });
  const bool none = waiting == plan.stages().end() || !request.passes;
  const std::scoped_lock lock(mutex_);
  if (!latest_ || latest_->sequence != request.sequence ||
      (none && plan.stageCount() < std::ssize(request.recipe.stages)))
    return;
  const Key awaited = none ? Key() : (*waiting)->awaited;
  // The same pass goes on through edits of other stages, and one that failed is not tried again.
  if (std::exchange(runningPass_, awaited) == awaited) return;
  pass_.runner().cancel();
  if (none) return;
  const Recipe start = request.recipe.upTo(static_cast<int>(waiting - plan.stages().begin()) + 1);
  pass_.runner().submit([this, source = request.source, start, &engine](const std::stop_token& stop) {
    const OnExit ending([this] { listener_.pass({}, 1); });
    pass_.runAndRest([&] { bindRecipe(pass_.laneOn(engine, stop), source, start, Passes::Finish, listener_.pass); });
  });
}

}  // namespace cellreel
