#include "ui/figures/report_choices.hpp"

#include <QFormLayout>

#include "core/base/text.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/results/column_choice.hpp"

namespace cellreel::ui {
namespace {

/// The first entry leaves the choice to the report.
std::string choiceIn(const QComboBox& box) {
  return box.currentIndex() > 0 ? box.currentText().toStdString() : "";
}

}  // namespace

ReportChoices::ReportChoices(Document& document) : document_(document) {
  form_->setContentsMargins({});
  form_->setVerticalSpacing(3);
  for (QComboBox* box : {control_, positive_, measure_, normalisation_}) {
    form_->addRow(box->accessibleName(), box);
    connect(box, &QComboBox::activated, this, &ReportChoices::take);
  }
  normalisation_->addItems({tr("no"), tr("to the start"), tr("to the control")});
  form_->addRow(paired_);
  paired_->setToolTip(tr("A paired t-test, for replicates that come from the same day, donor or plate."));
  direction_->setSingleStep(45);
  direction_->setKeyboardTracking(false);
  direction_->setToolTip(tr("For the forward migration index: 0° is to the right, and 90° is up."));
  form_->addRow(tr("Forward"), direction_);
  connect(direction_, &QSpinBox::valueChanged, this, &ReportChoices::take);
  families_->setPlaceholderText(tr("the largest"));
  families_->setToolTip(
      tr("The families to draw, each by any of its cells: 12, or B02:12 for one movie. Part them with commas."));
  form_->addRow(tr("Families"), families_);
  connect(families_, &QLineEdit::editingFinished, this, &ReportChoices::take);
}

void ReportChoices::take() {
  document_.changeFigures([this](ReportOptions& options) {
    const std::string measure = chosenColumn(*measure_);
    options.measures = measure.empty() ? Words() : Words{measure};
    options.control = choiceIn(*control_);
    options.positive = choiceIn(*positive_);
    options.normalisation = static_cast<Normalisation>(normalisation_->currentIndex());
    options.directionDeg = direction_->value();
    options.families = split(families_->text().trimmed().toStdString(), ",;");
    options.paired = paired_->isChecked();
  });
}

void ReportChoices::offer(const Study& study) {
  const ReportOptions& options = document_.figures();
  Words groups;
  std::string control;
  std::string positive;
  for (const Design::Group& group : study.design.groups) {
    // A control is chosen for all cell lines at once.
    const std::string title = group.givenTitle().substr(0, group.givenTitle().size() - group.levelText.size());
    if (std::ranges::count(groups, title) == 0) groups.push_back(title);
    if (study.design.isControl(group)) control = title;
    if (group.isPositive) positive = title;
  }
  for (const auto& [box, found, chosen] :
       {std::tuple(control_, control, options.control), {positive_, positive, options.positive}}) {
    const QString byName = !found.empty() && chosen.empty() ? tr("by name: %1").arg(qt(found)) : tr("by name");
    offerWords(*box, QStringList{byName} + qtList(groups), chosen.empty() ? byName : qt(chosen));
  }
  for (QWidget* ofGroups : std::initializer_list<QWidget*>{control_, positive_, paired_})
    form_->setRowVisible(ofGroups, study.design.groups.size() > 1);
  for (QWidget* ofTracks : std::initializer_list<QWidget*>{direction_, families_})
    form_->setRowVisible(ofTracks, study.results.tracked);
  measure_->clear();
  measure_->addItem(tr("the usual ones"));
  addColumns(*measure_, study.comparableColumns(), document_.clock());
  measure_->setCurrentIndex(options.measures.empty() ? 0
                                                     : greater(0, measure_->findData(qt(options.measures.front()))));
  normalisation_->setCurrentIndex(static_cast<int>(options.normalisation));
  paired_->setChecked(options.paired);
  const QSignalBlocker quiet(direction_);
  direction_->setValue(qRound(options.directionDeg));
  if (!families_->hasFocus()) families_->setText(qt(joined(options.families)));
}

}  // namespace cellreel::ui
