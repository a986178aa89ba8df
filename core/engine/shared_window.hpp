#pragma once

#include <future>
#include <map>
#include <mutex>

#include "core/base/key.hpp"
#include "core/compute/frame.hpp"

namespace cellreel {

/// The temporal window of lanes that take turns with the frames. The first lane to need a frame makes it, and the
/// others wait for that. Safe from any thread.
class SharedWindow {
 public:
  /// One lane's part in one evaluation.
  class Turn {
   public:
    explicit Turn(SharedWindow& window) : window_(window) {}

    /// True if another lane makes the frame. If not, this one has promised to.
    bool leavesToAnother(int node, Key key);
    /// Hands over the node's promised frames, which must be finished, and then waits for the others and adds them. So
    /// long as all lanes go through the nodes in order, none waits for one that waits for it.
    void exchange(int node, std::map<int, Frame>& frames);
    /// The lanes that wait for this one get its error, and whoever asks next makes its frames.
    void fail(const std::exception_ptr& error);

   private:
    SharedWindow& window_;
    std::map<int, std::map<Key, std::promise<Frame>>> promised_;
    std::map<int, std::map<int, std::shared_future<Frame>>> awaited_;
  };

  void dropBefore(int frame);

 private:
  std::mutex mutex_;
  /// By node too, or a lane could wait for what it has promised for a later node with the same key.
  std::map<std::pair<Key, int>, std::shared_future<Frame>> frames_;
};

}  // namespace cellreel
