#pragma once

#include <QOpenGLExtraFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>

#include "ui/view/placement.hpp"
#include "ui/view/textures.hpp"
#include "ui/view/trail_drawer.hpp"

namespace cellreel::ui {

/// Draws pictures into the current framebuffer. Create, use and destroy it with the same context current.
class Renderer : protected QOpenGLExtraFunctions {
 public:
  /// Throws an Error if the shaders cannot be built.
  explicit Renderer(FramePresenter* presenter);

  void draw(const Picture& picture, const Looks& looks, const Placement& ofTheMovie, double overlayStrength = 1);

 private:
  void begin(QOpenGLShaderProgram& program, int slot, const Layer& layer, const Placement& placement);
  void drawChannels(const Picture& picture, const Looks& looks, const Placement& placement, bool raw);
  void drawOverlays(const Picture& picture, const Looks& looks, const Placement& ofTheMovie, double strength);

  Textures textures_;
  QOpenGLShaderProgram grey_;
  QOpenGLShaderProgram overlay_;
  QOpenGLVertexArrayObject noVertices_;
  TrailDrawer trails_;
};

}  // namespace cellreel::ui
