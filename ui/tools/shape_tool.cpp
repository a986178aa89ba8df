#include "ui/tools/shape_tool.hpp"

#include "core/methods/measuring/gate.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

/// How near the mouse must come, in logical pixels.
constexpr double gripReach = 7;
constexpr std::size_t mostHandles = 60;

ShapeKind kindDrawnBy(Tool tool) {
  static const std::map<Tool, ShapeKind> kinds{
      {Tool::Ruler, ShapeKind::Line},      {Tool::Rectangle, ShapeKind::Rectangle}, {Tool::Ellipse, ShapeKind::Ellipse},
      {Tool::Polygon, ShapeKind::Polygon}, {Tool::Line, ShapeKind::Line},           {Tool::Point, ShapeKind::Point}};
  return kinds.at(tool);
}

bool isBox(const Shape& shape) {
  return shape.kind == ShapeKind::Rectangle || shape.kind == ShapeKind::Ellipse;
}

std::vector<Point> handlesOf(const Shape& shape) {
  if (isBox(shape)) return Shape{ShapeKind::Rectangle, {}, shape.points}.outline();
  return shape.points.size() <= mostHandles ? shape.points : std::vector<Point>();
}

/// Boxes lie along the edges of pixels, and points in their middles.
Point snapped(Point place, const Shape& shape) {
  if (isBox(shape)) return {std::floor(place.x) + 0.5, std::floor(place.y) + 0.5};
  return shape.kind == ShapeKind::Point ? Point{std::round(place.x), std::round(place.y)} : place;
}

double distanceToSegment(Point point, Point from, Point to) {
  const Point way = to - from;
  return (point - from - way * clamped((point - from).dot(way) / greater(way.dot(way), 1e-9), 0.0, 1.0)).length();
}

}  // namespace

ShapeTool::ShapeTool(Document& document, Toolbox& toolbox, PictureView& view, ShapeSelection& shapes)
    : ViewTool(document, toolbox, view), shapes_(shapes) {
  connect(&shapes, &ShapeSelection::changed, this, [this] {
    if (!shapes_.all().empty() || shapes_.ruler() || painted_) view_.redraw();
  });
  connect(&shapes, &ShapeSelection::added, this,
          [this] { document_.changeView([](ViewSettings& settings) { settings.shapes = true; }); });
}

bool ShapeTool::eventFilter(QObject* target, QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress)
    return ViewTool::eventFilter(target, event);
  // Otherwise the key would delete the selected stage.
  const int key = static_cast<QKeyEvent*>(event)->key();
  const bool deletes =
      (key == Qt::Key_Delete || key == Qt::Key_Backspace) && (shapes_.shape() != nullptr || toolbox_.drawsShapes());
  const bool closes = (key == Qt::Key_Return || key == Qt::Key_Enter) && drawn_;
  if (!deletes && !closes) return false;
  event->accept();
  if (event->type() == QEvent::KeyPress) closes ? finishPolygon() : shapes_.remove();
  return true;
}

void ShapeTool::reset() {
  if (std::exchange(grip_, {})) document_.endGesture();
  drawn_.reset();
  if (shapes_.ruler()) shapes_.select(-1);
}

bool ShapeTool::touches(const Shape& shape, Point place) const {
  const std::vector<Point> outline = shape.outline();
  Point last = shape.hasArea() ? outline.back() : outline.front();
  return std::ranges::any_of(outline, [&](Point point) {
    return distanceToSegment(place, std::exchange(last, point), point) * scale() < gripReach;
  });
}

bool ShapeTool::grab(Point place) {
  if (!document_.view().shapes) return false;
  if (const Shape* selected = shapes_.shape()) {
    const std::vector<Point> handles = handlesOf(*selected);
    const auto near =
        std::ranges::find_if(handles, [&](Point handle) { return (handle - place).length() * scale() < gripReach; });
    const bool onIt = touches(*selected, place) || (selected->hasArea() && encloses(selected->outline(), place));
    // With another tool in hand, the user means to draw.
    if (toolbox_.tool() == Tool::Select ? near != handles.end() || onIt
                                        : near != handles.end() && selected->kind == kindDrawnBy(toolbox_.tool()))
      grip_ = {*selected, place, near == handles.end() ? -1 : static_cast<int>(near - handles.begin())};
  }
  for (int index = 0; !grip_ && toolbox_.tool() == Tool::Select && index < std::ssize(shapes_.all()); ++index) {
    if (!touches(shapes_.all()[index], place)) continue;
    shapes_.select(index);
    grip_ = {shapes_.all()[index], place};
  }
  if (grip_) document_.beginGesture();
  return grip_.has_value();
}

bool ShapeTool::press(const QMouseEvent& event) {
  if (toolbox_.tool() != Tool::Select && !toolbox_.drawsShapes()) return false;
  pressedAt_ = cursor_ = flatPlaceOf(event);
  if (drawn_) {
    const bool closes = (pressedAt_ - drawn_->points.front()).length() * scale() < gripReach;
    if (closes || event.type() == QEvent::MouseButtonDblClick)
      finishPolygon();
    else
      drawn_->points.push_back(pressedAt_);
    return true;
  }
  if (event.modifiers() == Qt::NoModifier && grab(pressedAt_)) return true;
  if (toolbox_.drawsShapes())
    startDrawing(pressedAt_);
  else if (shapes_.shape() != nullptr)
    shapes_.select(-1);
  return toolbox_.drawsShapes();
}

void ShapeTool::startDrawing(Point place) {
  drawn_ = Shape{kindDrawnBy(toolbox_.tool()), {}, {}};
  drawn_->points = {snapped(place, *drawn_)};
  freehand_ = false;
}

void ShapeTool::drag(const QMouseEvent& event) {
  cursor_ = flatPlaceOf(event);
  if (grip_) {
    shapes_.change([&](Shape& shape) {
      const Point way = cursor_ - grip_->start;
      const Point shift =
          isBox(shape) || shape.kind == ShapeKind::Point ? Point{std::round(way.x), std::round(way.y)} : way;
      shape.points = grip_->shape.points;
      for (int index = 0; Point & point : shape.points)
        if (grip_->handle < 0 || index++ == grip_->handle) point = point + shift;
      if (const std::vector<Point> corners = handlesOf(grip_->shape); isBox(shape) && grip_->handle >= 0)
        shape.points = {corners[(grip_->handle + 2) % 4], corners[grip_->handle] + shift};
    });
  } else if (drawn_ && drawn_->kind == ShapeKind::Polygon) {
    freehand_ = freehand_ || (drawn_->points.size() == 1 && (cursor_ - pressedAt_).length() * scale() > gripReach);
    if (freehand_ && (cursor_ - drawn_->points.back()).length() * scale() > 3) drawn_->points.push_back(cursor_);
  } else if (drawn_ && drawn_->kind != ShapeKind::Point) {
    drawn_->points = {drawn_->points.front(), snapped(cursor_, *drawn_)};
    // The ruler shows a line's profile while it is being drawn.
    if (drawn_->kind == ShapeKind::Line) shapes_.setRuler(drawn_->points);
  }
  if (const Shape* shape = drawn_ ? &*drawn_ : shapes_.shape()) emit toolbox_.hinted(shapes_.sizeOf(*shape));
}

void ShapeTool::hover(const QMouseEvent& event) {
  cursor_ = flatPlaceOf(event);
  if (drawn_) view_.redraw();
}

void ShapeTool::release(const QMouseEvent& /*event*/) {
  if (std::exchange(grip_, {})) document_.endGesture();
  if (!drawn_) return;
  if (drawn_->kind == ShapeKind::Polygon) {
    if (freehand_)
      finishPolygon();
    else
      emit toolbox_.hinted(tr("Click the next corner. Click the first one, or press Enter, to close the polygon."));
    return;
  }
  const Shape shape = *std::exchange(drawn_, {});
  const bool hasSize = shape.kind == ShapeKind::Point ||
                       (isBox(shape) ? areaOf(shape.outline()) > 0 : (cursor_ - pressedAt_).length() * scale() > 3);
  if (!hasSize)
    shapes_.select(-1);
  else if (toolbox_.tool() != Tool::Ruler)
    shapes_.add({shape});
}

void ShapeTool::finishPolygon() {
  const Shape polygon = *std::exchange(drawn_, {});
  if (polygon.kind == ShapeKind::Polygon && polygon.points.size() >= 3) shapes_.add({polygon});
  emit toolbox_.hinted({});
  view_.redraw();
}

void ShapeTool::paintShape(QPainter& painter, const Shape& shape, QColor colour, bool selected) const {
  const Sight sight = view_.sight();
  const QPolygonF outline = sight.onScreen(shape.outline());
  if (shape.width > 1) {
    painter.setPen(QPen(QColor(colour.red(), colour.green(), colour.blue(), 70), shape.width * scale(), Qt::SolidLine,
                        Qt::FlatCap));
    painter.drawPolyline(outline);
  }
  // The dark rim shows on a bright field.
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 4), QPen(colour, 2)}) {
    painter.setPen(pen);
    if (shape.kind == ShapeKind::Point) painter.drawEllipse(outline.front(), 6, 6);
    shape.hasArea() ? painter.drawPolygon(outline) : painter.drawPolyline(outline);
  }
  for (const QPointF handle : sight.onScreen(selected ? handlesOf(shape) : std::vector<Point>()))
    painter.fillRect(QRectF(handle - QPointF(3, 3), QSizeF(6, 6)), Qt::white);

  constexpr std::size_t mostNamed = 50;
  if (shape.name.empty() || toolbox_.corrects() || (!selected && shapes_.all().size() > mostNamed)) return;
  QPoint top = std::ranges::min(outline, {}, &QPointF::y).toPoint();
  if (shape.hasArea()) top.setX(qRound(outline.boundingRect().center().x()));
  drawTag(painter, QRect(top - QPoint(200, 47), QSize(400, 40)), Qt::AlignHCenter | Qt::AlignBottom,
          shapes_.ruler() && selected ? shapes_.sizeOf(shape) : qt(shape.name), colour.lighter(120));
}

void ShapeTool::paint(QPainter& painter, int /*frame*/) const {
  for (int index = 0; const Shape& shape : shapes_.all()) {
    if (document_.view().shapes) paintShape(painter, shape, curveColour(index), index == shapes_.index());
    ++index;
  }
  if (shapes_.ruler()) paintShape(painter, *shapes_.ruler(), Qt::white, true);
  painted_ = !shapes_.all().empty() || shapes_.ruler();
  if (!drawn_ || drawn_->kind == ShapeKind::Line) return;
  Shape growing = *drawn_;
  if (growing.kind == ShapeKind::Polygon) growing.points.push_back(cursor_);
  paintShape(painter, growing, Qt::white, !freehand_);
}

}  // namespace cellreel::ui
