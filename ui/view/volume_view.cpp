#include "ui/view/volume_view.hpp"

#include <QMouseEvent>

#include "core/base/stopwatch.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

void turn(VolumeSettings& settings, QPointF degrees) {
  settings.turnDeg = std::remainder(settings.turnDeg + degrees.x(), 360);
  settings.tiltDeg = clamped(settings.tiltDeg + degrees.y(), -90.0, 90.0);
}

void drawBox(QPainter& painter, const Orbit& orbit) {
  const auto onScreen = [&, matrix = orbit.boxToScreen()](QVector3D place) {
    return matrix.map(place).toPointF() / orbit.pixelRatio;
  };
  painter.setRenderHint(QPainter::Antialiasing);
  for (int axis = 0; const char* name : {"x", "y", "z"}) {
    const int bit = 1 << axis++;
    painter.setPen(QColor(255, 255, 255, 60));
    for (int corner = 0; corner < 8; ++corner)
      if (corner / bit % 2 == 0) painter.drawLine(onScreen(cornerOfBox(corner)), onScreen(cornerOfBox(corner + bit)));
    painter.setPen(theme::dark.quiet);
    painter.drawText(onScreen(cornerOfBox(bit) * 0.5) + QPointF(3, -3), name);
  }
  painter.setRenderHint(QPainter::Antialiasing, false);
}

void annotateVolume(QPainter& painter, const Picture& picture, const Looks& looks, const Orbit& orbit,
                    const Annotations& annotations) {
  drawBox(painter, orbit);
  annotate(painter, picture, looks, orbit.sight(), QRect({}, orbit.viewport / orbit.pixelRatio), annotations);
}

std::optional<QPointF> turnOfKey(const QKeyEvent& event) {
  static const std::map<int, QPointF> ways{
      {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
  constexpr double degrees = 15;
  if (!event.modifiers().testFlag(Qt::AltModifier) || !ways.contains(event.key())) return {};
  return ways.at(event.key()) * degrees;
}

}  // namespace

VolumeView::VolumeView(Document& document, LivePreview& preview, FramePresenter* presenter)
    : PictureView(document, preview, presenter) {
  setAccessibleName(tr("3-D view"));
  setAccessibleDescription(tr("Drag, or press Alt and an arrow key, to turn the volume."));
  setFocusPolicy(Qt::StrongFocus);
  rest_.setSingleShot(true);
  rest_.setInterval(150);
  connect(&rest_, &QTimer::timeout, this, [this] {
    rested_ = !preview_.playing();
    if (rested_) redraw();
  });
}

VolumeView::~VolumeView() {
  // The renderers' textures go with their context current.
  makeCurrent();
}

void VolumeView::initializeGl() {
  onScreen_ = std::make_unique<VolumeRenderer>(presenter_);
}

Orbit VolumeView::orbit() const {
  Orbit now{size() * devicePixelRatioF(), devicePixelRatioF(), framing(), document_.view().volume};
  now.settings.cursor = document_.cursor();
  turn(now.settings, draggedDegrees_);
  return now;
}

void VolumeView::paintGl() {
  const Picture* picture = preview_.picture();
  if (picture == nullptr || !picture->raw.front().solid) {
    clear(Qt::black);
    return;
  }
  constexpr double whileMovingMs = 9;
  constexpr double atRestMs = 250;
  const Stopwatch clock;
  const Looks looks = preview_.looks();
  const bool resting = std::exchange(rested_, false);
  bool couldBeFiner = false;
  if (!tryToDraw([&] { couldBeFiner = onScreen_->draw(*picture, looks, orbit(), resting ? atRestMs : whileMovingMs); }))
    return;
  if (!resting || couldBeFiner) rest_.start();
  overpaint([&](QPainter& painter) {
    annotateVolume(painter, *picture, looks, orbit(), annotationsOf(*picture));
    if (document_.view().volume.layout == VolumeLayout::All)
      drawCrosshair(painter, sight().onScreen(document_.cursor()), 9);
    emit overpainting(painter, picture->frame);
  });
  preview_.notePainted(clock.elapsedMs());
}

QImage VolumeView::renderImage(const Picture& picture, const Looks& looks, const Orbit& orbit,
                               const Annotations& annotations) {
  const auto draw = [&] {
    if (!offScreen_) offScreen_ = std::make_unique<VolumeRenderer>(presenter_);
    offScreen_->draw(picture, looks, orbit, HUGE_VAL);
  };
  return imageOf(orbit.sight(), draw,
                 [&](QPainter& painter) { annotateVolume(painter, picture, looks, orbit, annotations); });
}

Point VolumeView::under(QPointF point) {
  const Orbit now = orbit();
  const QPointF pixel = point * now.pixelRatio;
  std::optional<float> depth;
  if (const Picture* picture = preview_.picture(); picture != nullptr && prepare())
    tryToDraw([&] { depth = onScreen_->depthAt(*picture, preview_.looks(), now, pixel); });
  const QMatrix4x4 matrix = now.boxToScreen();
  return now.inMovie(matrix.inverted().map(
      QVector3D(QVector2D(pixel), depth.value_or(matrix.map(now.inBox(document_.cursor())).z()))));
}

std::vector<Point> VolumeView::inOneSection(const std::vector<Point>& stroke) {
  const Orbit now = orbit();
  const Axis axis = now.facing();
  Point middle = under(sight().onScreen(stroke).boundingRect().center());
  Point ray = now.inMovie(now.boxToScreen().inverted().mapVector({0, 0, 100})) - now.inMovie({});
  std::vector<Point> flat = stroke;
  for (Point& place : flat) place = place + ray * ((along(axis, middle) - along(axis, place)) / along(axis, ray));
  return flat;
}

void VolumeView::turnBy(QPointF degrees) {
  document_.changeView([&](ViewSettings& view) { turn(view.volume, degrees); });
}

void VolumeView::wheelEvent(QWheelEvent* event) {
  document_.changeView(
      [&](ViewSettings& view) { view.volume.zoom *= std::pow(1.25, event->angleDelta().y() / 120.0); });
}

void VolumeView::mousePressEvent(QMouseEvent* event) {
  pressedAt_ = event->position();
}

void VolumeView::mouseMoveEvent(QMouseEvent* event) {
  constexpr double degreesPerPoint = 0.5;
  if (!pressedAt_) return;
  draggedDegrees_ = (event->position() - *pressedAt_) * degreesPerPoint;
  redraw();
}

void VolumeView::mouseReleaseEvent(QMouseEvent* event) {
  const auto pressedAt = std::exchange(pressedAt_, {});
  turnBy(std::exchange(draggedDegrees_, {}));
  if (pressedAt && isClick(*pressedAt, *event)) moveCursorTo(under(event->position()));
}

void VolumeView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  document_.changeView([](ViewSettings& view) {
    const VolumeSettings usual;
    std::tie(view.volume.turnDeg, view.volume.tiltDeg, view.volume.zoom) =
        std::tie(usual.turnDeg, usual.tiltDeg, usual.zoom);
  });
}

void VolumeView::keyPressEvent(QKeyEvent* event) {
  if (const auto degrees = turnOfKey(*event))
    turnBy(*degrees);
  else
    PictureView::keyPressEvent(event);
}

}  // namespace cellreel::ui
