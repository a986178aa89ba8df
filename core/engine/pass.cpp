#include "core/engine/pass.hpp"

#include <deque>

#include "core/base/bounded_queue.hpp"
#include "core/base/on_exit.hpp"

namespace cellreel {
namespace {

using FrameWork = std::function<Delivery(Lane&, int frame)>;

/// The results that one lane and its queue hold: one in the making, one waiting, and one being delivered.
constexpr std::size_t resultsInFlight = 3;

std::size_t bytesInFlight(const Pass& pass) {
  std::size_t bytes = 0;
  for (const int target : std::set(pass.targets.begin(), pass.targets.end()))
    bytes += pass.plan.nodes()[target].framing.size.pixels() * bytesPerPixel(pass.plan.nodes()[target].type);
  return resultsInFlight * bytes;
}

/// Lanes that took turns would make a video seek back and forth.
bool needsOneLane(const Pass& pass) {
  const std::vector<int> reaches = pass.plan.reaches(pass.targets);
  for (std::size_t node = 0; node < reaches.size(); ++node)
    if (const auto& source = pass.plan.nodes()[node].source; reaches[node] >= 0 && source && source->info().readsInTurn)
      return true;
  return false;
}

/// More lanes fill the gaps in which one waits for the GPU, or has too little work for all cores.
int laneCountFor(Engine& engine, const Pass& pass) {
  // With small frames, the host's part of the work outweighs the GPU's.
  constexpr std::size_t smallFrame = 1U << 20U;
  const bool isSmall = pass.plan.framing().size.pixels() < smallFrame;
  constexpr int framesWorthALane = 4;
  const int threads = engine.backend().threads();
  const int shareOfThreads = (isSmall ? lesser(12, threads * 3 / 4) : lesser(6, threads / 2)) / engine.passes();
  const int useful = needsOneLane(pass)
                         ? 1
                         : greater(1, lesser(shareOfThreads, static_cast<int>(pass.frames.size()) / framesWorthALane));
  const std::size_t fitting =
      lesser(engine.cache().spareBytes() / (pass.plan.workingSetBytes(pass.targets) + bytesInFlight(pass)),
             engine.hostCache().spareBytes() / (2 * bytesInFlight(pass)));
  return static_cast<int>(lesser<std::size_t>(useful, fitting));
}

/// A lane on a thread of its own, which takes every `stride`th frame.
class PassLane {
 public:
  PassLane(Lane lane, const Pass& pass, const std::stop_token& stop)
      : lane_(std::move(lane)), pass_(pass), done_(1, stop) {
    lane_.worker().setStopToken(stop);
    lane_.reserve(pass.plan, pass.targets);
    for (Cache* cache : std::set{&lane_.engine().cache(), &lane_.engine().hostCache()})
      room_.push_back(cache->reserve(bytesInFlight(pass)));
  }

  void start(std::size_t first, std::size_t stride, const FrameWork& work, PaceMeter& meter) {
    thread_ = std::async(std::launch::async, [=, this, &work, &meter] {
      Arena threads(lane_.engine().backend().threads(), lane_.priority());
      for (std::size_t index = first; index < pass_.frames.size(); index += stride) {
        Delivery delivery;
        try {
          threads.execute([&] { delivery = work(lane_, pass_.frames[index]); });
          lane_.worker().finish();
        } catch (...) {
          done_.push([error = std::current_exception()] { std::rethrow_exception(error); });
          return;
        }
        const Stopwatch waiting;
        done_.push(std::move(delivery));
        meter.add(pass_.delivering, 0, waiting.elapsedMs());
      }
    });
  }

  Delivery next() { return done_.pop(); }

 private:
  Lane lane_;
  const Pass& pass_;
  std::vector<Cache::Reservation> room_;
  BoundedQueue<Delivery> done_;
  /// Last, so that it is waited for first.
  std::future<void> thread_;
};

void runSideBySide(const Lane& model, const Pass& pass, int count, const FrameWork& work,
                   const std::shared_ptr<PaceMeter>& meter) {
  Engine& engine = model.engine();
  const int reach = std::ranges::max(pass.plan.reaches(pass.targets));
  const auto ahead = std::make_shared<FramesAhead>(engine, model.priority(), pass.frames.back() + reach);
  const auto window = reach > 0 && count > 1 ? std::make_shared<SharedWindow>() : nullptr;
  std::stop_source ended;
  const std::stop_callback forward(model.worker().stopToken(), [&] { ended.request_stop(); });
  std::deque<PassLane> lanes;
  const OnExit ending([&] { ended.request_stop(); });
  for (int index = 0; index < count; ++index) {
    Lane lane = model.twin(divideUp(engine.backend().threads(), count));
    lane.setFramesAhead(ahead);
    lane.shareWindow(window);
    lane.setMeter(meter);
    lanes.emplace_back(std::move(lane), pass, ended.get_token());
  }
  for (int index = 0; index < count; ++index) lanes[index].start(index, count, work, *meter);
  for (std::size_t index = 0; index < pass.frames.size(); ++index) {
    throwIfStopped(ended.get_token());
    const Delivery delivery = lanes[index % count].next();
    if (window) window->dropBefore(pass.frames[index] + 1 - reach);
    const Stopwatch clock;
    delivery();
    meter->add(pass.delivering, clock.elapsedMs(), 0);
    meter->countFrame();
  }
}

void runInTurn(Lane& lane, const Pass& pass, const FrameWork& work, const std::shared_ptr<PaceMeter>& meter) {
  lane.setMeter(meter);
  const OnExit ending([&] { lane.setMeter(nullptr); });
  for (const int frame : pass.frames) {
    throwIfStopped(lane.worker().stopToken());
    const Delivery delivery = work(lane, frame);
    const Stopwatch clock;
    delivery();
    meter->add(pass.delivering, clock.elapsedMs(), clock.elapsedMs());
    meter->countFrame();
  }
}

}  // namespace

Pace runPass(Lane& lane, const Pass& pass, const FrameWork& work) {
  if (pass.frames.empty()) return {};
  Engine& engine = lane.engine();
  const auto meter = std::make_shared<PaceMeter>(pass.task);
  engine.setLatestPass(meter);
  ++engine.passes();
  const OnExit ending([&] { --engine.passes(); });
  // The other lanes may read what this one has queued.
  lane.worker().finish();
  lane.rest();
  if (const int count = laneCountFor(engine, pass); count > 0)
    runSideBySide(lane, pass, count, work, meter);
  else
    runInTurn(lane, pass, work, meter);
  return meter->pace();
}

}  // namespace cellreel
