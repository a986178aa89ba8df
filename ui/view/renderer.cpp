#include "ui/view/renderer.hpp"

#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

/// The channels have the slots from 0 up, and the outlines those below the result's.
constexpr int resultSlot = -1;

struct TextureFormat {
  GLint stored;
  GLenum layout;
  GLenum component;
};

TextureFormat formatOf(PixelType type) {
  if (type == PixelType::U16) return {GL_R16, GL_RED, GL_UNSIGNED_SHORT};
  if (type == PixelType::F32) return {GL_R32F, GL_RED, GL_FLOAT};
  if (type == PixelType::U8) return {GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE};
  return {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT};
}

}  // namespace

Renderer::Renderer(FramePresenter* presenter) : presenter_(presenter) {
  initializeOpenGLFunctions();
  buildShaders(grey_, "cover.vert", "grey.frag");
  buildShaders(overlay_, "cover.vert", "overlay.frag");
  noVertices_.create();
  glGenTextures(1, &cells_);
}

Renderer::~Renderer() {
  for (auto& [slot, texture] : textures_) release(texture);
  glDeleteTextures(1, &cells_);
}

void Renderer::release(Texture& texture) {
  if (presenter_ != nullptr) presenter_->releaseTexture(texture.id);
  glDeleteTextures(1, &texture.id);
  texture = {};
}

void Renderer::bind(int slot, const Frame& frame) {
  Texture& texture = textures_[slot];
  const TextureFormat format = formatOf(frame.type());
  const auto shapeOf = [](const Frame& of) { return std::tuple(of.size(), of.type(), of.memory()); };
  if (!texture.content || shapeOf(texture.content) != shapeOf(frame)) {
    release(texture);
    glGenTextures(1, &texture.id);
    glBindTexture(GL_TEXTURE_2D, texture.id);
    glTexImage2D(GL_TEXTURE_2D, 0, format.stored, frame.width(), frame.height(), 0, format.layout, format.component,
                 nullptr);
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
      glTexParameteri(GL_TEXTURE_2D, filter, frame.kind() == Kind::Grey ? GL_LINEAR : GL_NEAREST);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
  }
  glBindTexture(GL_TEXTURE_2D, texture.id);
  // The texture holds on to its frame, so an equal address means equal pixels.
  if (texture.content.data() == frame.data()) return;
  if (frame.memory() == Memory::Device) {
    presenter_->copyToTexture(frame, texture.id);
  } else {
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, frame.width(), frame.height(), format.layout, format.component,
                    frame.data());
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
  }
  texture.content = frame;
}

void Renderer::begin(QOpenGLShaderProgram& program, int slot, const Layer& layer, const Placement& placement) {
  bind(slot, layer.shown);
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
    const double perValue = layer.shown.type() == PixelType::U16 ? 1 / 65535.0 : 1;
    const Contrast contrast = looks.contrastOf(layer);
    grey_.setUniformValue("contrast", QPointF(contrast.low, contrast.high) * perValue);
    grey_.setUniformValue("gamma", static_cast<float>(looks.styleOf(layer.name).gamma));
    const auto stops = colourStops(looks.colourMapOf(picture.raw[index].channel, layer.name));
    grey_.setUniformValueArray("stops", stops.data(), stops.size());
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
}

void Renderer::bindCells(const Layer& layer, const std::vector<CellLook>& looks) {
  constexpr int width = 1024;
  const int rows = static_cast<int>(looks.size()) / width + 1;
  std::vector<std::array<u32, 2>> entries(width * rows);
  for (std::size_t index = 0; index < looks.size(); ++index)
    entries[index] = {layer.cells->at(index).label, looks[index].colour.rgb() & (looks[index].marked ? ~0U : RGB_MASK)};
  glActiveTexture(GL_TEXTURE1);
  glBindTexture(GL_TEXTURE_2D, cells_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32UI, width, rows, 0, GL_RG_INTEGER, GL_UNSIGNED_INT, entries.data());
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
  glActiveTexture(GL_TEXTURE0);
  overlay_.setUniformValue("cells", 1);
  overlay_.setUniformValue("cellCount", static_cast<int>(looks.size()));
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
      bindCells(*layer, cells);
      const QString map = looks.overlayMapOf(*layer);
      const QColor usual = map.isEmpty() ? maskColour : colourIn(colourStops(map), 1);
      overlay_.setUniformValue("usualColour", usual.redF(), usual.greenF(), usual.blueF());
      overlay_.setUniformValue("outlineTexels",
                               static_cast<float>(outlinePixels / (placement.camera.zoom * layer->shrink)));
      overlay_.setUniformValue("rim", picture.raw.size() > 1 ? 0.8F : 0.F);
      overlay_.setUniformValue("fill", style == OverlayStyle::Fill ? 1.F : 0.F);
      overlay_.setUniformValue("markedFill", std::ranges::any_of(cells, &CellLook::marked) ? 0.6F : 0.F);
      overlay_.setUniformValue("opacity", static_cast<float>(strength * looks.opacityOf(*layer)));
      glDrawArrays(GL_TRIANGLES, 0, 3);
      // Rings share the marks of their cells, whose trails are drawn already.
      if (layer->cells && layer->name.starts_with(stageLayerName(""))) trails_.draw(*layer->cells, cells, ofTheMovie);
    }
}

void Renderer::clear() {
  glDisable(GL_SCISSOR_TEST);
  glClearColor(theme::now().canvas.redF(), theme::now().canvas.greenF(), theme::now().canvas.blueF(), 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Renderer::draw(const Picture& picture, const Looks& looks, const Placement& ofTheMovie, double overlayStrength) {
  const Placement placement = ofTheMovie.within(picture.framing);
  const QSize viewport = placement.viewport;
  glViewport(0, 0, viewport.width(), viewport.height());
  clear();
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
