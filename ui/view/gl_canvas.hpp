#pragma once

#include <QOpenGLContext>
#include <QPainter>
#include <QWidget>
#include <QWindow>

namespace cellreel::ui {

/// A widget that OpenGL draws through a native window of its own. A QOpenGLWidget would compose and swap the whole
/// main window for every picture and every chart, which takes longer than the recipe.
class GlCanvas : public QWidget {
  Q_OBJECT

 public:
  /// Each canvas that waits for the screen would slow all others down.
  enum class Pace { OfTheScreen, Free };

  explicit GlCanvas(Pace pace);

  /// Call before the application is created.
  static void chooseSurfaceFormat(int swapInterval = 1);
  /// Draws when the waiting events have been handled.
  void redraw();
  /// Makes the context current, also for a canvas that has not been shown. False if the display cannot draw it.
  bool prepare();
  /// Draws now, and reads what would go to the screen.
  QImage grabFramebuffer();

 signals:
  void frameSwapped();
  void failed(const QString& message);

 protected:
  /// Both are called with the context current. The first may throw an Error.
  virtual void initializeGl() = 0;
  virtual void paintGl() = 0;

  /// False until the canvas has been shown.
  bool makeCurrent();
  void clear(QColor colour);
  /// Paints over the framebuffer, in logical pixels.
  void overpaint(const std::function<void(QPainter&)>& paint);
  bool eventFilter(QObject* target, QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void present();

  QWindow* surface_ = new QWindow;
  QWidget* holder_ = nullptr;
  QOpenGLContext context_;
  bool started_ = false;
  bool usable_ = false;
  bool redrawWaits_ = false;
};

}  // namespace cellreel::ui
