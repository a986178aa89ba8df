#include "core/jobs/export/pipeline.hpp"

#include <future>

#include "core/base/bounded_queue.hpp"
#include "core/base/on_exit.hpp"

namespace cellreel {

namespace {

/// The frames that one queue and its two ends hold at most.
constexpr std::size_t framesInFlight = 3;

/// One source's frames, read ahead in order.
struct ReadAhead {
  ReadAhead(const Source& of, FrameRange toRead, const std::stop_token& stop)
      : source(of), range(toRead), next(toRead.first), waiting(framesInFlight - 1, stop) {}

  Source source;
  FrameRange range;
  int next;
  BoundedQueue<Frame> waiting;
  std::future<void> thread;
};

}  // namespace

std::size_t queueBytesOf(const Plan& plan, const std::vector<int>& targets) {
  const std::vector<int> reaches = plan.reaches(targets);
  const auto bytesOf = [](const Node& node) { return node.framing.size.pixels() * bytesPerPixel(node.type); };
  std::size_t bytes = 0;
  for (std::size_t node = 0; node < reaches.size(); ++node)
    if (plan.nodes()[node].source && reaches[node] >= 0) bytes += bytesOf(plan.nodes()[node]);
  for (const int target : targets) bytes += bytesOf(plan.nodes()[target]);
  return framesInFlight * bytes;
}

void runPipeline(Lane& lane, const Plan& plan, const std::vector<int>& targets, FrameRange range,
                 const PipelineSteps& steps) {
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

  std::map<std::string, ReadAhead> readers;
  const std::vector<int> reaches = plan.reaches(targets);
  for (std::size_t node = 0; node < reaches.size(); ++node) {
    const auto& source = plan.nodes()[node].source;
    if (!source || reaches[node] < 0) continue;
    const FrameRange toRead{greater(0, range.first - reaches[node]),
                            lesser(source->frameCount() - 1, range.last + reaches[node])};
    readers.try_emplace(source->identity(), *source, toRead, ended.get_token());
  }
  lane.setReader([&](const Source& source, int frame) {
    const auto found = readers.find(source.identity());
    if (found == readers.end() || frame < found->second.next || frame > found->second.range.last)
      return read(source, frame);
    Frame host;
    for (ReadAhead& reader = found->second; reader.next <= frame; ++reader.next) host = reader.waiting.pop();
    return host;
  });
  const OnExit restoring([&] { lane.setReader({}); });

  BoundedQueue<Frame> toInspect(1, ended.get_token());
  const auto inspected = readers.find(plan.source().identity());
  const FrameRange seen = inspected == readers.end() ? FrameRange{0, -1} : inspected->second.range;
  auto inspector = std::async(std::launch::async, guard, [&] {
    for (int frame = seen.first; frame <= seen.last; ++frame) steps.inspect(frame, toInspect.pop());
  });
  for (auto& entry : readers)
    entry.second.thread = std::async(std::launch::async, guard, [&, &reader = entry.second] {
      for (int frame = reader.range.first; frame <= reader.range.last; ++frame) {
        const Frame pixels = read(reader.source, frame);
        reader.waiting.push(pixels);
        if (inspected != readers.end() && &reader == &inspected->second) toInspect.push(pixels);
      }
    });
  BoundedQueue<std::vector<Frame>> computed(framesInFlight - 1, ended.get_token());
  auto writer = std::async(std::launch::async, guard, [&] {
    for (int frame = range.first; frame <= range.last; ++frame) steps.write(frame, computed.pop());
  });
  guard([&] {
    for (int frame = range.first; frame <= range.last; ++frame) computed.push(steps.compute(frame));
  });
  writer.wait();
  const bool whole = ended.request_stop();  // a reader may hold frames that the cache made needless
  for (auto& [identity, reader] : readers) reader.thread.wait();
  inspector.wait();
  if (!whole) std::rethrow_exception(error ? error : std::make_exception_ptr(Cancelled()));
}

}  // namespace cellreel
