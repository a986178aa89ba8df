#include "ui/state/raw_job.hpp"

#include "core/engine/backend_choice.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

RawJob::RawJob(Document& document, LivePreview& preview)
    : document_(document), preview_(preview), runner_([this](const std::string& message) {
        post(this, [this, message] { emit statusChanged(qt(message)); });
      }) {}

void RawJob::cancel() {
  ++round_;
  runner_.cancel();
}

void RawJob::restart(const Work& work) {
  cancel();
  follow(work);
}

Key RawJob::frames() const {
  Recipe moves = upToTheLastMove(document_.usableRecipe());
  moves.markup.edits.clear();
  return keyOf(document_.source().identity(), jsonText(toJson(moves), -1));
}

void RawJob::follow(const Work& work) {
  runner_.submit([this, work, source = document_.source(), recipe = document_.usableRecipe(),
                  backend = preview_.backend(), round = round_](const std::stop_token& stop) {
    const auto ifCurrent = [=, this](const std::function<void()>& act) {
      post(this, [=, this] {
        if (round == round_) act();
      });
    };
    Stopwatch sinceReport;
    Lane lane = Lane::inBackground(chooseEngine(preview_.engines(), backend, recipe, source.size()), stop);
    RawFrames frames(lane, source, recipe, [&](const std::string& task, double share) {
      if (sinceReport.elapsedMs() < 100) return;
      sinceReport = {};
      ifCurrent([=, this] { emit statusChanged(QString("%1: %2%").arg(qt(task)).arg(qFloor(100 * share))); });
    });
    ifCurrent([this, show = work(frames)] {
      emit statusChanged({});
      show();
    });
  });
}

}  // namespace cellreel::ui
