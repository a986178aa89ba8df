#include "ui/recipe/wiring_row.hpp"

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

QStringList idsThatFit(const Recipe& recipe, int stage, const std::string& port) {
  QStringList ids;
  for (const int earlier : stagesThatFit(recipe, stage, port)) ids << qt(idOf(recipe, earlier));
  return ids;
}

WiringRow::WiringRow(Document& document)
    : document_(document), measured_(checkBox(tr("Measure"), [this](bool on) { setMeasured(on); })) {
  named(input_, tr("input"))->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  input_->setToolTip(tr("The result that this stage works on. Only those of a kind that fits are offered."));
  inputRow_->setLayout(row({plainLabel(tr("input")), {input_, 1}}));
  setLayout(row({inputRow_, measured_}));
  inputRow_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);

  connect(input_, &QComboBox::activated, this, [this](int index) {
    const std::string id = index == 0 ? "" : input_->itemText(index).toStdString();
    document_.edit([&](Recipe& recipe) { recipe.stages.at(document_.selectedStage()).set(inputPort, id); });
  });
}

void WiringRow::refresh() {
  const Recipe& recipe = document_.recipe();
  const int index = document_.selectedStage();
  setVisible(index >= 0);
  if (index < 0) return;
  const Stage& stage = recipe.stages[index];
  const QString before = tr("the stage before");
  inputRow_->setVisible(!stage.type->ports.source);
  offerWords(*input_, QStringList{before} + idsThatFit(recipe, index, inputPort),
             stage.input.empty() ? before : qt(stage.input));

  measured_->setToolTip(isIntensity() ? tr("Measure this picture in each cell, as the channels are.")
                                      : tr("Give this stage a table of its own, and outline it with the result."));
  if (isIntensity()) {
    measured_->setVisible(givesTables(recipe));
    measured_->setEnabled(true);
    measured_->setChecked(std::ranges::count(recipe.intensities, stage.id) > 0);
    return;
  }
  const std::vector<int> measured = measuredStages(recipe);
  const bool listed = std::ranges::count(recipe.measure, stage.id) > 0;
  measured_->setVisible(listed || canBeMeasured(recipe, index));
  measured_->setChecked(listed || std::ranges::count(measured, index) > 0);
  // With no other, the last stage is measured.
  measured_->setEnabled(listed || measured != std::vector{index});
}

bool WiringRow::isIntensity() const {
  const Recipe& recipe = document_.recipe();
  const int index = document_.selectedStage();
  const std::string& id = recipe.stages.at(index).id;
  return std::ranges::count(recipe.intensities, id) > 0 ||
         (std::ranges::count(recipe.measure, id) == 0 && !canBeMeasured(recipe, index));
}

void WiringRow::setMeasured(bool measured) {
  document_.edit([&, asIntensity = isIntensity()](Recipe& recipe) {
    const std::string id = recipe.stages.at(document_.selectedStage()).id;
    if (asIntensity) {
      if (std::erase(recipe.intensities, id) == 0) recipe.intensities.push_back(id);
      return;
    }
    if (recipe.measure.empty() && givesTables(recipe)) recipe.measure = {recipe.stages.back().id};
    std::erase(recipe.measure, id);
    if (measured) recipe.measure.push_back(id);
  });
}

}  // namespace cellreel::ui
