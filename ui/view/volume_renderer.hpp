#pragma once

#include <QOpenGLFramebufferObject>

#include "ui/view/orbit.hpp"
#include "ui/view/textures.hpp"
#include "ui/view/trail_drawer.hpp"

namespace cellreel::ui {

/// Draws volumes into the current framebuffer, with a ray for each pixel. Create, use and destroy it with the same
/// context current.
class VolumeRenderer : protected QOpenGLExtraFunctions {
 public:
  /// Throws an Error if the shaders cannot be built.
  explicit VolumeRenderer(FramePresenter* presenter);

  /// It casts fewer rays where all would take longer than `budgetMs`. Returns whether the budget allows a finer
  /// picture.
  bool draw(const Picture& picture, const Looks& looks, const Orbit& orbit, double budgetMs);
  /// The screen's z of what a device pixel shows, or nothing for the background.
  std::optional<float> depthAt(const Picture& picture, const Looks& looks, const Orbit& orbit, QPointF pixel);

 private:
  struct Channel {
    Frame solid;
    QVector2D contrast;
    float gamma = 1;
    std::array<QVector3D, 5> stops;
  };
  /// All that decides the rays' colours.
  struct Scene {
    Scene(const Picture& picture, const Looks& looks, Orbit seenFrom);
    Key key() const;

    Orbit orbit;
    std::vector<Channel> channels;
    /// Null without surfaces.
    const Layer* labels = nullptr;
    std::vector<CellLook> cells;
    QVector3D usualColour;
    float opacity = 1;
  };

  void bind(const Scene& scene);
  /// The rays lie `spacing` device pixels apart, and start from the top left of `area`.
  void cast(const Scene& scene, QOpenGLFramebufferObject& target, QRectF area, double spacing, bool picking);
  double spacingFor(const Orbit& orbit, double budgetMs) const;

  Textures textures_;
  QOpenGLShaderProgram program_;
  QOpenGLVertexArrayObject noVertices_;
  TrailDrawer trails_;
  /// The last rays, which serve until the scene changes.
  std::unique_ptr<QOpenGLFramebufferObject> rays_;
  Key raysOf_;
  double spacing_ = 1;
  /// At first that of a slow display.
  double msPerStep_ = 2e-5;
};

}  // namespace cellreel::ui
