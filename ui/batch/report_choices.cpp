#include "ui/batch/report_choices.hpp"

#include <QFormLayout>

#include "core/base/text.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

/// The first entry leaves the choice to the report.
std::string choiceIn(const QComboBox& box) {
  return box.currentIndex() > 0 ? box.currentText().toStdString() : "";
}

}  // namespace

ReportChoices::ReportChoices() {
  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  for (QComboBox* box : {control_, positive_, measure_, normalisation_}) {
    form->addRow(box->accessibleName(), box);
    connect(box, &QComboBox::activated, this, &ReportChoices::changed);
  }
  normalisation_->addItems({tr("no"), tr("to the start"), tr("to the control")});
  direction_->setSingleStep(45);
  direction_->setKeyboardTracking(false);
  direction_->setToolTip(tr("For the forward migration index: 0° is to the right, and 90° is up."));
  form->addRow(tr("Forward"), direction_);
  connect(direction_, &QSpinBox::valueChanged, this, &ReportChoices::changed);
  families_->setPlaceholderText(tr("the largest"));
  families_->setToolTip(
      tr("The families to draw, each by any of its cells: 12, or B02:12 for one movie. Part them with commas."));
  form->addRow(tr("Families"), families_);
  connect(families_, &QLineEdit::editingFinished, this, &ReportChoices::changed);
}

ReportOptions ReportChoices::options() const {
  return {.measures = measure_->currentIndex() > 0 ? Words{choiceIn(*measure_)} : Words(),
          .control = choiceIn(*control_),
          .positive = choiceIn(*positive_),
          .normalisation = static_cast<Normalisation>(normalisation_->currentIndex()),
          .directionDeg = 1.0 * direction_->value(),
          .conditions = {},
          .families = split(families_->text().trimmed().toStdString(), ",;")};
}

void ReportChoices::offer(const Study& study) {
  const auto fill = [](QComboBox& box, const QString& unchosen, const Words& words) {
    offerWords(box, QStringList{unchosen} + qtList(words), box.currentIndex() > 0 ? box.currentText() : unchosen);
  };
  Words groups;
  std::string control;
  std::string positive;
  for (const Design::Group& group : study.design.groups) {
    // A control is chosen for all cell lines at once.
    const std::string title = group.title().substr(0, group.title().size() - group.levelText.size());
    if (std::ranges::count(groups, title) == 0) groups.push_back(title);
    if (study.design.isControl(group)) control = title;
    if (group.isPositive) positive = title;
  }
  for (const auto& [box, found] : {std::pair(control_, control), {positive_, positive}})
    fill(*box, !found.empty() && box->currentIndex() < 1 ? tr("by name: %1").arg(qt(found)) : tr("by name"), groups);
  fill(*measure_, tr("the usual ones"), study.measureNames());
}

}  // namespace cellreel::ui
