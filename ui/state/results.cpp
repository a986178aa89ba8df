#include "ui/state/results.hpp"

#include "core/engine/backend_choice.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Results::Results(Document& document, LivePreview& preview)
    : document_(document),
      preview_(preview),
      selection_(document, preview, *this),
      runner_(
          [this](const std::string& message) { post(this, [this, message] { emit statusChanged(qt(message)); }); }) {
  const auto outdate = [this] {
    ++round_;
    sinceChange_ = {};
    runner_.cancel();
    if (measures_) emit statusChanged(tr("These are the results of the chain before…"));
  };
  connect(&document, &Document::recipeChanged, this, outdate);
  connect(&document, &Document::movieChanged, this, [this, outdate] {
    adopt(nullptr, {});
    outdate();
  });
  connect(&preview, &LivePreview::ticked, this, &Results::startIfDue);
  connect(&preview, &LivePreview::silenced, this, [this] {
    runner_.cancel();
    started_ = done_;
    startedMeasuring_ = measuredRound_ == done_;
  });
}

void Results::startIfDue() {
  constexpr double restMs = 250;
  if (started_ == round_ && (startedMeasuring_ || !wanted_)) return;
  if (!wanted_ && document_.recipe().markup.edits.empty()) {
    if (std::exchange(done_, round_) != round_) adopt(nullptr, {});
    return;
  }
  // The view's own passes come first, and their findings are then there to be used.
  if (!document_.hasMovie() || !preview_.settled() || preview_.quiet() || sinceChange_.elapsedMs() < restMs) return;
  started_ = round_;
  startedMeasuring_ = wanted_;
  runner_.restart([this, source = document_.source(), recipe = document_.usableRecipe(), backend = preview_.backend(),
                   measuring = wanted_, round = round_](const std::stop_token& stop) {
    work(source, recipe, backend, measuring, round, stop);
  });
}

void Results::work(const Source& source, const Recipe& recipe, BackendChoice backend, bool measuring, u64 round,
                   const std::stop_token& stop) {
  const auto ifCurrent = [=, this](const std::function<void()>& act) {
    post(this, [=, this] {
      if (round == round_) act();
    });
  };
  Stopwatch sinceReport;
  const Progress progress = [&](const std::string& task, double share) {
    if (sinceReport.elapsedMs() < 100) return;
    sinceReport = {};
    ifCurrent([=, this] { emit statusChanged(QString("%1: %2%").arg(qt(task)).arg(qFloor(100 * share))); });
  };

  AllMeasures measures;
  std::vector<Edit> unapplied;
  QString status;
  try {
    runOrFallBack(preview_.engines(), chooseEngine(preview_.engines(), backend, recipe, source.size()), backend,
                  [&](Engine& engine) {
                    Lane lane = Lane::inBackground(engine, stop);
                    const Plan plan = bindRecipe(lane, source, recipe, Passes::Finish, progress);
                    unapplied = unappliedEdits(lane, plan, recipe.markup);
                    if (measuring)
                      measures = std::make_shared<const std::vector<MovieMeasures>>(measureMovie(lane, plan, progress));
                  });
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    status = error.what();
  }
  ifCurrent([=, this] {
    done_ = round;
    if (measuring) measuredRound_ = round;
    adopt(measures, unapplied);
    emit statusChanged(status);
  });
}

void Results::adopt(AllMeasures all, const std::vector<Edit>& unapplied) {
  const bool news =
      std::ranges::any_of(unapplied, [&](const Edit& edit) { return std::ranges::count(unapplied_, edit) == 0; });
  unapplied_ = unapplied;
  all_ = std::move(all);
  if (news)
    emit noticed(
        tr("Corrections that find no cell in this result: %1, such as the %2. They are kept, and listed under Results.")
            .arg(unapplied.size())
            .arg(qt(textOf(unapplied.back()))));
  chooseStage(chosen_);
}

std::vector<std::string> Results::stageIds() const {
  std::vector<std::string> ids;
  if (all_) std::ranges::transform(*all_, std::back_inserter(ids), &MovieMeasures::id);
  return ids;
}

void Results::chooseStage(const std::string& id) {
  chosen_ = id;
  measures_.reset();
  if (all_) {
    const auto found = std::ranges::find(*all_, chosen_, &MovieMeasures::id);
    measures_ = {all_, found == all_->end() ? &all_->front() : &*found};
  }
  selection_.findAgain();
  emit changed();
  emit selection_.changed();
}

}  // namespace cellreel::ui
