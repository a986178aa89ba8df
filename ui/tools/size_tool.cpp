#include "ui/tools/size_tool.hpp"

#include "core/engine/binding.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

SizeTool::SizeTool(Document& document, LivePreview& preview, Toolbox& toolbox, PictureView& view, QAction* wanted)
    : ViewTool(document, toolbox, view), preview_(preview), wanted_(wanted) {
  connect(wanted, &QAction::toggled, this, &SizeTool::takeUp);
  connect(&document, &Document::movieChanged, &task_, &Task::cancel);
  connect(&task_, &Task::failed, &toolbox, &Toolbox::hinted);
}

void SizeTool::takeUp(bool wanted) {
  // Any other tool is put down first, and only then would a choice of tool put down this one.
  if (wanted) toolbox_.choose(Tool::Select);
  inHand_ = wanted;
  line_.clear();
  emit toolbox_.hinted(wanted ? tr("Drag across one typical cell, from edge to edge. Esc cancels.") : QString());
  view_.redraw();
}

void SizeTool::reset() {
  if (inHand_) wanted_->setChecked(false);
}

bool SizeTool::press(const QMouseEvent& event) {
  if (inHand_) line_ = {flatPlaceOf(event), flatPlaceOf(event)};
  return inHand_;
}

void SizeTool::drag(const QMouseEvent& event) {
  if (!line_.empty()) line_.back() = flatPlaceOf(event);
}

void SizeTool::release(const QMouseEvent& /*event*/) {
  if (line_.empty()) return;
  const double length = (line_.back() - line_.front()).length();
  line_.clear();
  constexpr double slipOfAClick = 3;
  if (length * scale() <= slipOfAClick) return;
  wanted_->setChecked(false);
  setDiameter(length);
}

void SizeTool::setDiameter(double moviePixels) {
  const int index = document_.selectedStage();
  Snapshot before = preview_.snapshot();
  if (index < 0 || index > std::ssize(before.recipe.stages)) {
    emit toolbox_.hinted(tr("An earlier stage cannot run. Mend that first."));
    return;
  }
  // The stages before it say how large its pixels are. What the view last heard of them may be out of date.
  before.recipe = before.recipe.upTo(index);
  task_.restart(Task::onLane(before, [this, moviePixels, sized = document_.recipe().stages[index]](
                                         const Task::Run& run, Lane& lane, const Snapshot& now) {
    const double step = bindRecipe(lane, now.source, now.recipe, Passes::UseFinished).framing().step;
    const Parameter& parameter = *sized.type->parameter("diameter");
    const double diameter = clamped(std::round(moviePixels / step), parameter.least, parameter.most);
    run.deliver([this, sized, diameter] {
      document_.edit([&](Recipe& recipe) {
        if (const auto place = recipe.indexOf(sized.id); place && recipe.stages[*place].type == sized.type)
          recipe.stages[*place].set("diameter", diameter);
      });
      emit toolbox_.hinted(tr("The diameter is now %1 px.").arg(diameter));
    });
  }));
}

void SizeTool::paint(QPainter& painter, int /*frame*/) const {
  if (line_.empty()) return;
  const QPolygonF ends = view_.sight().onScreen(line_);
  const QLineF line(ends.front(), ends.back());
  // The diameter is that of a disk with the cell's area, so the disk shows too.
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 4), QPen(Qt::white, 2)}) {
    painter.setPen(pen);
    painter.drawLine(line);
    painter.drawEllipse(line.center(), line.length() / 2, line.length() / 2);
  }
}

}  // namespace cellreel::ui
