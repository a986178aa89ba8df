#include "ui/view/movie_view.hpp"

#include <QMouseEvent>
#include <QOpenGLFramebufferObject>
#include <cmath>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

MovieView::MovieView(Document& document, LivePreview& preview, FramePresenter* presenter)
    : document_(document), preview_(preview), presenter_(presenter) {
  setAccessibleName(tr("Movie view"));
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(280, 120);
  connect(&preview, &LivePreview::pictureChanged, this, &MovieView::redraw);
  connect(&document, &Document::viewChanged, this, &MovieView::redraw);
  connect(&preview, &LivePreview::looksChanged, this, &MovieView::redraw);
  connect(&preview, &LivePreview::failed, this, &MovieView::redraw);
  connect(&preview, &LivePreview::machineChanged, this, &MovieView::findLimits);
  // A result that comes within a blink needs no mark on the one that it replaces.
  badgeTimer_.setSingleShot(true);
  badgeTimer_.setInterval(30);
  connect(&document, &Document::recipeChanged, this, [this] {
    if (!badgeTimer_.isActive()) badgeTimer_.start();
  });
  connect(&badgeTimer_, &QTimer::timeout, this, [this] {
    if (badge() != paintedBadge_) redraw();
  });
}

MovieView::~MovieView() {
  // The renderers' textures go with their context current.
  makeCurrent();
}

void MovieView::initializeGl() {
  try {
    onScreen_ = std::make_unique<Renderer>(presenter_);
  } catch (const Error& error) {
    emit failed(error.what());
  }
  post(this, [this] { findLimits(); });
}

void MovieView::findLimits() {
  if (!onScreen_) return;
  makeCurrent();
  DisplayLimits limits{
      presenter_ != nullptr && !interopFailed_ && preview_.gpu() != nullptr && presenter_->reachesDisplay(), 0};
  QOpenGLContext::currentContext()->functions()->glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limits.largestSide);
  preview_.setLimits(limits);
}

Framing MovieView::framing() const {
  return preview_.picture() != nullptr ? preview_.picture()->framing : Framing{document_.source().size()};
}

Placement MovieView::placement() const {
  const QSize viewport = size() * devicePixelRatioF();
  const Camera fitted = document_.hasMovie() ? Placement::fitting(framing(), viewport) : Camera();
  return {viewport, document_.view().camera.value_or(fitted), devicePixelRatioF()};
}

QString MovieView::badge() const {
  const Picture* picture = preview_.picture();
  if (picture == nullptr) return {};
  if (preview_.stale()) return tr("The movie has changed: open it again");
  if (!picture->complete) return document_.shownStages() > 0 ? tr("Raw frame: computing…") : QString();
  if (preview_.outdated()) return tr("Older parameters: computing…");
  if (!picture->provisional) return {};
  return document_.following() ? tr("Provisional until you stop following")
                               : tr("Provisional: reading the whole movie…");
}

void MovieView::paintGl() {
  if (!onScreen_) return;
  const Picture* picture = preview_.picture();
  if (picture == nullptr) {
    onScreen_->clear();
    return;
  }
  const Stopwatch clock;
  const Looks looks = preview_.looks();
  try {
    onScreen_->draw(*picture, looks, placement(), preview_.outdated() ? 0.6 : 1);
  } catch (const Error& error) {
    if (std::exchange(interopFailed_, true)) return;
    post(this, [this, message = tr("Frames now reach the screen through the host. %1").arg(error.what())] {
      findLimits();
      emit failed(message);
    });
    return;
  }
  paintedBadge_ = badge();
  overpaint([&](QPainter& painter) {
    const QString time = document_.frameCount() > 1 ? document_.clock().text(picture->frame) : QString();
    annotate(painter, *picture, looks, placement(), {document_.calibration(), time, paintedBadge_});
    emit overpainting(painter, picture->frame);
  });
  preview_.notePainted(clock.elapsedMs());
}

QImage MovieView::renderImage(const Picture& picture, const Looks& looks, const Placement& placement,
                              const Annotations& annotations) {
  if (!onScreen_) return {};
  makeCurrent();

  if (!offScreen_) offScreen_ = std::make_unique<Renderer>(presenter_);
  QOpenGLFramebufferObject target(placement.viewport);
  target.bind();
  offScreen_->draw(picture, looks, placement);
  QImage image = target.toImage().convertToFormat(QImage::Format_RGB32);
  target.release();
  image.setDevicePixelRatio(placement.pixelRatio);
  QPainter painter(&image);
  painter.setFont(font());
  annotate(painter, picture, looks, placement, annotations);
  return image;
}

void MovieView::zoomTo(double zoom, std::optional<QPointF> anchor) {
  if (!document_.hasMovie()) return;
  const Placement now = placement();
  const QPointF fromMiddle = anchor ? (*anchor - QRectF(rect()).center()) * now.pixelRatio : QPointF();
  const double next = clamped(zoom, 1.0 / 128, 128.0);
  const QPointF centre =
      QPointF(now.camera.centreX, now.camera.centreY) + fromMiddle / now.camera.zoom - fromMiddle / next;
  document_.changeView([&](ViewSettings& view) { view.camera = Camera{next, centre.x(), centre.y()}; });
}

void MovieView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) redraw();
}

void MovieView::wheelEvent(QWheelEvent* event) {
  zoomTo(placement().camera.zoom * std::pow(1.25, event->angleDelta().y() / 120.0), event->position());
}

bool MovieView::nearSplit(QPointF point) const {
  const auto split = document_.view().split;
  return split && std::abs(point.x() - *split * width()) < 8;
}

void MovieView::mousePressEvent(QMouseEvent* event) {
  if (!document_.hasMovie()) return;
  drag_ = nearSplit(event->position()) ? Drag::Split : Drag::Pan;
  lastPoint_ = event->position();
}

void MovieView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF point = event->position();
  const Placement now = placement();
  if (drag_ == Drag::Split) document_.changeView([&](ViewSettings& view) { view.split = point.x() / width(); });
  if (drag_ == Drag::Pan) {
    const QPointF moved = (point - std::exchange(lastPoint_, point)) * now.pixelRatio / now.camera.zoom;
    const Size frame = document_.source().size();
    // The middle of the view stays on the frame, so that it cannot be lost.
    document_.changeView([&](ViewSettings& view) {
      view.camera = Camera{now.camera.zoom, clamped<double>(now.camera.centreX - moved.x(), 0, frame.width),
                           clamped<double>(now.camera.centreY - moved.y(), 0, frame.height)};
    });
  }
  setCursor(nearSplit(point) ? Qt::SplitHCursor : Qt::CrossCursor);
  const QPointF pixel = placement().toFrame(point * now.pixelRatio + QPointF(0.5, 0.5));
  emit hovered(QPoint(qFloor(pixel.x()), qFloor(pixel.y())));
}

void MovieView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  drag_ = Drag::None;
}

void MovieView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  document_.changeView([](ViewSettings& view) { view.camera.reset(); });
}

void MovieView::leaveEvent(QEvent* /*event*/) {
  emit hovered({});
}

}  // namespace cellreel::ui
