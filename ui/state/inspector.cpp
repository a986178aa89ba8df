#include "ui/state/inspector.hpp"

#include "core/engine/valid_area.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

// The view meets and reports whatever cannot be read.
Inspector::Inspector(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  connect(&preview, &LivePreview::ticked, this, &Inspector::startIfDue);
  connect(&document, &Document::followingChanged, this, [this] {
    task_.cancel();
    started_ = {};
  });
  connect(&preview, &LivePreview::silenced, this, [this] {
    task_.cancel();
    started_ = done_;
  });
}

Key Inspector::wanted() const {
  return document_.hasMovie() ? keyOf(document_.source().identity(), document_.recipe().allPixels) : Key();
}

void Inspector::startIfDue() {
  if (started_ == wanted() || preview_.picture() == nullptr || preview_.quiet() || document_.following()) return;
  started_ = wanted();
  adopt({}, {}, {});
  task_.restart([this, key = started_, source = document_.source(), allPixels = document_.recipe().allPixels,
                 engine = preview_.picture()->engine](const Task::Run& run) {
    const auto specimen = specimenOf(*engine, source, allPixels);
    run.deliver([=, this] { adopt({}, {}, specimen->notices); });
    const auto check = checkOf(*engine, source, *specimen, [&](double /*share*/) { throwIfStopped(run.stop); });
    run.deliver([=, this] { adopt(key, *check, check->notices()); });
  });
}

void Inspector::adopt(Key key, const MovieCheck& check, const std::vector<std::string>& notices) {
  done_ = key;
  check_ = check;
  for (const std::string& notice : notices) emit noticed(qt(notice));
  emit changed();
}

}  // namespace cellreel::ui
