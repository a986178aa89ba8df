#include "ui/view/picture_view.hpp"

#include <QOpenGLFramebufferObject>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

PictureView::PictureView(Document& document, LivePreview& preview, FramePresenter* presenter, Pace pace)
    : GlCanvas(pace), document_(document), preview_(preview), presenter_(presenter) {
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  setMinimumSize(140, 60);
  connect(&preview, &LivePreview::pictureChanged, this, &PictureView::redraw);
  connect(&document, &Document::viewChanged, this, &PictureView::redraw);
  connect(&preview, &LivePreview::looksChanged, this, &PictureView::redraw);
  connect(&preview, &LivePreview::failed, this, &PictureView::redraw);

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

Framing PictureView::framing() const {
  return preview_.picture() != nullptr ? preview_.picture()->framing : Framing{document_.source().size()};
}

QString PictureView::badge() const {
  const Picture* picture = preview_.picture();
  if (picture == nullptr) return {};
  if (preview_.stale()) return tr("The movie has changed: open it again");
  if (picture->glimpse) return tr("Estimate from this part: computing…");
  if (!picture->complete) return document_.shownStages() > 0 ? tr("Raw frame: computing…") : QString();
  if (preview_.outdated()) return tr("Older parameters: computing…");
  if (!picture->provisional) return {};
  return document_.following() ? tr("Provisional until you stop following")
                               : tr("Provisional: reading the whole movie…");
}

bool PictureView::tryToDraw(const std::function<void()>& draw) {
  try {
    draw();
    return true;
  } catch (const Error& error) {
    const bool isNews = !std::exchange(interopFailed_, true);
    post(this, [this, isNews, message = tr("Frames now reach the screen through the host. %1").arg(error.what())] {
      preview_.setLimits({false, preview_.limits().largestSide});
      if (isNews) emit failed(message);
    });
    return false;
  }
}

Annotations PictureView::annotationsOf(const Picture& picture) {
  paintedBadge_ = badge();
  return {document_.calibration(), document_.frameCount() > 1 ? document_.clock().text(picture.frame) : QString(),
          paintedBadge_};
}

QImage PictureView::imageOf(const Sight& sight, const std::function<void()>& draw,
                            const std::function<void(QPainter&)>& paint) {
  if (!prepare()) return {};
  QOpenGLFramebufferObject target(sight.viewport);
  target.bind();
  draw();
  QImage image = target.toImage().convertToFormat(QImage::Format_RGB32);
  QOpenGLFramebufferObject::bindDefault();
  image.setDevicePixelRatio(sight.pixelRatio);
  QPainter painter(&image);
  painter.setFont(font());
  paint(painter);
  return image;
}

void PictureView::moveCursorTo(Point place) {
  document_.changeView([&](ViewSettings& view) { view.volume.cursor = place; });
}

void PictureView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) redraw();
}

}  // namespace cellreel::ui
