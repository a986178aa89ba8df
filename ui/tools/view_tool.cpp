#include "ui/tools/view_tool.hpp"

namespace cellreel::ui {

ViewTool::ViewTool(Document& document, Toolbox& toolbox, PictureView& view)
    : QObject(&view), document_(document), toolbox_(toolbox), view_(view) {
  view.installEventFilter(this);
  connect(&view, &PictureView::overpainting, this, [this](QPainter& painter, int frame) {
    painter.setBrush(Qt::NoBrush);
    paint(painter, frame);
  });
  connect(&toolbox, &Toolbox::chosen, this, [this] {
    dragging_ = false;
    reset();
    view_.redraw();
  });
}

bool ViewTool::eventFilter(QObject* /*target*/, QEvent* event) {
  const auto* mouse = dynamic_cast<QMouseEvent*>(event);
  if (mouse == nullptr || !document_.hasMovie()) return false;
  const bool moved = event->type() == QEvent::MouseMove;
  const bool released = event->type() == QEvent::MouseButtonRelease;
  if (!moved && mouse->button() != Qt::LeftButton) return false;
  if (!dragging_ && (moved || released)) {
    moved ? hover(*mouse) : releaseUntaken(*mouse);
    return false;
  }
  if (moved || released) drag(*mouse);
  if (released) release(*mouse);
  dragging_ = moved || (!released && press(*mouse));
  if (dragging_ || released) view_.redraw();
  return dragging_ || released;
}

Point ViewTool::placeOf(const QMouseEvent& event) const {
  const Point exact = view_.under(event.position());
  const Size size = document_.source().size();
  const auto tidy = [](double value, int side) {
    return std::round(10 * clamped<double>(value, -side, 2 * side)) / 10;
  };
  return {tidy(exact.x, size.width), tidy(exact.y, size.height), tidy(exact.z, size.depth)};
}

}  // namespace cellreel::ui
