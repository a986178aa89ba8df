#pragma once

#include <QOpenGLExtraFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>

#include "core/compute/frame_presenter.hpp"
#include "ui/state/looks.hpp"
#include "ui/view/trail_drawer.hpp"

namespace cellreel::ui {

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
  void drawOverlays(const Picture& picture, const Looks& looks, const Placement& ofTheMovie, double strength);

  FramePresenter* presenter_;
  QOpenGLShaderProgram grey_;
  QOpenGLShaderProgram overlay_;
  QOpenGLVertexArrayObject noVertices_;
  std::map<int, Texture> textures_;
  GLuint cells_ = 0;
  TrailDrawer trails_;
};

}  // namespace cellreel::ui
