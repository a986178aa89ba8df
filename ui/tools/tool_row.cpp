#include "ui/tools/tool_row.hpp"

#include <QActionGroup>

#include "core/jobs/teach/recipe_teaching.hpp"
#include "ui/tools/class_tool.hpp"
#include "ui/tools/correction_tool.hpp"
#include "ui/tools/select_tool.hpp"
#include "ui/tools/shape_tool.hpp"
#include "ui/tools/size_tool.hpp"

namespace cellreel::ui {
namespace {

struct ToolText {
  const char* name;
  const char* icon;
  const char* key;
  const char* hint;
};

/// In the order of `Tool`.
constexpr std::array toolTexts{
    ToolText{"Select", "select", "Esc", "Click a cell to follow it, or a region to move it. Shift+drag marks cells."},
    ToolText{"Ruler", "ruler", "U", "Drag to measure a distance."},
    ToolText{"Rectangle", "rectangle", "2", "Drag a region to plot its intensity over time."},
    ToolText{"Ellipse", "ellipse", "3", "Drag a region to plot its intensity over time."},
    ToolText{"Polygon", "polygon", "4",
             "Click a region's corners, or draw around it, to plot its intensity over time."},
    ToolText{"Line", "line", "5", "Drag a line for its profile and its kymograph."},
    ToolText{"Point", "point", "6", "Click a pixel to plot its intensity over time."},
    ToolText{"Delete a Cell", "delete", "D",
             "Click the cell, or Shift+click for its whole track. The right button pans."},
    ToolText{"Merge Cells", "merge", "G", "Drag from one cell to the other."},
    ToolText{"Split a Cell", "split", "X", "Drag a line across the cell."},
    ToolText{"Paint a Cell", "paint", "P", "Start on a cell to add to it, or elsewhere for a new one."},
    ToolText{"Eraser", "erase", "Shift+P", "Drag over the pixels that belong to no cell."},
    ToolText{"Add a Cell", "add", "W", "Click it, stroke along it, or draw around it."},
    ToolText{"Break a Track", "break", "K", "Click the cell where a new track should start."},
    ToolText{"Join Tracks", "join", "J", "Click the cell in one frame, and then in another."},
    ToolText{"Set a Parent", "parent", "A", "Click the daughter, and then her mother."},
    ToolText{"Mark a Death", "death", "Shift+D", "Click the cell in the frame in which it dies."},
    ToolText{"Include a Region", "include", "Shift+E",
             "Only this counts in the results. Drag a rectangle, or draw around it."},
    ToolText{"Exclude a Region", "exclude", "E",
             "This is left out of the results. Drag a rectangle, or draw around it."},
    ToolText{"Mark a Class", "class", "Q", "Name a class, and paint on it or click its cells. Then name the next."}};

}  // namespace

ToolRow::ToolRow(Workspace& workspace, const Views& views, QAction* showResults, QAction* dragSize)
    : workspace_(workspace), document_(workspace.document), view_(views.main()), showResults_(showResults) {
  for (PictureView* view : views.all()) {
    new SelectTool(document_, *toolbox_, *view, workspace.results);
    new CorrectionTool(document_, *toolbox_, *view, workspace.teaching, workspace.results, view == &view_);
  }
  new ShapeTool(document_, *toolbox_, view_, workspace.shapes);
  auto* classes = named(new QComboBox, tr("Class to mark"));
  auto* classTool = new ClassTool(workspace, *toolbox_, view_, *classes);
  QAbstractButton* rename = textButton(tr("Rename…"), [classTool] { classTool->askToRename(); });
  new SizeTool(document_, workspace.preview, *toolbox_, view_, dragSize);
  addTools();
  QAction* teach = addTeachAction();
  correcting_ << separator() << teach;
  teaching_ = {tools_[Tool::Add], tools_[Tool::Delete], tools_[Tool::Class], teach};
  addDoubtActions();
  addFrameActions();

  QSpinBox* brush = numberBox(tr("Brush radius"), qRound(toolbox_->brushRadius), 1, 200, tr(" px"));
  brush->setPrefix(tr("radius "));
  connect(brush, &QSpinBox::valueChanged, this, [this](int radius) { toolbox_->brushRadius = radius; });
  const auto hint = [this](const QString& text) {
    showHint(text.isEmpty() ? tr(toolTexts.at(static_cast<std::size_t>(toolbox_->tool())).hint) : text);
  };
  connect(toolbox_, &Toolbox::hinted, this, hint);
  connect(toolbox_, &Toolbox::chosen, this, [=, this] {
    const Stage* pupil = workspace_.classTeaching.pupil();
    const bool marks = toolbox_->tool() == Tool::Class;
    classes->setVisible(marks);
    rename->setVisible(marks);
    brush->setVisible(marks ? pupil != nullptr && pupil->type->display.learnsFrom == Examples::Strokes
                            : toolbox_->hasBrush());
    hint({});
  });
  connect(&workspace.teaching, &CellTeaching::progressed, this,
          [=](int percent) { hint(tr("Teaching: %1%. T cancels.").arg(percent)); });
  connect(&workspace.teaching, &CellTeaching::teachingChanged, this, [=] { hint({}); });

  hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  // The view must not jump when the brush appears.
  hint_->setMinimumHeight(
      std::max({brush->sizeHint().height(), classes->sizeHint().height(), rename->sizeHint().height()}));
  setLayout(row({{hint_, 1}, classes, rename, brush}, {.margins = {8, 0, 6, 0}}));
  hide();
  connect(&document_, &Document::movieChanged, this, [this] {
    toolbox_->choose(Tool::Select);
    show();
  });
}

QAction* ToolRow::separator() {
  auto* action = new QAction(this);
  action->setSeparator(true);
  return action;
}

void ToolRow::addTools() {
  auto* group = new QActionGroup(this);
  for (const ToolText& text : toolTexts) {
    const auto tool = static_cast<Tool>(group->actions().size());
    QAction* action = addAction(tr(text.name), QKeySequence(text.key), this, [this, tool] { toolbox_->choose(tool); });
    group->addAction(dressed(action, text.icon, tr(text.hint)))->setCheckable(true);
    action->setIconText(QString(text.icon).replace(0, 1, QChar(text.icon[0]).toUpper()));
    tools_[tool] = action;
    if (tool == Tool::Break || tool == Tool::Include) correcting_ << separator();
    (tool < Tool::Delete ? measuring_ : correcting_) << action;
  }
  connect(toolbox_, &Toolbox::chosen, this,
          [this, group] { group->actions()[static_cast<int>(toolbox_->tool())]->setChecked(true); });
  group->setEnabled(false);
  connect(&document_, &Document::movieChanged, group, [group] { group->setEnabled(true); });
}

QAction* ToolRow::addTeachAction() {
  CellTeaching& teaching = workspace_.teaching;
  Document& document = document_;
  QAction* teach = addAction(tr("Teach"), Qt::Key_T, this, [&teaching] {
    if (teaching.teaching())
      teaching.cancel();
    else
      teaching.teach();
  });
  dressed(teach, "teach", tr("Teach the network from the cells that you have added or corrected. About ten do well."));
  const auto refresh = [teach, &document, &teaching] {
    teach->setEnabled(teaching.teaching() || (document.hasMovie() && teachableStage(document.recipe()) >= 0));
    if (!teaching.teaching()) teach->setText(tr("Teach"));
  };
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged})
    connect(&document, change, this, refresh);
  connect(&teaching, &CellTeaching::teachingChanged, this, refresh);
  connect(&teaching, &CellTeaching::progressed, this, [teach, &teaching](int percent) {
    if (teaching.teaching()) teach->setText(tr("Cancel teaching (%1%)").arg(percent));
  });
  refresh();
  return teach;
}

void ToolRow::addFrameActions() {
  QAction* bad = addAction(tr("Mark the Frame as Bad, or Unmark It"), QKeySequence("Ctrl+B"), this, [this] {
    document_.edit([frame = document_.frame()](Recipe& recipe) {
      if (recipe.markup.badFrames.erase(frame) == 0) recipe.markup.badFrames.insert(frame);
    });
  });
  bad->setIconText(tr("Bad frame"));
  QAction* all = addAction(tr("Use All Pixels"), this,
                           [this](bool on) { document_.edit([on](Recipe& recipe) { recipe.allPixels = on; }); });
  all->setCheckable(true);
  connect(&document_, &Document::recipeChanged, all, [this, all] { all->setChecked(document_.recipe().allPixels); });
  correcting_ << dressed(bad, "bad", tr("A bad frame is left out of all results.")) << all;
}

void ToolRow::addDoubtActions() {
  QAction* next = addAction(tr("Next Doubtful Link or Cell"), Qt::Key_N, this, [this] { stepThroughDoubts(1); });
  next->setIconText(tr("Doubts"));
  correcting_ << dressed(next, "doubt", tr("Goes through what most likely needs mending, the worst first."))
              << addAction(tr("Previous Doubtful Link or Cell"), QKeySequence("Shift+N"), this,
                           [this] { stepThroughDoubts(-1); });
  DoubtQueue& doubts = workspace_.results.doubts();
  QAction* accept = addAction(tr("Accept the Doubtful Link or Cell"), Qt::Key_Y, &doubts, &DoubtQueue::accept);
  QAction* mend = addAction(tr("Mend the Doubtful Link"), Qt::Key_V, &doubts, &DoubtQueue::mend);
  correcting_ << accept << mend;
  connect(&doubts, &DoubtQueue::shown, this, &ToolRow::showDoubt);
  connect(&doubts, &DoubtQueue::changed, this, [this, &doubts] {
    // After a correction, the doubt on view may have another remedy.
    if (doubts.current() != nullptr && hintsAtADoubt_) showHint(doubts.hint(), true);
  });
  connect(&workspace_.results, &Results::changed, this, [this] {
    if (workspace_.results.current() && waitingStep_ != 0) stepThroughDoubts(waitingStep_);
  });
}

void ToolRow::stepThroughDoubts(int direction) {
  if (!showResults_->isChecked()) showResults_->trigger();
  Results& results = workspace_.results;
  results.setWatched(true);
  waitingStep_ = results.current() ? 0 : direction;
  if (results.current())
    results.doubts().step(direction);
  else
    showHint(tr("The movie is still being measured."));
}

void ToolRow::showHint(const QString& text, bool ofADoubt) {
  hint_->setText(text);
  // A narrow window cuts it short.
  hint_->setToolTip(plainTip(text));
  hintsAtADoubt_ = ofADoubt;
}

void ToolRow::showDoubt() {
  CellSelection& selection = workspace_.results.selection();
  document_.changeView([](ViewSettings& view) { view.selectedStage.clear(); });
  showHint(workspace_.results.doubts().hint(), true);
  const auto row = workspace_.results.doubts().current() != nullptr ? selection.rowIn(document_.frame()) : std::nullopt;
  constexpr double radiusToJudge = 20;
  if (!row || document_.view().camera) return;
  const double zoom = radiusToJudge * devicePixelRatioF() / greater(1.0, selection.radiusIn(*row));
  const Point centre = workspace_.results.measures()->centreIn(*row);
  if (zoom > view_.placement().camera.zoom)
    document_.changeView([&](ViewSettings& view) { view.camera = Camera{zoom, centre.x + 0.5, centre.y + 0.5}; });
}

}  // namespace cellreel::ui
