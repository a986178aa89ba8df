#include "core/jobs/session/preview.hpp"

#include "core/engine/backend_choice.hpp"

namespace cellreel {
namespace {

/// A result that comes this soon makes the raw frame a mere flicker.
constexpr std::chrono::milliseconds rawFrameDelay{25};
/// Work on a frame that the user has left is dropped if it takes longer than this.
constexpr double patienceForAFrameMs = 50;
constexpr double patienceForAnEditMs = 400;
constexpr double slowViewMs = 100;

/// Background work starts only when the hand rests, since it competes with drawing for the cores and the GPU.
constexpr std::chrono::milliseconds restBeforeWorkAhead{50};
constexpr std::chrono::milliseconds restBeforeComparing{120};
constexpr double playbackBetweenComparisonsMs = 4000;

void ignore(const std::string& /*message*/) {}

}  // namespace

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
  Change change;
  if (latest_ && latest_->source.identity() == request.source.identity())
    change = {.source = false,
              .frame = latest_->spec.frame != request.spec.frame,
              .recipe = latest_->recipe != request.recipe};
  viewIsSlow_ = viewIsSlow_ || view_.runner().runningMs() > slowViewMs;
  const bool dropsView = change.source || viewIsTooSlowFor(change);
  latest_ = request;
  if (change.frame && !request.playing) scheduleRawFrame(request);
  // Cancelling wakes threads that wait for the mutex.
  lock.unlock();

  ahead_.runner().cancel();
  if (change.source || ((change.recipe || !request.compare) && compare_.runner().runningMs() > patienceForAnEditMs))
    compare_.runner().cancel();
  if (dropsView) view_.runner().cancel();
  view_.runner().submit([this, request](const std::stop_token& stop) { show(request, stop); });
}

bool Preview::viewIsTooSlowFor(Change change) {
  if (afterAGlimpse_ && (change.frame || change.recipe)) return true;
  const double runningMs = view_.runner().runningMs();
  return change.frame ? greater(runningMs, lastViewMs_) > patienceForAFrameMs
                      : runningMs > greater(patienceForAnEditMs, 2 * lastViewMs_);
}

void Preview::scheduleRawFrame(const PreviewRequest& request) {
  if (!behindSince_) behindSince_ = std::chrono::steady_clock::now();
  raw_.submitAndRest([this, request](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto due = behindSince_.value_or(std::chrono::steady_clock::now()) + rawFrameDelay;
    if (answered_.wait_until(lock, stop, due, [&] { return answeredSequence_ >= request.sequence; })) return;
    lock.unlock();
    const Recipe recipe = stagesOfRawFrame(request);
    // The CPU needs no driver to start, which brings the first picture sooner.
    const BackendChoice backend = recipe.stages.empty() ? BackendChoice::Cpu : backendFor(request);
    Lane& lane = raw_.laneOn(chooseEngine(engines_, backend, request.recipe, request.source.size()), stop);
    PictureSpec spec = request.spec;
    spec.rawOnly = true;
    Picture picture = makePicture(lane, bindRecipe(lane, request.source, recipe, Passes::UseFinished), spec).picture;
    picture.sequence = request.sequence;
    listener_.picture(picture);
  });
}

void Preview::scheduleWorkAhead(const PreviewRequest& request, Engine& engine) {
  if (request.playing) return;
  ahead_.submitAndRest([this, request, &engine](const std::stop_token& stop) {
    if (!staysLatest(request, restBeforeWorkAhead, stop)) return;
    Lane& lane = ahead_.laneOn(engine, stop);
    const Plan plan = bindRecipe(lane, request.source, request.recipe, Passes::UseFinished);
    if (request.shown < plan.stageCount() || plan.ends().size() > 1)
      listener_.details(detailsOf(request, plan, lane.evaluate(plan, plan.ends(), request.spec.frame), lane));
    if (const std::scoped_lock lock(mutex_); isLatest(request)) schedulePass(request, plan, engine);
    if (!plan.provisional()) fillCache(lane, plan, request);
  });
}

void Preview::scheduleComparison(const PreviewRequest& request, Engine& engine) {
  const bool due = !request.playing || sinceComparing_.elapsedMs() > playbackBetweenComparisonsMs;
  if (!request.compare || !due || engines_.gpu() == nullptr) return;
  sinceComparing_ = {};
  compare_.submitAndRest([this, request, &engine](const std::stop_token& stop) {
    if (!request.playing && !staysLatest(request, restBeforeComparing, stop)) return;
    Engine& other = engine.kind() == BackendKind::Gpu ? engines_.cpu() : engines_.requireGpu();
    listener_.comparison(compareBackends(compare_.laneOn(engine, stop), compare_.laneOn(other, stop), request));
  });
}

void Preview::schedulePass(const PreviewRequest& request, const Plan& plan, Engine& engine) {
  const auto waiting =
      std::ranges::find_if(plan.stages(), [](const auto& stage) { return static_cast<bool>(stage->awaited); });
  const bool none = waiting == plan.stages().end() || !request.passes;
  if (none && plan.stageCount() < std::ssize(request.recipe.stages)) return;
  const Key awaited = none ? Key() : (*waiting)->awaited;
  // The same pass goes on through edits of other stages, and one that failed is not tried again.
  if (std::exchange(runningPass_, awaited) == awaited) return;
  pass_.runner().cancel();
  if (none) return;
  const Recipe start = request.recipe.upTo(static_cast<int>(waiting - plan.stages().begin()) + 1);
  pass_.submitAndRest([this, source = request.source, start, &engine](const std::stop_token& stop) {
    const OnExit ending([this] { listener_.pass({}, 1); });
    bindRecipe(pass_.laneOn(engine, stop), source, start, Passes::Finish, listener_.pass);
  });
}

bool Preview::staysLatest(const PreviewRequest& request, std::chrono::milliseconds moment,
                          const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return !answered_.wait_for(lock, stop, moment, [&] { return !isLatest(request); }) && !stop.stop_requested();
}

BackendChoice Preview::backendFor(const PreviewRequest& request) const {
  const std::scoped_lock lock(mutex_);
  const bool overflows = request.backend == BackendChoice::Auto && overflowing_ == request.source.identity();
  return overflows ? BackendChoice::Cpu : request.backend;
}

void Preview::show(const PreviewRequest& request, const std::stop_token& stop) {
  Lane* tried = nullptr;
  runOrFallBack(engines_, backendFor(request), request.recipe, request.source.size(), [&](Engine& engine) {
    if (tried != nullptr) {
      tried->rest();
      const std::scoped_lock lock(mutex_);
      overflowing_ = request.source.identity();
    }
    tried = &view_.laneOn(engine, stop);
    showOn(*tried, request);
  });
}

bool Preview::showGlimpse(Lane& lane, const Plan& plan, const PreviewRequest& request) {
  std::unique_lock lock(mutex_);
  afterAGlimpse_ = false;
  if (!viewIsSlow_ || !request.seen || request.playing || lane.engine().kind() != BackendKind::Cpu) return true;
  lock.unlock();
  auto part = PartOfAFrame::around(lane, plan, *request.seen, request.spec.frame);
  if (!part || plan.source().skipped().contains(request.spec.frame)) return true;
  Picture picture = makePicture(lane, plan, request.spec, &*part).picture;
  picture.sequence = request.sequence;
  listener_.picture(picture);
  lock.lock();
  afterAGlimpse_ = true;
  return isLatest(request);
}

void Preview::showOn(Lane& lane, const PreviewRequest& request) {
  const Stopwatch clock;
  if (const bool ahead = request.playing && request.workAhead; ahead != lane.readsAhead())
    lane.setFramesAhead(ahead ? std::make_shared<FramesAhead>(lane.engine(), Priority::Interactive) : nullptr);
  const Plan plan = bindRecipe(lane, request.source, request.recipe.upTo(request.shown), Passes::UseFinished);
  if (!showGlimpse(lane, plan, request)) return;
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
    viewIsSlow_ = lastViewMs_ > slowViewMs;
    afterAGlimpse_ = false;
    answered_.notify_all();
  }
  listener_.picture(made.picture);

  RecipeDetails details = detailsOf(request, plan, made.evaluation, lane);
  details.readMs = made.evaluation.readMs;
  details.downloadMs = made.downloadMs;
  details.fromView = true;
  details.fellBack = backendFor(request) != request.backend;
  if (request.spec.withDistributions) addDistributions(lane.branch(), plan, request, details);
  listener_.details(details);

  const int frame = request.spec.frame;
  const bool steppedOn = std::exchange(lastShownFrame_, frame) + 1 == frame;
  std::unique_lock lock(mutex_);
  if (!isLatest(request)) return;
  schedulePass(request, plan, lane.engine());
  if (!request.workAhead) return;
  if (!details.fellBack) scheduleComparison(request, lane.engine());
  scheduleWorkAhead(request, lane.engine());
  const bool playsFast = request.playing && steppedOn && lastViewMs_ < patienceForAFrameMs;
  lock.unlock();
  if (playsFast && frame + 1 < request.source.frameCount()) primed_ = lane.evaluate(plan, {plan.output()}, frame + 1);
}

}  // namespace cellreel
