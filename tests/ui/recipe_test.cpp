#include <QDir>
#include <QDockWidget>
#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>
#include <QSlider>

#include "tests/ui/window_fixture.hpp"
#include "ui/common/histogram_view.hpp"
#include "ui/common/time_chart.hpp"

namespace cellreel::test {
namespace {

using testing::ElementsAre;

class RecipeEditing : public Window {
 protected:
  RecipeEditing() { open(squareMovie(), smoothAndCut()); }
  QListWidget& list() { return control<QListWidget>("Stages"); }
  QPoint middleOf(int stage) { return list().visualItemRect(list().item(stage + 1)).center(); }
  void select(int stage) { click(*list().viewport(), middleOf(stage)); }
};

TEST_F(RecipeEditing, StagesAreAddedMovedSwitchedOffDuplicatedAndDeleted) {
  select(0);
  click("Add…");
  typeText("nlm");
  press(Qt::Key_Return);
  EXPECT_THAT(stageIds(), ElementsAre("median", "nlm", "threshold"));
  settle();
  drag(*list().viewport(), middleOf(1), middleOf(0));
  EXPECT_THAT(stageIds(), ElementsAre("nlm", "median", "threshold"));
  click(*list().viewport(), {12, middleOf(0).y()});
  EXPECT_FALSE(document().recipe().stages[0].enabled);
  select(1);
  click("Duplicate");
  EXPECT_EQ(document().recipe().stages[2].type->name, "median");
  select(0);
  press(Qt::Key_Delete);
  EXPECT_EQ(stageIds().size(), 3);
  EXPECT_EQ(stageIds()[0], "median");
}

TEST_F(RecipeEditing, ClickingAStageShowsItsOutput) {
  select(0);
  settle();
  EXPECT_EQ(preview().picture()->result.value_or(Layer()).frame.kind(), Kind::Grey);
  EXPECT_EQ(colourAt(10, 20), QColor(Qt::black));  // the median rounds corners
  select(-1);
  settle();
  EXPECT_EQ(colourAt(10, 20), QColor(Qt::white));
}

TEST_F(RecipeEditing, ADragIsOneUndoStep) {
  select(0);
  auto& slider = control<QSlider>("radius slider");
  const int handle = 8 + (slider.width() - 16) * slider.value() / slider.maximum();
  drag(slider, {handle, slider.height() / 2}, {slider.width(), slider.height() / 2});
  EXPECT_EQ(valueOf(0, "radius"), 15);
  press(QKeySequence::Undo);
  EXPECT_EQ(valueOf(0, "radius"), 1);
  press(QKeySequence("Ctrl+Shift+Z"));
  EXPECT_EQ(valueOf(0, "radius"), 15);
  click("Reset radius");
  EXPECT_EQ(valueOf(0, "radius"), 1);
}

TEST_F(RecipeEditing, ValuesAreTypedInPixelsOrMicrometres) {
  document().openMovie({document().movie().location, {{}, {}, {}, {}, {0.5, {}}}});
  settle();
  select(0);
  enter("radius", "2 um");
  EXPECT_EQ(valueOf(0, "radius"), 4);
  enter("radius", "99");
  EXPECT_EQ(valueOf(0, "radius"), 4);
}

TEST_F(RecipeEditing, TheThresholdShowsOnItsHistogramAndCanBeDragged) {
  auto& histogram = control<ui::HistogramView>("Threshold histogram");
  ASSERT_THAT(histogram.handles(), ElementsAre(1000));
  drag(histogram, {qRound(histogram.xOf(1000)), 20}, {qRound(histogram.xOf(2500)), 20});
  EXPECT_NEAR(valueOf(1, "value"), 2500, 30);
}

TEST_F(RecipeEditing, ShiftsArePlottedAndSaved) {
  document().useRecipe(chain(R"({"type": "register"})"));
  settle();
  QWidget& plot = control("Stage curves");
  click(plot, {plot.width() - 12, plot.height() / 2});
  EXPECT_GE(document().frame(), 10);
  click("Save Stage curves");
  answerFileDialog(folder_ / "shifts.csv");
  EXPECT_THAT(readTextFile(folder_ / "shifts.csv", "table", 1 << 20),
              testing::StartsWith("frame,register.shift_x_px,register.shift_y_px\n0,0,0\n"));
  EXPECT_NEAR(dynamic_cast<ui::TimeChart&>(*plot.parent()).table().column("register.shift_x_px").back(), 22, 0.5);
}

TEST_F(RecipeEditing, ASenselessChainSaysWhyOnTheStageAtFault) {
  click("Duplicate");
  EXPECT_THAT(control<QLabel>("Problem").text().toStdString(), testing::HasSubstr("mask"));
  EXPECT_TRUE(list().item(3)->text().contains("mask"));
}

TEST_F(RecipeEditing, RecipesAndProjectsComeBackAsSaved) {
  select(0);
  enter("radius", "3");
  command("Save Recipe…");
  answerFileDialog(folder_ / "mine");
  EXPECT_EQ(loadRecipe(folder_ / "mine.json").stages, document().recipe().stages);
  document().setFrame(5);
  wheel(view(), {100, 100}, 2);
  press(QKeySequence::Save);
  answerFileDialog(folder_ / "work");
  const Project saved = document().project();
  open("demo:nuclei");
  drop(folder_ / "work.cellreel");
  settle();
  EXPECT_EQ(document().project(), saved);
}

TEST_F(RecipeEditing, ClosingAsksAboutUnsavedWork) {
  select(0);
  enter("radius", "3");
  for (const auto answer : {QMessageBox::Cancel, QMessageBox::Discard}) {
    EXPECT_TRUE(window().isVisible());
    press(QKeySequence("Ctrl+Q"));
    auto& question = dynamic_cast<QMessageBox&>(*QApplication::activeModalWidget());
    question.button(answer)->click();
    QApplication::processEvents();
  }
  EXPECT_FALSE(window().isVisible());
}

TEST(Windows, UnsavedWorkIsOfferedAfterACrash) {
  const FreshSettings fresh;
  Project lost;
  {
    Driver crashing(engines());
    crashing.open("demo:nuclei");
    crashing.document().edit([](Recipe& recipe) { recipe = chain(R"({"type": "median", "radius": 2})"); });
    lost = crashing.document().project();
    waitUntil([] { return !QDir(ui::qt((stateFolder() / "recovery").string())).entryList({"*.cellreel"}).isEmpty(); },
              "the copy");
    EXPECT_TRUE(Driver(engines()).part<ui::MessageBar>().texts().isEmpty()) << "a living window's work is not offered";
  }
  Driver next(engines());
  next.open("demo:sheet", chain(R"({"type": "gaussian"})"));
  next.document().edit([](Recipe& recipe) { recipe.apply("gaussian.sigma=3"); });
  next.click("Restore");
  ASSERT_NE(QApplication::activeModalWidget(), nullptr) << "it asks before it replaces other unsaved work";
  dynamic_cast<QMessageBox&>(*QApplication::activeModalWidget()).button(QMessageBox::Discard)->click();
  next.settle();
  EXPECT_EQ(next.document().project(), lost);
  EXPECT_TRUE(next.document().modified());
}

TEST(Windows, QuestionsThatGaveWayToTheResultsAreBackAtTheNextStart) {
  const FreshSettings fresh;
  {
    Driver first(engines());
    first.open("demo:nuclei");
    first.window().resize(960, 540);
    first.settle();
    first.press(Qt::Key_R);
    first.settle();
    EXPECT_TRUE(first.window().findChild<QDockWidget*>("Questions")->isHidden());
    first.window().close();
  }
  Driver second(engines());
  second.open("demo:nuclei");
  second.showPanel("Layers");
  second.settle();
  EXPECT_FALSE(second.window().findChild<QDockWidget*>("Questions")->isHidden());
}

TEST(Windows, DocksRememberTheirPlaces) {
  const FreshSettings fresh;
  {
    Driver first(engines());
    first.open("demo:nuclei");
    first.command("Computing Time");
    first.window().close();
  }
  Driver second(engines());
  second.open("demo:nuclei");
  EXPECT_FALSE(second.window().findChild<QDockWidget*>("Computing Time")->isVisible());
  second.command("Reset the Layout");
  EXPECT_TRUE(second.window().findChild<QDockWidget*>("Computing Time")->isVisible());
}

TEST_F(RecipeEditing, EveryControlHasANameAndFitsALaptop) {
  EXPECT_LE(window().minimumSizeHint().width(), 1366);
  EXPECT_LE(window().minimumSizeHint().height(), 700);
  for (const QWidget* widget : window().findChildren<QWidget*>()) {
    const bool inner = widget->parentWidget()->inherits("QAbstractSpinBox") || widget->inherits("QTabBar") ||
                       widget->parentWidget()->inherits("QTabBar");
    if (widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) != 0 && !inner) {
      EXPECT_FALSE(widget->accessibleName().isEmpty()) << widget->metaObject()->className();
    }
  }
}

TEST_F(RecipeEditing, AControlReachedWithTabKeepsItsKeysAndHelpListsTheRest) {
  select(0);
  QWidget& slider = control("radius slider");
  for (int left = 200; left > 0 && !slider.hasFocus(); --left) press(Qt::Key_Tab);
  press(Qt::Key_Right);
  EXPECT_EQ(valueOf(0, "radius"), 2);
  EXPECT_EQ(document().frame(), 0);
  press(Qt::Key_F1);
  QStringList texts;
  for (const QLabel* label : control("Close").window()->findChildren<QLabel*>()) texts << label->text();
  for (const char* key : {"Space", "Left", "Home", "End", "Ctrl+O", "Ctrl+S", "Ctrl+E", "Ctrl+Z"})
    EXPECT_TRUE(texts.contains(key)) << key;
}

}  // namespace
}  // namespace cellreel::test
