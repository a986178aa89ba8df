#include "core/engine/frames_ahead.hpp"

namespace cellreel {

Frame FramesAhead::read(Worker& worker, const Source& source, int frame) {
  constexpr int depth = 2;
  std::map<int, std::future<Frame>>& coming = bySource_[source.identity()];
  const int last = lesser(frame + depth, source.frameCount() - 1);
  std::erase_if(coming, [&](const auto& entry) { return entry.first < frame || entry.first > last; });
  for (int next = frame; next <= last; ++next) {
    if (coming.contains(next)) continue;
    coming[next] = std::async(next == frame ? std::launch::deferred : std::launch::async,
                              [source, next, host = worker.allocateForUpload(source.size(), source.type())] {
                                source.read(next, host);
                                return host;
                              });
  }
  return coming.extract(frame).mapped().get();
}

}  // namespace cellreel
