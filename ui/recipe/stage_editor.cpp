#include "ui/recipe/stage_editor.hpp"

#include "core/base/text.hpp"
#include "core/results/series.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/recipe/outside_program_row.hpp"

namespace cellreel::ui {

StageEditor::StageEditor(Document& document, LivePreview& preview, QAction* dragSize)
    : document_(document), preview_(preview), dragSize_(dragSize) {
  QAction* explain = dressed(addAction(tr("Help on This Stage"), this, &StageEditor::refresh), "doubt");
  explain->setCheckable(true);
  more_ = actionButton(explain);
  named(definition_, tr("Stage help"))->setTextFormat(Qt::MarkdownText);
  QLayout* helpRow = row({{help_, 1}, {more_, 0, Qt::AlignTop}});
  auto* program = new OutsideProgramRow(document, preview);
  setLayout(column({helpRow, definition_, problem_, notices_, wiring_, histogram_, rowLayout_, rare_, program, series_,
                    spectra_, nullptr},
                   {.margins = {2, 2, 4, 2}}));
  connect(series_, &TimeChart::frameClicked, &document, &Document::setFrame);
  histogram_->setToolTip(tr("The stage's input and its threshold. Drag the line to set it by hand."));
  connect(histogram_, &HistogramView::dragStarted, &document, &Document::beginGesture);
  connect(histogram_, &HistogramView::dragged, this, &StageEditor::dragMark);
  connect(histogram_, &HistogramView::dragEnded, &document, &Document::endGesture);
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::viewChanged})
    connect(&document, change, this, &StageEditor::refresh);
  connect(&preview, &LivePreview::ticked, this, &StageEditor::refresh);
  refresh();
}

void StageEditor::rebuild(const Stage* stage) {
  dragSize_->setChecked(false);
  for (ParameterRow* old : std::exchange(rows_, {})) {
    old->hide();
    old->deleteLater();
  }
  if (stage == nullptr) return;
  QString text = qt(stage->type->definition);
  for (const Parameter& parameter : stage->type->parameters)
    text += QString("\n\n**%1**: %2").arg(qt(parameter.title()), qt(parameter.help));
  definition_->setText(text);
  for (const Parameter& parameter : stage->type->parameters) {
    rowLayout_->addWidget(rows_.emplace_back(new ParameterRow(document_, stage->id, parameter)));
    if (stage->type->role == Role::SetsCellSize && parameter.name == "diameter") rows_.back()->offer(dragSize_);
  }
}

void StageEditor::refresh() {
  const int index = document_.selectedStage();
  // A copy, since hiding a row can commit its text and so replace the recipe.
  const std::optional<Stage> stage = index >= 0 ? std::optional(document_.recipe().stages[index]) : std::nullopt;
  if (const auto wanted = stage ? std::pair(stage->id, stage->type) : decltype(built_)();
      std::exchange(built_, wanted) != wanted)
    rebuild(stage ? &*stage : nullptr);
  wiring_->refresh();
  more_->setVisible(stage.has_value());
  rare_->setVisible(stage && std::ranges::any_of(stage->type->parameters, [&](const Parameter& own) {
                      return own.isRare && own.appliesTo(stage->arguments);
                    }));
  spectra_->setVisible(stage && stage->type->display.learnsFrom == Examples::Regions);
  definition_->setVisible(stage && more_->isChecked());
  const auto problem = findProblem(document_.recipe());
  showText(problem_, problem && problem->stage == index ? qt(problem->message) : QString());
  if (!stage) {
    help_->setText(document_.recipe().stages.empty() ? tr("Choose a question, or add a stage.")
                                                     : tr("The movie as it was recorded."));
    notices_->hide();
    histogram_->hide();
    series_->hide();
    return;
  }
  help_->setText(qt(stage->type->help));
  auto bound = preview_.notes().boundStage(stage->id);
  if (bound != nullptr && bound->type != stage->type) bound = nullptr;
  showText(notices_, bound != nullptr ? qt(joined(bound->findings.notices, "\n")) : QString());
  showSeries(bound);
  spectra_->refresh(bound);
  const RecipeDetails& details = preview_.notes().selectedDetails();
  const auto input = details.selectedId == stage->id ? details.selectedInput : nullptr;
  histogram_->setVisible(static_cast<bool>(stage->type->display.marks));
  histogram_->setContent(input, details.marks);
  for (ParameterRow* each : std::vector(rows_))
    each->refresh(*stage, bound.get(), input ? input->span : Contrast{0, 65535}, rare_->isChecked());
}

void StageEditor::showSeries(const std::shared_ptr<const BoundStage>& bound) {
  const bool found = bound && !bound->findings.series.empty();
  series_->setVisible(found);
  if (!found) return;
  const auto frames = static_cast<int>(bound->findings.series.begin()->second.size());
  if (std::exchange(plotted_, bound->key) != bound->key)
    series_->setTable(seriesOf({bound}, 0, frames - 1), document_.clock());
  series_->markFrame(document_.frame());
}

void StageEditor::dragMark(int /*mark*/, double value) {
  document_.edit([&](Recipe& recipe) {
    Stage& stage = recipe.stages.at(document_.selectedStage());
    if (stage.type->display.moveMark) stage.type->display.moveMark(stage.arguments, value);
  });
}

}  // namespace cellreel::ui
