#include "ui/view/movie_view.hpp"

#include <QMouseEvent>
#include <cmath>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

MovieView::MovieView(Document& document, LivePreview& preview, FramePresenter* presenter, Axis across)
    : PictureView(document, preview, presenter, across == Axis::Z ? Pace::OfTheScreen : Pace::Free), across_(across) {
  setAccessibleName(QStringList{tr("Movie view"), tr("Side view xz"), tr("Side view zy")}[static_cast<int>(across)]);
  connect(&preview, &LivePreview::machineChanged, this, &MovieView::findLimits);
}

MovieView::~MovieView() {
  // The renderers' textures go with their context current.
  makeCurrent();
}

void MovieView::initializeGl() {
  onScreen_ = std::make_unique<Renderer>(presenter_);
  post(this, [this] { findLimits(); });
}

void MovieView::findLimits() {
  if (!onScreen_ || across_ != Axis::Z) return;
  makeCurrent();
  DisplayLimits limits{
      presenter_ != nullptr && !interopFailed_ && preview_.gpu() != nullptr && presenter_->reachesDisplay(), 0};
  QOpenGLContext::currentContext()->functions()->glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limits.largestSide);
  preview_.setLimits(limits);
}

Camera MovieView::sliceCamera() const {
  if (document_.view().camera || !document_.hasMovie()) return document_.view().camera.value_or(Camera());
  const QSize viewport = size() * devicePixelRatioF();
  Camera fitted = Placement::fitting(framing(), viewport);
  if (document_.volumeLayout() == VolumeLayout::All)
    fitted.zoom = lesser(fitted.zoom, 1.0 * lesser(viewport.width(), viewport.height()) /
                                          Section{document_.source().size(), Axis::X}.size().width);
  return fitted;
}

Placement MovieView::placement() const {
  Placement now{size() * devicePixelRatioF(), sliceCamera(), devicePixelRatioF(), {{}, across_}};
  if (!document_.hasMovie() || !document_.source().isVolume()) return now;
  const Size volume = document_.source().size();
  const Point cursor = Framing{volume}.fromMovie(document_.cursor());
  now.section = Section::through(cursor, across_, volume);
  if (across_ == Axis::Z) return now;
  const double middle = volume.depth * volume.zStep / 2.0;
  const double reach = (across_ == Axis::Y ? now.viewport.height() : now.viewport.width()) / now.camera.zoom / 2;
  const double crosshair = cursor.z + volume.zStep / 2;
  // The crosshair stays in sight.
  (across_ == Axis::Y ? now.camera.centreY : now.camera.centreX) =
      clamped(document_.view().camera ? pannedDepth_.value_or(middle) : middle, crosshair - reach, crosshair + reach);
  return now;
}

void MovieView::paintGl() {
  const Picture* picture = preview_.picture();
  if (picture == nullptr || !picture->raw.front().shown.at(static_cast<std::size_t>(across_))) {
    clear(theme::now().canvas);
    return;
  }
  const Stopwatch clock;
  if (const Placement now = placement(); across_ == Axis::Z) {
    const QRect seen = QRectF(now.toFrame({}), now.viewport.toSizeF() / now.camera.zoom).toAlignedRect();
    preview_.setSeen({{seen.width(), seen.height()}, {1.0 * seen.left(), 1.0 * seen.top()}});
  }
  const Looks looks = preview_.looks();
  if (!tryToDraw([&] { onScreen_->draw(*picture, looks, placement(), preview_.outdated() ? 0.6 : 1); })) return;
  overpaint([&](QPainter& painter) {
    Annotations annotations = annotationsOf(*picture);
    annotations.onlyNumbers = across_ != Axis::Z;
    if (document_.volumeLayout() == VolumeLayout::All) {
      drawCrosshair(painter, sight().onScreen(document_.cursor()), greater(width(), height()));
      drawTag(painter, rect(), Qt::AlignLeft | Qt::AlignBottom,
              QStringList{"xy", "xz", "zy"}[static_cast<int>(across_)], theme::dark.quiet);
    }
    annotate(painter, *picture, looks, placement(), annotations);
    emit overpainting(painter, picture->frame);
  });
  preview_.notePainted(clock.elapsedMs());
}

QImage MovieView::renderImage(const Picture& picture, const Looks& looks, const Placement& placement,
                              const Annotations& annotations) {
  Placement ofTheSlice = placement;
  if (const Framing& own = picture.framing; own.size.isVolume()) {
    ofTheSlice.section = {own.size, Axis::Z, qRound(picture.cursor.z)};
    ofTheSlice.section.volume.zStep *= static_cast<float>(own.step);
  }
  const auto draw = [&] {
    if (!offScreen_) offScreen_ = std::make_unique<Renderer>(presenter_);
    offScreen_->draw(picture, looks, ofTheSlice);
  };
  return imageOf(placement.sight(), draw,
                 [&](QPainter& painter) { annotate(painter, picture, looks, ofTheSlice, annotations); });
}

void MovieView::lookAt(QPointF centre, double zoom) {
  Camera camera = sliceCamera();
  camera.zoom = zoom;
  if (across_ != Axis::X) camera.centreX = centre.x();
  if (across_ != Axis::Y) camera.centreY = centre.y();
  if (across_ != Axis::Z) pannedDepth_ = across_ == Axis::Y ? centre.y() : centre.x();
  document_.changeView([&](ViewSettings& view) { view.camera = camera; });
  redraw();
}

void MovieView::zoomTo(double zoom, std::optional<QPointF> anchor) {
  if (!document_.hasMovie()) return;
  const Placement now = placement();
  const QPointF fromMiddle = anchor ? (*anchor - QRectF(rect()).center()) * now.pixelRatio : QPointF();
  const double next = clamped(zoom, 1.0 / 128, 128.0);
  lookAt(QPointF(now.camera.centreX, now.camera.centreY) + fromMiddle / now.camera.zoom - fromMiddle / next, next);
}

void MovieView::wheelEvent(QWheelEvent* event) {
  constexpr int notch = 120;
  if (!event->modifiers().testFlag(Qt::ShiftModifier) || !document_.hasMovie() || !framing().size.isVolume()) {
    zoomTo(placement().camera.zoom * std::pow(1.25, 1.0 * event->angleDelta().y() / notch), event->position());
    return;
  }
  // A touchpad turns by less than a notch.
  const auto [steps, rest] = std::div(wheelTurned_ + event->angleDelta().x() + event->angleDelta().y(), notch);
  wheelTurned_ = rest;
  Point cursor = document_.cursor();
  along(across_, cursor) += steps;
  moveCursorTo(cursor);
}

MovieView::Drag MovieView::dragFrom(QPointF point) const {
  constexpr double reach = 8;
  if (const auto split = document_.view().split; split && std::abs(point.x() - *split * width()) < reach)
    return Drag::Split;
  const bool onCrosshair = document_.volumeLayout() == VolumeLayout::All &&
                           QLineF(point, sight().onScreen(document_.cursor())).length() < reach;
  return onCrosshair ? Drag::Crosshair : Drag::Pan;
}

void MovieView::mousePressEvent(QMouseEvent* event) {
  if (!document_.hasMovie()) return;
  drag_ = dragFrom(event->position());
  pressedAt_ = lastPoint_ = event->position();
}

void MovieView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF point = event->position();
  const Placement now = placement();
  if (drag_ == Drag::Split) document_.changeView([&](ViewSettings& view) { view.split = point.x() / width(); });
  if (drag_ == Drag::Crosshair) moveCursorTo(under(point));
  if (drag_ == Drag::Pan) {
    const QPointF moved = (point - std::exchange(lastPoint_, point)) * now.pixelRatio / now.camera.zoom;
    const Size frame = Section{document_.source().size(), across_}.size();
    // The middle of the view stays on the frame, so that it cannot be lost.
    lookAt({clamped<double>(now.camera.centreX - moved.x(), 0, frame.width),
            clamped<double>(now.camera.centreY - moved.y(), 0, frame.height)},
           now.camera.zoom);
  }
  setCursor(std::array{Qt::CrossCursor, Qt::CrossCursor, Qt::SplitHCursor, Qt::SizeAllCursor}.at(
      static_cast<std::size_t>(dragFrom(point))));
  emit hovered(under(point + QPointF(0.5, 0.5) / now.pixelRatio));
}

void MovieView::mouseReleaseEvent(QMouseEvent* event) {
  if (std::exchange(drag_, Drag::None) == Drag::Pan && framing().size.isVolume() && isClick(pressedAt_, *event))
    moveCursorTo(under(event->position()));
}

void MovieView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  document_.changeView([](ViewSettings& view) { view.camera.reset(); });
}

void MovieView::leaveEvent(QEvent* /*event*/) {
  emit hovered({});
}

}  // namespace cellreel::ui
