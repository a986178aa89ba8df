#include "core/jobs/export/pipeline.hpp"

#include <future>

#include "core/base/bounded_queue.hpp"
#include "core/base/on_exit.hpp"

namespace cellreel {

void runPipeline(Lane& lane, const Plan& plan, FrameRange range, const std::function<Frame(int)>& compute,
                 const std::function<void(int, const Frame&)>& write) {
  std::stop_source ended;
  std::exception_ptr error;
  const std::stop_callback forward(lane.worker().stopToken(), [&] { ended.request_stop(); });
  const auto guard = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (ended.request_stop()) error = std::current_exception();
    }
  };
  const auto read = [&](const Source& source, int frame) {
    Frame host = lane.worker().allocateForUpload(source.size(), source.type());
    source.read(frame, host);
    return host;
  };

  const int reach = plan.reaches({plan.output()}).front();
  const FrameRange toRead{greater(0, range.first - reach), lesser(plan.source().frameCount() - 1, range.last + reach)};
  BoundedQueue<Frame> waiting(framesInFlight - 1, ended.get_token());
  BoundedQueue<Frame> computed(framesInFlight - 1, ended.get_token());
  lane.setReader([&, own = plan.source().identity(), next = toRead.first](const Source& source, int frame) mutable {
    if (frame < next || source.identity() != own) return read(source, frame);
    Frame host;
    for (; next <= frame; ++next) host = waiting.pop();
    return host;
  });
  const OnExit restoring([&] { lane.setReader({}); });

  auto reader = std::async(std::launch::async, guard, [&] {
    for (int frame = toRead.first; frame <= toRead.last; ++frame) waiting.push(read(plan.source(), frame));
  });
  auto writer = std::async(std::launch::async, guard, [&] {
    for (int frame = range.first; frame <= range.last; ++frame) write(frame, computed.pop());
  });
  guard([&] {
    for (int frame = range.first; frame <= range.last; ++frame) computed.push(compute(frame));
  });
  writer.wait();
  const bool whole = ended.request_stop();  // the reader may hold frames that the cache made needless
  reader.wait();
  if (!whole) std::rethrow_exception(error ? error : std::make_exception_ptr(Cancelled()));
}

}  // namespace cellreel
