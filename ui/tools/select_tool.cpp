#include "ui/tools/select_tool.hpp"

namespace cellreel::ui {

SelectTool::SelectTool(Document& document, Toolbox& toolbox, MovieView& view, Results& results)
    : ViewTool(document, toolbox, view), results_(results) {
  connect(&results.selection(), &CellSelection::changed, &view, &MovieView::redraw);
}

bool SelectTool::press(const QMouseEvent& event) {
  if (toolbox_.tool() != Tool::Select) return false;
  pressedAt_ = event.position();
  if (!event.modifiers().testFlag(Qt::ShiftModifier)) return false;
  lasso_ = {placeOf(event)};
  return true;
}

void SelectTool::release(const QMouseEvent& /*event*/) {
  if (!results_.measures()) emit toolbox_.hinted(tr("Open the results (R) first, so that the cells are measured."));
  results_.selection().markWithin(ringOf(std::exchange(lasso_, {})));
}

void SelectTool::releaseUntaken(const QMouseEvent& event) {
  if (const auto pressedAt = std::exchange(pressedAt_, {});
      pressedAt && (event.position() - *pressedAt).manhattanLength() < 4)
    results_.selection().selectAt(view_.placement().under(event.position()));
}

void SelectTool::paint(QPainter& painter, int frame) const {
  const Placement placement = view_.placement();
  painter.setPen(QPen(Qt::white, 2));
  if (!lasso_.empty()) painter.drawPolygon(placement.onScreen(ringOf(lasso_)));
  const MovieMeasures* measures = results_.measures().get();
  if (measures == nullptr) return;
  if (const auto row = results_.selection().rowIn(frame)) {
    const double radius = results_.selection().radiusIn(*row) * scale() + 5;
    painter.drawEllipse(placement.onScreen(measures->centreIn(*row)), radius, radius);
  }
  // The objects of a mask cannot be filled one by one.
  const auto stage = document_.recipe().indexOf(measures->id);
  if (!results_.marked() || !stage || kindOf(document_.recipe(), *stage) != Kind::Mask ||
      frame + 1 >= std::ssize(measures->firstRows))
    return;
  for (std::size_t row = measures->firstRows[frame]; row < measures->firstRows[frame + 1]; ++row)
    if (results_.marked()->at(row))
      painter.fillRect(QRectF(placement.onScreen(measures->centreIn(row)) - QPointF(3, 3), QSizeF(6, 6)), Qt::white);
}

}  // namespace cellreel::ui
