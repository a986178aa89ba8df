#include "ui/state/results.hpp"

#include "core/bench/backend_choice.hpp"
#include "core/markup/cell_edits.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Results::Results(Document& document, LivePreview& preview)
    : document_(document),
      preview_(preview),
      picker_([this](const std::string& message) { post(this, [this, message] { emit noticed(qt(message)); }); }),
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
    selected_ = {};
    adopt(nullptr, {});
    outdate();
  });
  connect(&document, &Document::frameChanged, this, &Results::follow);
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

  std::shared_ptr<const MovieMeasures> measures;
  std::vector<Edit> unapplied;
  QString status;
  try {
    runOrFallBack(preview_.engines(), chooseEngine(preview_.engines(), backend, recipe, source.size()), backend,
                  [&](Engine& engine) {
                    Lane lane = Lane::inBackground(engine, stop);
                    const Plan plan = bindRecipe(lane, source, recipe, Passes::Finish, progress);
                    unapplied = unappliedEdits(lane, plan, recipe.markup);
                    if (measuring)
                      measures =
                          std::make_shared<const MovieMeasures>(measureMovie(lane, plan, recipe.markup, progress));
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

void Results::adopt(std::shared_ptr<const MovieMeasures> measures, const std::vector<Edit>& unapplied) {
  const bool news =
      std::ranges::any_of(unapplied, [&](const Edit& edit) { return std::ranges::count(unapplied_, edit) == 0; });
  unapplied_ = unapplied;
  measures_ = std::move(measures);
  if (news)
    emit noticed(
        tr("Corrections that find no cell in this result: %1, such as the %2. They are kept, and listed under Results.")
            .arg(unapplied.size())
            .arg(qt(textOf(unapplied.back()))));
  // A correction renumbers the cells, so the selection goes by its place.
  if (measures_ && selected_.centre) {
    const auto row = measures_->rowNearest(selected_.frame, *selected_.centre);
    selected_.label = row ? measures_->labelIn(*row) : 0;
  }
  emit changed();
  emit selectionChanged();
}

std::optional<std::size_t> Results::selectedRowIn(int frame) const {
  return measures_ && (measures_->lineage || frame == selected_.frame) ? measures_->rowOf(frame, selected_.label)
                                                                       : std::nullopt;
}

void Results::select(int frame, u32 label) {
  selected_ = {frame, label, {}};
  if (const auto row = selectedRowIn(frame)) selected_.centre = measures_->centreIn(*row);
  document_.setFrame(frame);
  emit selectionChanged();
  follow();
}

void Results::selectAt(Point point) {
  const Picture* shown = preview_.picture();
  if (shown == nullptr || !shown->result || shown->result->frame.kind() == Kind::Grey) return;
  picker_.submit([this, picture = *shown, point](const std::stop_token& /*stop*/) {
    const auto pixel = pixelAt(point, picture.size);
    const auto worker = picture.engine->backend().makeWorker(Priority::Interactive);
    const u32 label =
        pixel ? static_cast<u32>(valueAt(*worker, picture.result->frame, pixel->first, pixel->second)) : 0;
    const bool labelled = picture.result->frame.kind() == Kind::Labels;
    post(this, [=, this, frame = picture.frame] {
      // Masks and earlier stages do not have the tables' numbers.
      const bool final = labelled && document_.shownStages() == std::ssize(document_.usableRecipe().stages);
      auto row = measures_ ? measures_->rowOf(frame, label) : std::nullopt;
      if (measures_ && label != 0 && !final) row = measures_->rowNearest(frame, point);
      selected_ = {frame, row ? measures_->labelIn(*row) : label, {}};
      if (label != 0 && (row || !final)) selected_.centre = row ? measures_->centreIn(*row) : point;
      emit selectionChanged();
    });
  });
}

void Results::follow() {
  const auto row = selectedRowIn(document_.frame());
  if (!row) return;
  document_.changeView([centre = measures_->centreIn(*row)](ViewSettings& view) {
    if (view.camera) view.camera = Camera{view.camera->zoom, centre.x + 0.5, centre.y + 0.5};
  });
}

QString Results::stepThroughDoubts(int direction) {
  if (!measures_ || !current()) return tr("The movie is still being measured.");
  if (!measures_->lineage) return tr("Doubtful events are found in tracks. Add a Track stage.");
  const std::vector<Doubt> doubts = measures_->lineage->doubts(document_.source().size());
  if (doubts.empty()) return tr("No event looks doubtful.");
  const auto placeOf = [](const Doubt& doubt) { return std::pair(doubt.visit.frame, doubt.track); };
  const auto from = lastDoubt_.first == document_.frame() ? lastDoubt_ : std::pair(document_.frame(), 0U);
  const auto next = direction > 0 ? std::ranges::upper_bound(doubts, from, {}, placeOf) - doubts.begin()
                                  : std::ranges::lower_bound(doubts, from, {}, placeOf) - doubts.begin() - 1;
  const auto index = (next + std::ssize(doubts)) % std::ssize(doubts);
  const Doubt& doubt = doubts[index];
  lastDoubt_ = placeOf(doubt);
  select(doubt.visit.frame, doubt.track);
  return tr("%1 of %2: cell %3 %4.").arg(index + 1).arg(doubts.size()).arg(doubt.track).arg(qt(doubt.reason));
}

}  // namespace cellreel::ui
