#pragma once

#include <future>
#include <map>

#include "core/compute/worker.hpp"
#include "core/formats/source.hpp"

namespace cellreel {

/// Reads the frames after the one that is asked for on other threads, for a lane that goes through a movie in order.
class FramesAhead {
 public:
  Frame read(Worker& worker, const Source& source, int frame);
  /// Waits for the reads that are under way.
  void clear() { bySource_.clear(); }

 private:
  std::map<std::string, std::map<int, std::future<Frame>>> bySource_;
};

}  // namespace cellreel
