#include "ui/tools/tool_bar.hpp"

#include <QAbstractButton>
#include <QComboBox>
#include <QSpinBox>

#include "core/jobs/teach/recipe_teaching.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

struct ToolText {
  const char* name;
  Qt::Key key;
  const char* hint;
  const char* secondHint = "";
};

/// In the order of `Tool`.
constexpr std::array toolTexts{
    ToolText{"Select", Qt::Key_Escape, "Click a cell to follow it."},
    ToolText{"Delete a Cell", Qt::Key_D, "Click the cell. The right button pans."},
    ToolText{"Merge Cells", Qt::Key_G, "Drag from one cell to the other."},
    ToolText{"Split a Cell", Qt::Key_X, "Drag a line across the cell."},
    ToolText{"Paint a Cell", Qt::Key_P, "Start on a cell to add to it."},
    ToolText{"Add a Cell", Qt::Key_W, "Click it, stroke along it, or draw around it."},
    ToolText{"Break a Track", Qt::Key_K, "Click the cell where a new track should start."},
    ToolText{"Join Tracks", Qt::Key_J, "Click the cell in one frame.", "Now click it in another frame."},
    ToolText{"Set a Parent", Qt::Key_A, "Click the daughter.", "Now click her mother, in an earlier frame."},
    ToolText{"Include a Region", Qt::Key_unknown, "Drag a rectangle, or draw around it."},
    ToolText{"Exclude a Region", Qt::Key_E, "Drag a rectangle, or draw around it."}};

}  // namespace

ToolBar::ToolBar(Document& document, Results& results, Tutor& tutor, MovieView& view, QAction* showResults)
    : results_(results), showResults_(showResults), hint_(named(plainLabel({}, Tone::Quiet), tr("Hint"))) {
  auto* tool = new MarkupTool(document, results, view);
  auto* choice = named(new QComboBox, tr("Tool"));
  choice->setFocusPolicy(Qt::TabFocus);
  for (const ToolText& text : toolTexts) {
    QAction* action =
        addAction(tr(text.name), this, [tool, index = choice->count()] { tool->choose(static_cast<Tool>(index)); });
    if (text.key != Qt::Key_unknown) action->setShortcut(text.key);
    choice->addItem(tr(text.name));
  }
  connect(choice, &QComboBox::activated, tool, [tool](int index) { tool->choose(static_cast<Tool>(index)); });
  auto* brush = named(new QSpinBox, tr("Brush radius"));
  brush->setRange(1, 200);
  brush->setValue(3);
  brush->setSuffix(tr(" px"));
  connect(brush, &QSpinBox::valueChanged, tool, &MarkupTool::setBrushRadius);
  connect(tool, &MarkupTool::changed, this, [=, this] {
    const ToolText& text = toolTexts.at(static_cast<std::size_t>(tool->tool()));
    choice->setCurrentIndex(static_cast<int>(tool->tool()));
    brush->setVisible(tool->tool() == Tool::Paint);
    hint_->setText(tr(tool->awaitsSecondCell() ? text.secondHint : text.hint));
  });

  connect(tool, &MarkupTool::cellMarked, &tutor, &Tutor::addCell);

  addAction(QString())->setSeparator(true);
  QAction* teach = addTeachAction(document, tutor);
  QAction* bad = addAction(tr("Mark the Frame as Bad, or Unmark It"), QKeySequence("Ctrl+B"), this, [&document] {
    document.edit([frame = document.frame()](Recipe& recipe) {
      if (recipe.markup.badFrames.erase(frame) == 0) recipe.markup.badFrames.insert(frame);
    });
  });
  bad->setIconText(tr("Bad frame"));
  QAction* all = addAction(tr("Use All Pixels"), this,
                           [&document](bool on) { document.edit([on](Recipe& recipe) { recipe.allPixels = on; }); });
  all->setCheckable(true);
  connect(&document, &Document::recipeChanged, all, [all, &document] { all->setChecked(document.recipe().allPixels); });
  QAction* next = addAction(tr("Next Doubtful Event"), Qt::Key_N, this, [this] { stepThroughDoubts(1); });
  next->setIconText(tr("Next doubt"));
  addAction(tr("Previous Doubtful Event"), QKeySequence("Shift+N"), this, [this] { stepThroughDoubts(-1); });
  connect(&results, &Results::changed, this, [this] {
    if (results_.current() && waitingStep_ != 0)
      hint_->setText(results_.selection().stepThroughDoubts(std::exchange(waitingStep_, 0)));
  });
  showResults->setShortcut(Qt::Key_R);
  addAction(showResults);

  hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QHBoxLayout* layout = row({choice, brush, hint_, named(actionButton(teach), tr("Teach")), actionButton(bad),
                             actionButton(next), actionButton(showResults)});
  layout->setStretch(2, 1);
  layout->setContentsMargins(6, 3, 6, 3);
  setLayout(layout);
  hide();
  connect(&document, &Document::movieChanged, this, &QWidget::show);
}

QAction* ToolBar::addTeachAction(Document& document, Tutor& tutor) {
  QAction* teach = addAction(tr("Teach"), Qt::Key_T, this, [&tutor] {
    if (tutor.teaching())
      tutor.cancel();
    else
      tutor.teach();
  });
  teach->setToolTip(tr("Teach the network from the cells that you have added or corrected. About ten do well."));
  const auto refresh = [teach, &document, &tutor] {
    teach->setEnabled(tutor.teaching() || (document.hasMovie() && teachableStage(document.recipe()) >= 0));
    if (!tutor.teaching()) teach->setText(tr("Teach"));
  };
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged})
    connect(&document, change, this, refresh);
  connect(&tutor, &Tutor::teachingChanged, this, refresh);
  connect(&tutor, &Tutor::progressed, this, [teach, &tutor](int percent) {
    if (tutor.teaching()) teach->setText(tr("Cancel teaching (%1%)").arg(percent));
  });
  refresh();
  return teach;
}

void ToolBar::stepThroughDoubts(int direction) {
  if (!showResults_->isChecked()) showResults_->trigger();
  results_.setWanted(true);
  waitingStep_ = results_.current() ? 0 : direction;
  hint_->setText(results_.selection().stepThroughDoubts(direction));
}

}  // namespace cellreel::ui
