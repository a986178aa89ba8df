#include "ui/tools/markup_tool.hpp"

#include <QMouseEvent>

#include "ui/common/theme.hpp"

namespace cellreel::ui {

MarkupTool::MarkupTool(Document& document, Results& results, MovieView& view)
    : QObject(&view), document_(document), results_(results), view_(view) {
  view.installEventFilter(this);
  connect(&view, &MovieView::overpainting, this, &MarkupTool::paint);
  connect(&results.selection(), &CellSelection::changed, &view, &MovieView::redraw);
  connect(this, &MarkupTool::changed, &view, &MovieView::redraw);
  connect(&document, &Document::movieChanged, this, [this] { choose(Tool::Select); });
}

void MarkupTool::choose(Tool tool) {
  tool_ = tool;
  stroke_.clear();
  first_.reset();
  // Corrections apply to the chain's result, so that is what must be on view.
  if (tool != Tool::Select && tool < Tool::Include)
    document_.changeView([](ViewSettings& view) { view.selectedStage.clear(); });
  emit changed();
}

bool MarkupTool::eventFilter(QObject* /*target*/, QEvent* event) {
  const auto* mouse = dynamic_cast<QMouseEvent*>(event);
  if (mouse == nullptr || !document_.hasMovie()) return false;
  const bool pressed = event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
  const bool released = event->type() == QEvent::MouseButtonRelease;
  if ((pressed || released) && mouse->button() != Qt::LeftButton) return false;

  if (tool_ == Tool::Select) {
    if (pressed) pressedAt_ = mouse->position();
    if (released && (mouse->position() - pressedAt_).manhattanLength() < 4)
      results_.selection().selectAt(view_.placement().under(mouse->position()));
    return false;
  }
  if (!pressed && stroke_.empty()) return false;
  extendStroke(mouse->position());
  if (released) finishStroke();
  emit changed();
  return true;
}

void MarkupTool::extendStroke(QPointF position) {
  const Point exact = view_.placement().under(position);
  const Size size = document_.source().size();
  const auto tidy = [](double value, int side) {
    return std::round(10 * clamped<double>(value, -side, 2 * side)) / 10;
  };
  const Point point{tidy(exact.x, size.width), tidy(exact.y, size.height)};
  if ((tool_ == Tool::Merge || tool_ == Tool::Split) && stroke_.size() > 1) stroke_.pop_back();
  if (stroke_.empty() || (point - stroke_.back()).length() >= 1) stroke_.push_back(point);
}

void MarkupTool::finishStroke() {
  std::vector<Point> points = std::exchange(stroke_, {});
  if (tool_ >= Tool::Include) {
    // A straight drag means the rectangle that it spans.
    const Point span = points.back() - points.front();
    const auto onTheLine = [&](Point point) {
      return std::abs((point - points.front()).dot({-span.y, span.x})) < 0.1 * span.dot(span);
    };
    if (std::ranges::all_of(points, onTheLine))
      points = {
          points.front(), {points.back().x, points.front().y}, points.back(), {points.front().x, points.back().y}};
    if (points.size() >= 3)
      document_.edit([&](Recipe& recipe) { recipe.markup.regions.push_back({tool_ == Tool::Include, points}); });
    return;
  }

  if (tool_ == Tool::Add) {
    emit cellMarked(document_.frame(), points);
    return;
  }
  Edit edit{static_cast<EditKind>(static_cast<int>(tool_) - static_cast<int>(Tool::Delete)), document_.frame(), points,
            0, 0};
  if (tool_ == Tool::Paint) edit.radius = brushRadius_;
  if (tool_ == Tool::Delete || tool_ == Tool::Break) edit.points.resize(1);
  if ((tool_ == Tool::Merge || tool_ == Tool::Split) && points.size() < 2) return;
  if (tool_ == Tool::Join || tool_ == Tool::Parent) {
    if (!first_) {
      first_ = {document_.frame(), points.front()};
      return;
    }
    edit = {edit.kind, first_->first, {first_->second, points.front()}, document_.frame(), 0};
    first_.reset();
  }
  document_.edit([&](Recipe& recipe) { recipe.markup.edits.push_back(edit); });
}

void MarkupTool::paint(QPainter& painter, int frame) const {
  const Placement placement = view_.placement();
  const double scale = placement.camera.zoom / placement.pixelRatio;
  const auto lineThrough = [&](const std::vector<Point>& points) {
    QPolygonF line;
    for (const Point point : points) line << placement.onScreen(point);
    return line;
  };
  painter.setBrush(Qt::NoBrush);
  for (const Region& region : document_.recipe().markup.regions) {
    painter.setPen(QPen(region.includes ? theme::gpu : theme::error, 2, Qt::DashLine));
    painter.drawPolygon(lineThrough(region.corners));
  }

  painter.setPen(QPen(Qt::white, 2));
  if (first_) painter.drawEllipse(placement.onScreen(first_->second), 5, 5);
  if (const auto row = results_.selection().rowIn(frame)) {
    const Table& cells = results_.measures()->cells;
    const auto pixelSize = document_.calibration().pixelSizeUm;
    const char* axis = pixelSize && cells.has("major_axis_um") ? "major_axis_um" : "major_axis_px";
    const double radius = cells.at(*row, cells.indexOf(axis)) / pixelSize.value_or(1) / 2 * scale + 5;
    painter.drawEllipse(placement.onScreen(results_.measures()->centreIn(*row)), radius, radius);
  }
  painter.setPen(QPen(QColor(255, 255, 255, 190), tool_ == Tool::Paint ? 2 * brushRadius_ * scale : 2, Qt::SolidLine,
                      Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(lineThrough(stroke_));
}

}  // namespace cellreel::ui
