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

void build(QOpenGLShaderProgram& program, const QString& fragment) {
  if (!program.addShaderFromSourceFile(QOpenGLShader::Vertex, ":/shaders/cover.vert") ||
      !program.addShaderFromSourceFile(QOpenGLShader::Fragment, fragment) || !program.link())
    throw Error("The view needs OpenGL 3.3, and this display refused its shaders: " + program.log().toStdString());
}

}  // namespace

Camera Placement::fitting(Size frame, QSize viewport) {
  return {lesser(static_cast<double>(viewport.width()) / frame.width,
                 static_cast<double>(viewport.height()) / frame.height),
          frame.width / 2.0, frame.height / 2.0};
}

Renderer::Renderer(FramePresenter* presenter) : presenter_(presenter) {
  initializeOpenGLFunctions();
  build(grey_, ":/shaders/grey.frag");
  build(overlay_, ":/shaders/overlay.frag");
  noVertices_.create();
}

Renderer::~Renderer() {
  for (auto& [slot, texture] : textures_) release(texture);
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
    if (picture.raw[index].missing) continue;
    if (picture.raw.size() > 1 && !looks.styleOf(picture.raw[index].name).visible) continue;
    begin(grey_, &layer == &picture.raw[index] ? index : resultSlot, layer, placement);
    const double perValue = layer.shown.type() == PixelType::U16 ? 1 / 65535.0 : 1;
    const Contrast contrast = looks.contrastOf(layer);
    grey_.setUniformValue("contrast", QPointF(contrast.low, contrast.high) * perValue);
    grey_.setUniformValue("gamma", static_cast<float>(looks.styleOf(layer.name).gamma));
    const auto stops = colourStops(looks.colourMapOf(picture, index, layer));
    grey_.setUniformValueArray("stops", stops.data(), stops.size());
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
}

void Renderer::drawOverlay(int slot, const Layer& layer, const Looks& looks, const Placement& placement,
                           double strength) {
  if (layer.frame.kind() == Kind::Grey || looks.settings.overlay == OverlayStyle::Hidden) return;
  // Fills would hide each other, so only the result has one.
  const bool outline = slot != resultSlot || looks.settings.overlay == OverlayStyle::Outline;
  const double outlinePixels = placement.pixelRatio * (placement.camera.zoom / placement.pixelRatio >= 3 ? 2 : 1);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  begin(overlay_, slot, layer, placement);
  overlay_.setUniformValue("outlineTexels",
                           static_cast<float>(outline ? outlinePixels / (placement.camera.zoom * layer.shrink) : 0));
  overlay_.setUniformValue("opacity", static_cast<float>(strength * looks.settings.opacity));
  overlay_.setUniformValue("isMask", layer.frame.kind() == Kind::Mask ? 1 : 0);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Renderer::clear() {
  glDisable(GL_SCISSOR_TEST);
  glClearColor(theme::canvas.redF(), theme::canvas.greenF(), theme::canvas.blueF(), 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Renderer::draw(const Picture& picture, const Looks& looks, const Placement& placement, double overlayStrength) {
  const QSize viewport = placement.viewport;
  glViewport(0, 0, viewport.width(), viewport.height());
  clear();
  const QOpenGLVertexArrayObject::Binder vertices(&noVertices_);
  glActiveTexture(GL_TEXTURE0);
  glEnable(GL_BLEND);
  glEnable(GL_SCISSOR_TEST);
  const int split = qRound(looks.settings.split.value_or(0) * viewport.width());
  for (const bool before : {true, false}) {
    const QRect side = placement.covered(picture.size) &
                       QRect(before ? 0 : split, 0, before ? split : viewport.width(), viewport.height());
    if (side.isEmpty()) continue;
    glScissor(side.left(), viewport.height() - side.bottom() - 1, side.width(), side.height());
    drawChannels(picture, looks, placement, before);
    if (before || picture.missing) continue;
    if (picture.result) drawOverlay(resultSlot, *picture.result, looks, placement, overlayStrength);
    for (int slot = resultSlot; const Layer& layer : picture.outlines)
      drawOverlay(--slot, layer, looks, placement, overlayStrength);
  }
  glDisable(GL_SCISSOR_TEST);
  glDisable(GL_BLEND);
}

}  // namespace cellreel::ui
