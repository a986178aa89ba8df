#include "ui/state/results.hpp"

#include "core/engine/corrections.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

Results::Results(Document& document, LivePreview& preview, MovieWatcher& watcher)
    : document_(document), preview_(preview), selection_(document, preview, *this), doubts_(document, *this) {
  connect(&task_, &Task::statusChanged, this, &Results::statusChanged);
  connect(&task_, &Task::noticed, this, &Results::noticed);
  connect(&task_, &Task::failed, this, [this] {
    done_ = started_;
    adopt(nullptr, found_);
  });
  const auto outdate = [this] {
    started_ = done_ = Extent::Nothing;
    sinceChange_ = {};
    task_.cancel();
    if (measures_) emit statusChanged(tr("These are the results of the recipe before…"));
  };
  connect(&document, &Document::recipeChanged, this, [this, outdate] {
    const Recipe before = std::exchange(recipe_, document_.usableRecipe());
    // The user may have chosen another installation, which is no part of the recipe.
    const auto runsOutside = [](const Stage& stage) { return stage.type->program != nullptr; };
    if (before != recipe_ || std::ranges::any_of(recipe_.stages, runsOutside)) outdate();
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
  connect(&watcher, &MovieWatcher::filesSeen, this, [this, outdate](const FileStamps& stamps) {
    if (done_ != Extent::Nothing && anyRewritten(filesRead_, stamps)) {
      filesRead_.clear();
      outdate();
    }
  });
  connect(&preview, &LivePreview::ticked, this, &Results::startIfDue);
  connect(&preview, &LivePreview::silenced, this, [this] {
    task_.cancel();
    started_ = done_;
  });
}

void Results::startIfDue() {
  constexpr double restMs = 250;
  if (document_.following() || started_ >= needed()) return;
  if (needed() == Extent::Edits && document_.recipe().markup.edits.empty()) {
    started_ = done_ = Extent::Edits;
    adopt(nullptr, {});
    return;
  }
  // The view's own passes come first, and their findings are then there to be used.
  if (!document_.hasMovie() || !preview_.settled() || preview_.quiet() || sinceChange_.elapsedMs() < restMs) return;
  started_ = needed();
  found_.clear();
  task_.restart(Task::onLane(
      preview_.snapshot(), [this, extent = started_](const Task::Run& run, Lane& lane, const Snapshot& now) {
        run.deliver([this, files = stampsOfFilesRead(now.recipe, now.source.info())] { filesRead_ = files; });
        const Plan plan = bindRecipe(lane, now.source, now.recipe, Passes::Finish, run.progress);
        run.deliver([this, unapplied = unappliedEdits(lane, plan, now.recipe.markup)] { found_ = unapplied; });
        AllMeasures measures;
        if (extent == Extent::Measures)
          measures = std::make_shared<const std::vector<MovieMeasures>>(measureMovie(lane, plan, run.progress));
        run.deliver([=, this] {
          done_ = extent;
          adopt(measures, found_);
        });
      }));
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
  if (all_ && std::exchange(notices_, all_->front().notices) != all_->front().notices && !notices_.empty())
    emit noticed(qtList(notices_).join(' '));
  if (news)
    emit correctionsMissed(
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
    if (column == colouredBy_.end() || findColumn(stage.columns, column->second) == nullptr) continue;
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
  doubts_.refresh();
  emit changed();
  emit selection_.changed();
}

}  // namespace cellreel::ui
