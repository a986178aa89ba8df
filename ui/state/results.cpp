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
  connect(&document, &Document::recipeChanged, this, [this, outdate] {
    const Recipe before = std::exchange(recipe_, document_.usableRecipe());
    if (before != recipe_) outdate();
  });
  connect(&document, &Document::viewChanged, this, [this] {
    if (colouredBy() != colouredBy_) colourLayers();
  });
  connect(&document, &Document::movieChanged, this, [this, outdate] {
    adopt(nullptr, {});
    recipe_ = document_.usableRecipe();
    outdate();
  });
  connect(&document, &Document::followingChanged, this, outdate);
  connect(&preview, &LivePreview::filesSeen, this, [this, outdate](const FileStamps& stamps) {
    if (done_ == round_ && anyRewritten(filesRead_, stamps)) {
      filesRead_.clear();
      outdate();
    }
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
  if (document_.following()) return;
  if (started_ == round_ && (startedMeasuring_ || !wanted())) return;
  if (!wanted() && document_.recipe().markup.edits.empty()) {
    if (std::exchange(done_, round_) != round_) adopt(nullptr, {});
    return;
  }
  // The view's own passes come first, and their findings are then there to be used.
  if (!document_.hasMovie() || !preview_.settled() || preview_.quiet() || sinceChange_.elapsedMs() < restMs) return;
  started_ = round_;
  startedMeasuring_ = wanted();
  runner_.restart([this, source = document_.source(), recipe = document_.usableRecipe(), backend = preview_.backend(),
                   measuring = wanted(), round = round_](const std::stop_token& stop) {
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

  const FileStamps files = stampsOfFilesRead(recipe, source.info());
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
    filesRead_ = files;
    if (measuring) measuredRound_ = round;
    adopt(measures, unapplied);
    emit statusChanged(status);
  });
}

void Results::showSoFar(std::vector<MovieMeasures> stages) {
  adopt(stages.empty() ? nullptr : std::make_shared<const std::vector<MovieMeasures>>(std::move(stages)), unapplied_);
  emit statusChanged(tr("Provisional plots. Stop following for tables and tracks."));
}

void Results::adopt(AllMeasures all, const std::vector<Edit>& unapplied) {
  const bool news =
      std::ranges::any_of(unapplied, [&](const Edit& edit) { return std::ranges::count(unapplied_, edit) == 0; });
  unapplied_ = unapplied;
  mark({});
  all_ = std::move(all);
  if (news)
    emit noticed(
        tr("Corrections that find no cell in this result: %1, such as the %2. They are kept, and listed under Results.")
            .arg(unapplied.size())
            .arg(qt(textOf(unapplied.back()))));
  colourLayers();
  chooseStage(chosen_);
}

std::map<std::string, std::string> Results::colouredBy() const {
  std::map<std::string, std::string> columns;
  for (const int stage : measuredStages(document_.recipe())) {
    const std::string id = idOf(document_.recipe(), stage);
    const auto style = document_.view().layers.find(stageLayerName(id));
    if (style != document_.view().layers.end() && !style->second.colourBy.empty()) columns[id] = style->second.colourBy;
  }
  return columns;
}

void Results::colourLayers() {
  colouredBy_ = colouredBy();
  coloured_.clear();
  for (std::size_t index = 0; all_ && index < all_->size(); ++index) {
    const MovieMeasures& stage = all_->at(index);
    const auto column = colouredBy_.find(stage.id);
    if (column == colouredBy_.end() || std::ranges::count(stage.columns, column->second) == 0) continue;
    const Quantity quantity = document_.clock().quantityOf(stage.described(column->second));
    auto values = std::make_shared<std::vector<double>>(stage.valuesOf(column->second));
    for (double& value : *values) value *= quantity.factor;
    coloured_[stageLayerName(stage.id)] = {{all_, &stage}, qt(quantity.title), values, distributionOf(*values)};
  }
  showOnTheLayers();
}

void Results::showOnTheLayers() {
  std::map<std::string, MeasuredLayer> layers = coloured_;
  if (marked_ && measures_)
    layers.try_emplace(stageLayerName(measures_->id), MeasuredLayer{measures_}).first->second.marked = marked_;
  preview_.setMeasured(std::move(layers));
}

void Results::mark(std::vector<bool> rows) {
  const bool any = std::ranges::find(rows, true) != rows.end();
  if (!any && !marked_) return;
  marked_ = any ? std::make_shared<const std::vector<bool>>(std::move(rows)) : nullptr;
  showOnTheLayers();
  emit markedChanged();
}

std::vector<std::string> Results::stageIds() const {
  std::vector<std::string> ids;
  if (all_) std::ranges::transform(*all_, std::back_inserter(ids), &MovieMeasures::id);
  return ids;
}

void Results::chooseStage(const std::string& id) {
  mark({});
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
