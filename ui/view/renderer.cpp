#include "ui/view/renderer.hpp"

#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

/// The channels have the slots from 0 up, and the outlines those below the result's.
constexpr int resultSlot = -1;

}  // namespace

Renderer::Renderer(FramePresenter* presenter) : textures_(presenter) {
  initializeOpenGLFunctions();
  buildShaders(grey_, {"cover.vert", "grey.frag"});
  buildShaders(overlay_, {"cover.vert", "overlay.frag", "cells.frag"});
  noVertices_.create();
}

void Renderer::begin(QOpenGLShaderProgram& program, int slot, const Layer& layer, const Placement& placement) {
  textures_.bind(slot, layer.shown.at(static_cast<std::size_t>(placement.section.across)));
  noVertices_.bind();
  program.bind();
  program.setUniformValue("origin",
                          QPointF(placement.origin().x(), placement.viewport.height() - placement.origin().y()));
  program.setUniformValue("texelsPerPixel", static_cast<float>(1 / (placement.camera.zoom * layer.shrink)));
}

void Renderer::drawChannels(const Picture& picture, const Looks& looks, const Placement& placement, bool raw) {
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glBlendFunc(GL_ONE, GL_ONE);
  for (int index = 0; index < std::ssize(picture.raw); ++index) {
    const Layer& layer = raw ? picture.raw[index] : greyLayerAt(picture, index);
    if (!looks.showsChannel(picture, index)) continue;
    begin(grey_, &layer == &picture.raw[index] ? index : resultSlot, layer, placement);
    grey_.setUniformValue("contrast", contrastInTexture(looks, layer));
    grey_.setUniformValue("gamma", static_cast<float>(looks.styleOf(layer.name).gamma));
    const auto stops = colourStops(looks.colourMapOf(picture.raw[index].channel, layer.name));
    grey_.setUniformValueArray("stops", stops.data(), stops.size());
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
}

void Renderer::drawOverlays(const Picture& picture, const Looks& looks, const Placement& ofTheMovie, double strength) {
  const Placement placement = ofTheMovie.within(picture.framing);
  const double outlinePixels = placement.pixelRatio * (placement.camera.zoom / placement.pixelRatio >= 3 ? 2 : 1);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  // Outlines go over fills.
  for (const OverlayStyle style : {OverlayStyle::Fill, OverlayStyle::Outline})
    for (int slot = resultSlot + 1; const Layer* layer : picture.overlays()) {
      --slot;
      if (looks.overlayOf(picture, *layer) != style) continue;
      begin(overlay_, picture.result && picture.result->frame.kind() == Kind::Grey ? slot - 1 : slot, *layer,
            placement);
      const std::vector<CellLook> cells = looks.cellLooks(*layer, picture.frame);
      glActiveTexture(GL_TEXTURE1);
      textures_.bindCells(*layer, cells);
      glActiveTexture(GL_TEXTURE0);
      overlay_.setUniformValue("cells", 1);
      overlay_.setUniformValue("cellCount", static_cast<int>(cells.size()));
      overlay_.setUniformValue("usualColour", usualColourOf(looks, *layer));
      overlay_.setUniformValue("outlineTexels",
                               static_cast<float>(outlinePixels / (placement.camera.zoom * layer->shrink)));
      overlay_.setUniformValue("fill", style == OverlayStyle::Fill ? 1.F : 0.F);
      overlay_.setUniformValue("markedFill", std::ranges::any_of(cells, &CellLook::marked) ? 0.6F : 0.F);
      overlay_.setUniformValue("opacity", static_cast<float>(strength * looks.opacityOf(*layer)));
      glDrawArrays(GL_TRIANGLES, 0, 3);
      // Rings share the marks of their cells, whose trails are drawn already.
      if (layer->cells && layer->name.starts_with(stageLayerName("")))
        trails_.draw(*layer->cells, cells, ofTheMovie.sight());
    }
}

void Renderer::draw(const Picture& picture, const Looks& looks, const Placement& ofTheMovie, double overlayStrength) {
  const Placement placement = ofTheMovie.within(picture.framing);
  const QSize viewport = placement.viewport;
  glViewport(0, 0, viewport.width(), viewport.height());
  glDisable(GL_SCISSOR_TEST);
  glClearColor(theme::now().canvas.redF(), theme::now().canvas.greenF(), theme::now().canvas.blueF(), 1);
  glClear(GL_COLOR_BUFFER_BIT);
  const QOpenGLVertexArrayObject::Binder vertices(&noVertices_);
  glActiveTexture(GL_TEXTURE0);
  glEnable(GL_BLEND);
  glEnable(GL_SCISSOR_TEST);
  const int split = qRound(looks.settings.split.value_or(0) * viewport.width());
  for (const bool before : {true, false}) {
    const QRect side = placement.covered(picture.framing.size) &
                       QRect(before ? 0 : split, 0, before ? split : viewport.width(), viewport.height());
    if (side.isEmpty()) continue;
    glScissor(side.left(), viewport.height() - side.bottom() - 1, side.width(), side.height());
    drawChannels(picture, looks, placement, before);
    if (!before && !picture.missing) drawOverlays(picture, looks, ofTheMovie, overlayStrength);
  }
  glDisable(GL_SCISSOR_TEST);
  glDisable(GL_BLEND);
}

}  // namespace cellreel::ui
