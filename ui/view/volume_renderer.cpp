#include "ui/view/volume_renderer.hpp"

#include "core/base/stopwatch.hpp"

namespace cellreel::ui {
namespace {

/// As `volume.frag` has them. The labels and their table take the next two units.
constexpr int mostChannels = 4;

/// In device pixels. Rays that lie farther apart than the voxels take longer steps too.
double stepOf(const Orbit& orbit, double spacing) {
  const double voxel = orbit.zoom() * lesser(1.F, orbit.framing.size.zStep);
  return std::max({voxel * std::sqrt(spacing), spacing / 2, 0.7});
}

double stepsOf(const Orbit& orbit, double spacing) {
  const double rays = 1.0 * orbit.viewport.width() * orbit.viewport.height() / (spacing * spacing);
  return rays * (1 + (orbit.farthest() - orbit.nearest()) / stepOf(orbit, spacing));
}

}  // namespace

VolumeRenderer::Scene::Scene(const Picture& picture, const Looks& looks, Orbit seenFrom) : orbit(seenFrom) {
  for (int index = 0; index < std::ssize(picture.raw) && channels.size() < mostChannels; ++index)
    if (const Layer& layer = greyLayerAt(picture, index); looks.showsChannel(picture, index) && layer.solid)
      channels.push_back({layer.solid, contrastInTexture(looks, layer),
                          static_cast<float>(looks.styleOf(layer.name).gamma),
                          colourStops(looks.colourMapOf(picture.raw[index].channel, layer.name))});
  for (const Layer* layer : picture.overlays())
    if (labels == nullptr && layer->solid && !picture.missing &&
        looks.overlayOf(picture, *layer) != OverlayStyle::Hidden)
      labels = layer;
  if (labels == nullptr) return;
  cells = looks.cellLooks(*labels, picture.frame);
  usualColour = usualColourOf(looks, *labels);
  opacity = orbit.settings.surfaces ? static_cast<float>(looks.opacityOf(*labels)) : 0;
}

Key VolumeRenderer::Scene::key() const {
  const auto bytesIn = [](const auto& value) {
    return std::string_view(reinterpret_cast<const char*>(&value), sizeof value);
  };
  std::array<float, 16> matrix{};
  orbit.boxToScreen().copyDataTo(matrix.data());
  Key key = keyOf(bytesIn(matrix), orbit.nearest(), orbit.settings.shaded, bytesIn(usualColour), opacity);
  // The textures hold on to the frames of the last rays, so no other can have their address.
  for (const Channel& own : channels)
    key = keyOf(key, bytesIn(own.solid.data()), bytesIn(own.contrast), own.gamma, bytesIn(own.stops));
  if (labels != nullptr) key = keyOf(key, bytesIn(labels->solid.data()));
  for (const CellLook& look : cells) key = keyOf(key, look.colour.rgb(), look.marked);
  return key;
}

VolumeRenderer::VolumeRenderer(FramePresenter* presenter) : textures_(presenter) {
  initializeOpenGLFunctions();
  buildShaders(program_, {"cover.vert", "volume.frag", "cells.frag"});
  noVertices_.create();
}

void VolumeRenderer::bind(const Scene& scene) {
  program_.bind();
  for (int index = 0; index < mostChannels; ++index) {
    const auto place = [&](const char* name) {
      return program_.uniformLocation(QString("%1[%2]").arg(name).arg(index));
    };
    program_.setUniformValue(place("channels"), index);
    if (index >= std::ssize(scene.channels)) continue;
    const Channel& own = scene.channels[index];
    glActiveTexture(GL_TEXTURE0 + index);
    textures_.bind(index, own.solid);
    program_.setUniformValue(place("contrasts"), own.contrast);
    program_.setUniformValue(place("gammas"), own.gamma);
    program_.setUniformValueArray(program_.uniformLocation(QString("stops[%1]").arg(5 * index)), own.stops.data(), 5);
  }
  program_.setUniformValue("channelCount", static_cast<int>(scene.channels.size()));
  program_.setUniformValue("labels", mostChannels);
  program_.setUniformValue("cells", mostChannels + 1);
  program_.setUniformValue("opacity", scene.labels != nullptr ? scene.opacity : 0.F);
  if (scene.labels != nullptr) {
    glActiveTexture(GL_TEXTURE0 + mostChannels);
    textures_.bind(mostChannels, scene.labels->solid);
    glActiveTexture(GL_TEXTURE0 + mostChannels + 1);
    textures_.bindCells(*scene.labels, scene.cells);
    program_.setUniformValue("cellCount", static_cast<int>(scene.cells.size()));
    program_.setUniformValue("usualColour", scene.usualColour);
  }
  glActiveTexture(GL_TEXTURE0);
}

void VolumeRenderer::cast(const Scene& scene, QOpenGLFramebufferObject& target, QRectF area, double spacing,
                          bool picking) {
  const Orbit& orbit = scene.orbit;
  const QOpenGLVertexArrayObject::Binder vertices(&noVertices_);
  target.bind();
  glViewport(0, 0, target.width(), target.height());
  for (const GLenum state : {GL_BLEND, GL_SCISSOR_TEST}) glDisable(state);
  program_.setUniformValue("screenToBox", orbit.boxToScreen().inverted());
  program_.setUniformValue("lowerLeft", area.bottomLeft());
  program_.setUniformValue("perRay", QPointF(area.width() / target.width(), -area.height() / target.height()));
  program_.setUniformValue("depths", orbit.nearest(), orbit.farthest());
  program_.setUniformValue("stride", static_cast<float>(stepOf(orbit, spacing)));
  program_.setUniformValue("pixel", static_cast<float>(orbit.zoom()));
  program_.setUniformValue("voxel", static_cast<float>(orbit.zoom() * greater(1.F, orbit.framing.size.zStep)));
  program_.setUniformValue("shaded", static_cast<int>(orbit.settings.shaded));
  program_.setUniformValue("picking", static_cast<int>(picking));
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

double VolumeRenderer::spacingFor(const Orbit& orbit, double budgetMs) const {
  constexpr double widest = 16;
  double spacing = 1;
  while (spacing < widest && msPerStep_ * stepsOf(orbit, spacing) > budgetMs) spacing *= 1.1;
  return spacing;
}

bool VolumeRenderer::draw(const Picture& picture, const Looks& looks, const Orbit& orbit, double budgetMs) {
  const Scene scene(picture, looks, orbit);
  const auto couldBeFiner = [&] { return spacing_ > 1 && spacingFor(orbit, budgetMs) <= greater(1.0, 0.7 * spacing_); };
  GLint framebuffer = 0;
  glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
  if (const Key key = scene.key(); key != raysOf_ || couldBeFiner()) {
    spacing_ = spacingFor(orbit, budgetMs);
    const QSize size = (orbit.viewport / spacing_).expandedTo({1, 1});
    if (!rays_ || rays_->size() != size) rays_ = std::make_unique<QOpenGLFramebufferObject>(size);
    bind(scene);
    glFinish();
    const Stopwatch clock;
    cast(scene, *rays_, QRectF({}, orbit.viewport), spacing_, false);
    glFinish();
    // One slow picture, as when the driver compiles, must not make the next ones coarse.
    msPerStep_ = lesser(1.5 * msPerStep_, clock.elapsedMs() / stepsOf(orbit, spacing_));
    raysOf_ = key;
  }
  const auto [width, height] = std::pair(orbit.viewport.width(), orbit.viewport.height());
  glBindFramebuffer(GL_READ_FRAMEBUFFER, rays_->handle());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  glBlitFramebuffer(0, 0, rays_->width(), rays_->height(), 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_LINEAR);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glViewport(0, 0, width, height);
  if (scene.labels != nullptr && scene.labels->cells) trails_.draw(*scene.labels->cells, scene.cells, orbit.sight());
  return couldBeFiner();
}

std::optional<float> VolumeRenderer::depthAt(const Picture& picture, const Looks& looks, const Orbit& orbit,
                                             QPointF pixel) {
  const Scene scene(picture, looks, orbit);
  QOpenGLFramebufferObject target(1, 1);
  bind(scene);
  cast(scene, target, {pixel - QPointF(0.5, 0.5), QSizeF(1, 1)}, 1, true);
  const QRgb found = target.toImage().pixel(0, 0);
  target.release();
  if (qBlue(found) == 0) return {};
  return std::lerp(orbit.nearest(), orbit.farthest(),
                   (static_cast<float>(qRed(found)) + static_cast<float>(qGreen(found)) / 255) / 255);
}

}  // namespace cellreel::ui
