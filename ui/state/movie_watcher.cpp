#include "ui/state/movie_watcher.hpp"

namespace cellreel::ui {

MovieWatcher::MovieWatcher(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  connect(&document, &Document::movieChanged, &task_, &Task::cancel);
  connect(&task_, &Task::failed, &preview, &LivePreview::markStale);
  timer_.callOnTimeout(this, &MovieWatcher::look);
  timer_.start(1000);
}

void MovieWatcher::look() {
  if (preview_.picture() == nullptr || document_.following() || task_.running() || preview_.stale()) return;
  task_.restart([this, now = preview_.snapshot(), frame = preview_.picture()->frame](const Task::Run& run) {
    run.deliver([this, stamps = stampsOfFilesRead(now.recipe, now.source.info())] {
      if (anyRewritten(std::exchange(stamps_, stamps), stamps)) preview_.askAgain();
      emit filesSeen(stamps);
    });
    now.source.requireUnchanged(frame);
  });
}

}  // namespace cellreel::ui
