#include "ui/view/gl_canvas.hpp"

#include <QOpenGLFunctions>
#include <QOpenGLPaintDevice>

#include "core/base/error.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

GlCanvas::GlCanvas(Pace pace) {
  QSurfaceFormat format = QSurfaceFormat::defaultFormat();
  if (pace == Pace::Free) format.setSwapInterval(0);
  surface_->setFormat(format);
  surface_->setSurfaceType(QSurface::OpenGLSurface);
  // The mouse and drops then reach the widget below, like any other's.
  surface_->setFlag(Qt::WindowTransparentForInput);
  surface_->installEventFilter(this);
  holder_ = createWindowContainer(surface_, this);
  holder_->setAttribute(Qt::WA_TransparentForMouseEvents);
  holder_->setFocusPolicy(Qt::NoFocus);
  holder_->setAcceptDrops(false);
}

void GlCanvas::chooseSurfaceFormat(int swapInterval) {
  QSurfaceFormat format;
  format.setVersion(3, 3);
  format.setProfile(QSurfaceFormat::CoreProfile);
  format.setStencilBufferSize(8);  // QPainter fills outlines through it
  format.setSwapInterval(swapInterval);
  QSurfaceFormat::setDefaultFormat(format);
}

void GlCanvas::resizeEvent(QResizeEvent* /*event*/) {
  holder_->setGeometry(rect());
}

bool GlCanvas::eventFilter(QObject* /*target*/, QEvent* event) {
  if (event->type() == QEvent::Expose || event->type() == QEvent::Resize) redraw();
  return false;
}

void GlCanvas::redraw() {
  if (!std::exchange(redrawWaits_, true)) post(this, [this] { present(); });
}

bool GlCanvas::makeCurrent() {
  return context_.isValid() && context_.makeCurrent(surface_);
}

bool GlCanvas::prepare() {
  if (std::exchange(started_, true)) return usable_ && makeCurrent();
  try {
    surface_->create();
    if (!context_.create() || !makeCurrent())
      throw Error("The view needs OpenGL 3.3, which this display does not offer.");
    initializeGl();
    usable_ = true;
  } catch (const Error& error) {
    emit failed(error.what());
  }
  return usable_;
}

void GlCanvas::clear(QColor colour) {
  QOpenGLFunctions& gl = *context_.functions();
  gl.glDisable(GL_SCISSOR_TEST);
  gl.glClearColor(colour.redF(), colour.greenF(), colour.blueF(), 1);
  gl.glClear(GL_COLOR_BUFFER_BIT);
}

void GlCanvas::present() {
  redrawWaits_ = false;
  if (!surface_->isExposed() || !prepare()) return;
  paintGl();
  context_.swapBuffers(surface_);
  emit frameSwapped();
}

void GlCanvas::overpaint(const std::function<void(QPainter&)>& paint) {
  QOpenGLPaintDevice device(size() * devicePixelRatioF());
  device.setDevicePixelRatio(devicePixelRatioF());
  // Points are sized by the screen's density, as in the widgets.
  device.setDotsPerMeterX(logicalDpiX() / 0.0254);
  device.setDotsPerMeterY(logicalDpiY() / 0.0254);
  QPainter painter(&device);
  painter.setFont(font());
  paint(painter);
}

QImage GlCanvas::grabFramebuffer() {
  if (!prepare()) return {};
  paintGl();
  QImage image(size() * devicePixelRatioF(), QImage::Format_RGBX8888);
  context_.functions()->glReadPixels(0, 0, image.width(), image.height(), GL_RGBA, GL_UNSIGNED_BYTE, image.bits());
  return image.mirrored().convertToFormat(QImage::Format_RGB32);
}

}  // namespace cellreel::ui
