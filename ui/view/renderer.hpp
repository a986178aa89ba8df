#pragma once

#include <QOpenGLExtraFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>
#include <QPolygonF>

#include "core/compute/frame_presenter.hpp"
#include "ui/state/looks.hpp"

namespace cellreel::ui {

/// Where the movie lies in a viewport, in device pixels.
struct Placement {
  QSize viewport;
  Camera camera;
  double pixelRatio = 1;

  static Camera fitting(const Framing& framing, QSize viewport);
  /// The same for the pixels of a cropped or resampled frame.
  Placement within(const Framing& framing) const {
    return {viewport,
            {camera.zoom * framing.step, (camera.centreX - framing.corner.x) / framing.step,
             (camera.centreY - framing.corner.y) / framing.step},
            pixelRatio};
  }
  /// On whole pixels, which keeps magnified pixels even.
  QPoint origin() const {
    return {qRound(viewport.width() / 2.0 - camera.centreX * camera.zoom),
            qRound(viewport.height() / 2.0 - camera.centreY * camera.zoom)};
  }
  QPointF toFrame(QPointF point) const { return (point - origin()) / camera.zoom; }
  /// Between the places of cells and markup, and logical pixels.
  QPointF onScreen(Point point) const {
    return (QPointF(point.x + 0.5, point.y + 0.5) * camera.zoom + origin()) / pixelRatio;
  }
  QPolygonF onScreen(const std::vector<Point>& points) const {
    QPolygonF line;
    for (const Point point : points) line << onScreen(point);
    return line;
  }
  Point under(QPointF point) const {
    return {toFrame(point * pixelRatio).x() - 0.5, toFrame(point * pixelRatio).y() - 0.5};
  }
  /// The part of the viewport that the frame covers.
  QRect covered(Size frame) const {
    return QRect(origin(), QSize(qRound(frame.width * camera.zoom), qRound(frame.height * camera.zoom))) &
           QRect({}, viewport);
  }
};

/// Draws pictures into the current framebuffer. Create, use and destroy it with the same context current.
class Renderer : protected QOpenGLExtraFunctions {
 public:
  /// Throws an Error if the shaders cannot be built.
  explicit Renderer(FramePresenter* presenter);
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  void clear();
  void draw(const Picture& picture, const Looks& looks, const Placement& ofTheMovie, double overlayStrength = 1);

 private:
  struct Texture {
    GLuint id = 0;
    Frame content;
  };

  void bind(int slot, const Frame& frame);
  void release(Texture& texture);
  void begin(QOpenGLShaderProgram& program, int slot, const Layer& layer, const Placement& placement);
  void drawChannels(const Picture& picture, const Looks& looks, const Placement& placement, bool raw);
  void bindCells(const Layer& layer, const std::vector<CellLook>& looks);
  void drawOverlays(const Picture& picture, const Looks& looks, const Placement& placement, double strength);

  FramePresenter* presenter_;
  QOpenGLShaderProgram grey_;
  QOpenGLShaderProgram overlay_;
  QOpenGLVertexArrayObject noVertices_;
  std::map<int, Texture> textures_;
  GLuint cells_ = 0;
};

}  // namespace cellreel::ui
