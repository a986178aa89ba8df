#include "ui/tools/select_tool.hpp"

#include "core/methods/measuring/gate.hpp"

namespace cellreel::ui {

SelectTool::SelectTool(Document& document, Toolbox& toolbox, PictureView& view, Results& results)
    : ViewTool(document, toolbox, view), results_(results) {
  connect(&results.selection(), &CellSelection::changed, &view, &PictureView::redraw);
}

bool SelectTool::press(const QMouseEvent& event) {
  if (toolbox_.tool() != Tool::Select) return false;
  pressedAt_ = event.position();
  if (!event.modifiers().testFlag(Qt::ShiftModifier)) return false;
  lasso_ = {{event.position().x(), event.position().y()}};
  return true;
}

void SelectTool::release(const QMouseEvent& /*event*/) {
  if (!results_.measures()) emit toolbox_.hinted(tr("Open the results (R) first, so that the cells are measured."));
  results_.selection().markWhere(
      [ring = ringOf(std::exchange(lasso_, {})), sight = view_.sight()](Point middle, double radius) {
        return sight.shows(middle, radius) && encloses(ring, sight.project(middle));
      });
}

void SelectTool::releaseUntaken(const QMouseEvent& event) {
  if (const auto pressedAt = std::exchange(pressedAt_, {}); pressedAt && isClick(*pressedAt, event))
    results_.selection().selectAt(view_.under(event.position()));
}

void SelectTool::paint(QPainter& painter, int frame) const {
  const Sight sight = view_.sight();
  painter.setPen(QPen(Qt::white, 2));
  QPolygonF lasso;
  for (const Point corner : lasso_.empty() ? lasso_ : ringOf(lasso_)) lasso << QPointF(corner.x, corner.y);
  painter.drawPolygon(lasso);
  const MovieMeasures* measures = results_.measures().get();
  if (measures == nullptr) return;
  const auto inSight = [&](std::size_t row) {
    return sight.shows(measures->centreIn(row), results_.selection().radiusIn(row));
  };
  if (const auto row = results_.selection().rowIn(frame); row && inSight(*row)) {
    const double radius = results_.selection().radiusIn(*row) * scale() + 5;
    painter.drawEllipse(sight.onScreen(measures->centreIn(*row)), radius, radius);
  }
  // The objects of a mask cannot be filled one by one.
  const auto stage = document_.recipe().indexOf(measures->id);
  if (!results_.marked() || !stage || kindOf(document_.recipe(), *stage) != Kind::Mask ||
      frame + 1 >= std::ssize(measures->firstRows))
    return;
  for (std::size_t row = measures->firstRows[frame]; row < measures->firstRows[frame + 1]; ++row)
    if (results_.marked()->at(row) && inSight(row))
      painter.fillRect(QRectF(sight.onScreen(measures->centreIn(row)) - QPointF(3, 3), QSizeF(6, 6)), Qt::white);
}

}  // namespace cellreel::ui
