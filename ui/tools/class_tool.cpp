#include "ui/tools/class_tool.hpp"

#include <QApplication>
#include <QInputDialog>
#include <QLineEdit>
#include <QTimer>

#include "ui/common/qt_text.hpp"
#include "ui/view/annotations.hpp"

namespace cellreel::ui {
namespace {

/// So that the colour beside a typed name is that of its class, or none.
void selectSilently(QComboBox& choice, const QString& name) {
  if (choice.findText(name) == choice.currentIndex()) return;
  const QSignalBlocker quiet(choice);
  const int cursor = choice.lineEdit()->cursorPosition();
  choice.setCurrentIndex(choice.findText(name));
  choice.setEditText(name);
  choice.lineEdit()->setCursorPosition(cursor);
}

}  // namespace

ClassTool::ClassTool(Workspace& workspace, Toolbox& toolbox, PictureView& view, QComboBox& choice)
    : ViewTool(workspace.document, toolbox, view),
      teaching_(workspace.classTeaching),
      preview_(workspace.preview),
      choice_(choice) {
  choice.setEditable(true);
  choice.setInsertPolicy(QComboBox::NoInsert);
  choice.setCompleter(nullptr);
  choice.setMinimumContentsLength(14);
  choice.lineEdit()->setPlaceholderText(tr("Name a class"));
  // What is typed next names another class, and does not lengthen this one's name.
  connect(qApp, &QApplication::focusChanged, this, [this](const QWidget* /*old*/, const QWidget* now) {
    if (now == &choice_) QTimer::singleShot(0, choice_.lineEdit(), &QLineEdit::selectAll);
  });
  connect(
      &choice, &QComboBox::editTextChanged, this, [this] { selectSilently(choice_, choice_.currentText()); },
      Qt::QueuedConnection);
  connect(&teaching_, &ClassTeaching::failed, &toolbox, &Toolbox::hinted);
  connect(&preview_, &LivePreview::detailsChanged, this, &ClassTool::listClasses);
  for (const auto change : {&Document::recipeChanged, &Document::viewChanged})
    connect(&document_, change, this, &ClassTool::followSelection);
  connect(
      &document_, &Document::movieChanged, this,
      [this] {
        movieNumber_ = document_.hasMovie() ? placeNumberOf(document_.source().info()) : 0;
        selectedPupil_.clear();
        followSelection();
      },
      Qt::QueuedConnection);
}

void ClassTool::followSelection() {
  const Stage* pupil = teaching_.pupil();
  // Without a choice, the last stage counts as selected. That must not take another tool out of the hand.
  const bool selected =
      pupil != nullptr && document_.hasMovie() &&
      (pupil->id == document_.view().selectedStage ||
       (document_.recipe().indexOf(pupil->id) == document_.selectedStage() && pupil->arguments.is("model", "none") &&
        (toolbox_.tool() == Tool::Select || toolbox_.tool() == Tool::Class)));
  const std::string id = selected ? pupil->id : "";
  if (std::exchange(selectedPupil_, id) != id && selected) {
    toolbox_.choose(Tool::Class);
    // The next step is to type a name, whose letters would otherwise be shortcuts.
    if (choice_.currentText().isEmpty()) choice_.setFocus();
  }
  if (pupil == nullptr && toolbox_.tool() == Tool::Class && !listed_.empty()) toolbox_.choose(Tool::Select);
}

void ClassTool::listClasses() {
  const auto classifier = teaching_.classifier();
  if (toolbox_.tool() == Tool::Class) view_.redraw();
  const std::vector<std::string> names = classifier ? classifier->classNames : std::vector<std::string>();
  if (std::exchange(listed_, names) == names) return;
  const QString typed = choice_.currentText();
  choice_.clear();
  for (const std::string& name : names) {
    QPixmap patch(12, 12);
    patch.fill(classColour(choice_.count()));
    choice_.addItem(patch, qt(name));
  }
  choice_.setCurrentIndex(choice_.findText(typed));
  choice_.setCurrentText(typed);
}

void ClassTool::askToRename() {
  if (choice_.currentIndex() < 0) {
    emit toolbox_.hinted(tr("First choose a class that has been marked."));
    return;
  }
  auto* dialog = new QInputDialog(choice_.window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Rename the class"));
  dialog->setLabelText(tr("Its columns get the new name too."));
  dialog->setTextValue(choice_.currentText());
  connect(dialog, &QInputDialog::textValueSelected, this, [this, chosen = choice_.currentIndex()](const QString& name) {
    try {
      teaching_.rename(chosen, name.toStdString());
      choice_.setEditText(name);
    } catch (const Error& error) {
      emit toolbox_.hinted(error.what());
    }
  });
  dialog->open();
}

bool ClassTool::marksCells() const {
  return teaching_.pupil() != nullptr && teaching_.pupil()->type->display.learnsFrom == Examples::Cells;
}

bool ClassTool::press(const QMouseEvent& event) {
  if (toolbox_.tool() != Tool::Class) return false;
  stroke_ = {placeOf(event)};
  return true;
}

void ClassTool::release(const QMouseEvent& /*event*/) {
  const ClassMark mark{choice_.currentText().toStdString(), document_.frame(), std::exchange(stroke_, {}),
                       toolbox_.brushRadius};
  if (teaching_.pupil() == nullptr) {
    emit toolbox_.hinted(tr("First add the stage Classify pixels or Classify cells."));
  } else if (choice_.currentText().trimmed().isEmpty()) {
    emit toolbox_.hinted(tr("First type a name for the class, to the right."));
    choice_.setFocus();
  } else {
    emit toolbox_.hinted({});
    view_.setFocus();
    teaching_.teach(mark);
  }
}

void ClassTool::paintExamples(QPainter& painter, const Classifier& classifier, int frame) const {
  const Sight sight = view_.sight();
  const Size size = document_.source().size();
  std::vector<QPolygonF> byClass(classifier.classNames.size());
  for (int example = 0; const Classifier::Place& place : classifier.places)
    if (const int own = classifier.classes[example++];
        place.movie == movieNumber_ && place.frame == frame && sight.shows(place.inMovie(size), 0.5))
      byClass[own] << sight.onScreen(place.inMovie(size));
  const double width = marksCells() ? 7 : greater(2.5, scale());
  for (int index = 0; const QPolygonF& points : byClass) {
    painter.setPen(QPen(Qt::black, width + 2, Qt::SolidLine, Qt::SquareCap));
    painter.drawPoints(points);
    painter.setPen(QPen(classColour(index++), width, Qt::SolidLine, Qt::SquareCap));
    painter.drawPoints(points);
  }
}

void ClassTool::paintLeastCertain(QPainter& painter) const {
  if (preview_.picture() == nullptr) return;
  for (const Layer* layer : preview_.picture()->overlays()) {
    if (layer->classNames.size() < 2 || layer->cells->empty()) continue;
    const QPointF centre =
        view_.sight().onScreen(std::ranges::min_element(*layer->cells, {}, &CellMark::certainty)->centre);
    constexpr int radius = 22;
    painter.setPen(QPen(Qt::white, 2, Qt::DashLine));
    painter.drawEllipse(centre, radius, radius);
    drawTag(painter, QRect(centre.toPoint() + QPoint(-80, radius + 2), QSize(160, 30)), Qt::AlignHCenter | Qt::AlignTop,
            tr("least certain"));
  }
}

void ClassTool::paint(QPainter& painter, int frame) const {
  if (toolbox_.tool() != Tool::Class) return;
  if (const auto classifier = teaching_.classifier()) paintExamples(painter, *classifier, frame);
  if (marksCells()) paintLeastCertain(painter);
  painter.setPen(QPen(QColor(255, 255, 255, 190), marksCells() ? 2 : 2 * toolbox_.brushRadius * scale(), Qt::SolidLine,
                      Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(view_.sight().onScreen(stroke_));
}

}  // namespace cellreel::ui
