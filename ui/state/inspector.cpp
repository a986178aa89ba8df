#include "ui/state/inspector.hpp"

#include "core/engine/field.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

// The view meets and reports whatever cannot be read.
Inspector::Inspector(Document& document, LivePreview& preview)
    : document_(document), preview_(preview), runner_([](const std::string& /*message*/) {}) {
  connect(&preview, &LivePreview::ticked, this, &Inspector::startIfDue);
  connect(&document, &Document::followingChanged, this, [this] {
    runner_.cancel();
    started_ = {};
  });
  connect(&preview, &LivePreview::silenced, this, [this] {
    runner_.cancel();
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
  runner_.restart([this, key = started_, source = document_.source(), allPixels = document_.recipe().allPixels,
                   engine = preview_.picture()->engine](const std::stop_token& stop) {
    const auto specimen = specimenOf(*engine, source, allPixels);
    post(this, [=, this] { adopt({}, {}, key == started_ ? specimen->notices : std::vector<std::string>()); });
    const auto check = checkOf(*engine, source, *specimen, [&](double /*share*/) { throwIfStopped(stop); });
    post(this, [=, this] {
      if (key == started_) adopt(key, *check, check->notices());
    });
  });
}

void Inspector::adopt(Key key, const MovieCheck& check, const std::vector<std::string>& notices) {
  done_ = key;
  check_ = check;
  for (const std::string& notice : notices) emit noticed(qt(notice));
  emit changed();
}

}  // namespace cellreel::ui
