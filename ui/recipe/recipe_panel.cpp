#include "ui/recipe/recipe_panel.hpp"

#include <QAction>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/recipe/stage_editor.hpp"

namespace cellreel::ui {

RecipePanel::RecipePanel(Document& document, LivePreview& preview)
    : document_(document), dragSize_(new QAction(tr("Drag Across a Cell"), this)) {
  dressed(dragSize_, "ruler", tr("Sets the diameter from a drag across one typical cell in the view."))
      ->setCheckable(true);
  auto* list = new StageList(document, preview);
  QAction* add = addAction(tr("&Add Stage…"), QKeySequence("Ctrl+K"), this,
                           [this, list] { showFinder(list, tr("Search stages"), tr("Stage types"), stagesToAdd()); });
  QAction* duplicate = addAction(tr("Du&plicate Stage"), QKeySequence("Ctrl+D"), this, [this] {
    insertAfterSelected(document_.recipe().stages.at(document_.selectedStage()));
  });
  QAction* remove = addAction(tr("&Delete Stage"), QKeySequence::Delete, this, &RecipePanel::removeSelected);
  QAction* up = addAction(tr("Move Stage Up"), QKeySequence("Ctrl+Up"), this,
                          [this, list] { list->moveSelected(document_.selectedStage() - 1); });
  QAction* down = addAction(tr("Move Stage Down"), QKeySequence("Ctrl+Down"), this,
                            [this, list] { list->moveSelected(document_.selectedStage() + 1); });
  QAbstractButton* addButton = textButton(tr("Add…"), add);
  QAbstractButton* duplicateButton = textButton(tr("Duplicate"), duplicate);
  QAbstractButton* removeButton = textButton(tr("Delete"), remove);
  for (QAbstractButton* button : {addButton, duplicateButton, removeButton}) button->setMinimumWidth(70);
  QAbstractButton* pin = checkBox(tr("Keep showing the final result"), [this](bool on) {
    document_.changeView([on](ViewSettings& view) { view.pinResult = on; });
  });
  pin->setToolTip(tr("Tune an early stage while watching the end of the recipe."));

  QLayout* buttons = row({addButton, duplicateButton, removeButton}, {.spacing = 3});
  QWidget* editor = scrolling(new StageEditor(document, preview, dragSize_));
  setLayout(column({list, buttons, pin, {editor, 1}}, {.margins = {6, 6, 4, 0}}));

  const auto refresh = [=, this] {
    const bool selected = document_.selectedStage() >= 0;
    const bool room = document_.recipe().stages.size() < maxStages;
    for (QAction* action : {remove, up, down}) action->setEnabled(selected);
    add->setEnabled(room);
    dragSize_->setEnabled(document_.hasMovie());
    duplicate->setEnabled(selected && room);
    pin->setChecked(document_.view().pinResult);
  };
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::viewChanged})
    connect(&document, change, this, refresh);
  refresh();
}

std::vector<Findable> RecipePanel::stagesToAdd() {
  std::vector<Findable> entries;
  for (const StageType& type : stageTypes())
    entries.push_back({qt(type.title), qt(type.help), tr("stage"),
                       qt(type.name + ", " + type.family + ". " + type.definition),
                       [this, &type] { insertAfterSelected(document_.recipe().makeStage(type.name)); },
                       document_.recipe().stages.size() < maxStages});
  return entries;
}

void RecipePanel::insertAfterSelected(Stage stage) {
  int place = document_.selectedStage() + 1;
  // Assays measure in the pixels that they are given, so those must have their size by then.
  if (stage.type->geometry.reframe &&
      std::any_of(document_.recipe().stages.begin(), document_.recipe().stages.begin() + place,
                  [](const Stage& earlier) { return !earlier.type->assays.empty(); }))
    place = 0;
  stage.id = document_.recipe().freeId(stage.type->name);
  document_.edit([&](Recipe& recipe) {
    recipe.stages.insert(recipe.stages.begin() + place, stage);
    connectToFit(recipe, place);
  });
  document_.selectStage(place);
  emit added();
}

void RecipePanel::removeSelected() {
  const int place = document_.selectedStage();
  document_.edit([&](Recipe& recipe) { recipe.remove(place); });
  document_.selectStage(lesser(place, static_cast<int>(document_.recipe().stages.size()) - 1));
}

}  // namespace cellreel::ui
