#include "core/compute/worker.hpp"

#include "core/base/parallel.hpp"

namespace cellreel {

void sideBySide(Worker& worker, int count, const std::function<void(Worker&, int)>& work) {
  if (count == 1) work(worker, 0);
  if (count <= 1) return;
  worker.finish();
  parallelFor(count, [&](int task) {
    Worker& own = worker.helper(task);
    try {
      work(own, task);
    } catch (...) {
      own.finish();  // queued work may still be reading the caller's frames
      throw;
    }
    own.finish();
  });
}

}  // namespace cellreel
