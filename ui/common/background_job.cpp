#include "ui/common/background_job.hpp"

#include "core/base/error.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

BackgroundJob::BackgroundJob() : runner_([this](const std::string& message) { end(Outcome::Failed, qt(message)); }) {}

void BackgroundJob::start(const Work& work) {
  if (std::exchange(running_, true)) return;
  stop_ = {};
  runner_.submit([this, work, source = stop_](const std::stop_token& closing) mutable {
    const std::stop_callback onClosing(closing, [&] { source.request_stop(); });
    try {
      end(Outcome::Done, work(source.get_token()));
    } catch (const Cancelled&) {
      end(Outcome::Cancelled, {});
    }
  });
}

void BackgroundJob::end(Outcome outcome, const QString& message) {
  post(this, [=, this] {
    running_ = false;
    emit ended(outcome, message);
  });
}

}  // namespace cellreel::ui
