#include "ui/view/textures.hpp"

namespace cellreel::ui {
namespace {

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

GLenum targetOf(const Frame& frame) {
  return frame.isVolume() ? GL_TEXTURE_3D : GL_TEXTURE_2D;
}

}  // namespace

Textures::Textures(FramePresenter* presenter) : presenter_(presenter) {
  initializeOpenGLFunctions();
  glGenTextures(1, &cells_);
}

Textures::~Textures() {
  for (auto& [slot, texture] : textures_) release(texture);
  glDeleteTextures(1, &cells_);
}

void Textures::release(Texture& texture) {
  if (presenter_ != nullptr) presenter_->releaseTexture({this, texture.id});
  glDeleteTextures(1, &texture.id);
  texture = {};
}

void Textures::allocate(Texture& texture, const Frame& like) {
  const auto [stored, layout, component] = formatOf(like.type());
  const GLenum target = targetOf(like);
  release(texture);
  glGenTextures(1, &texture.id);
  glBindTexture(target, texture.id);
  if (like.isVolume())
    glTexImage3D(target, 0, stored, like.width(), like.height(), like.depth(), 0, layout, component, nullptr);
  else
    glTexImage2D(target, 0, stored, like.width(), like.height(), 0, layout, component, nullptr);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(target, filter, like.kind() == Kind::Grey ? GL_LINEAR : GL_NEAREST);
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
    glTexParameteri(target, axis, GL_CLAMP_TO_EDGE);
}

void Textures::bind(int slot, const Frame& frame) {
  Texture& texture = textures_[slot];
  const auto shapeOf = [](const Frame& of) { return std::tuple(of.size(), of.type(), of.memory()); };
  if (!texture.content || shapeOf(texture.content) != shapeOf(frame)) allocate(texture, frame);
  const GLenum target = targetOf(frame);
  glBindTexture(target, texture.id);
  // The texture holds on to its frame, so an equal address means equal pixels.
  if (texture.content.data() == frame.data()) return;
  if (frame.memory() == Memory::Device) {
    presenter_->copyToTexture(frame, {this, texture.id});
  } else {
    const auto [stored, layout, component] = formatOf(frame.type());
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (frame.isVolume())
      glTexSubImage3D(target, 0, 0, 0, 0, frame.width(), frame.height(), frame.depth(), layout, component,
                      frame.data());
    else
      glTexSubImage2D(target, 0, 0, 0, frame.width(), frame.height(), layout, component, frame.data());
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
  }
  texture.content = frame;
}

void Textures::bindCells(const Layer& layer, const std::vector<CellLook>& looks) {
  constexpr int width = 1024;
  const int rows = static_cast<int>(looks.size()) / width + 1;
  std::vector<std::array<u32, 2>> entries(width * rows);
  for (std::size_t index = 0; index < looks.size(); ++index)
    entries[index] = {layer.cells->at(index).label, looks[index].colour.rgb() & (looks[index].marked ? ~0U : RGB_MASK)};
  glBindTexture(GL_TEXTURE_2D, cells_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32UI, width, rows, 0, GL_RG_INTEGER, GL_UNSIGNED_INT, entries.data());
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
}

QVector2D contrastInTexture(const Looks& looks, const Layer& layer) {
  const Contrast contrast = looks.contrastOf(layer);
  return QVector2D(QPointF(contrast.low, contrast.high) / (layer.shown.front().type() == PixelType::U16 ? 65535 : 1));
}

QVector3D usualColourOf(const Looks& looks, const Layer& layer) {
  const QString map = looks.overlayMapOf(layer);
  const QColor colour = map.isEmpty() ? maskColour : colourIn(colourStops(map), 1);
  return {colour.redF(), colour.greenF(), colour.blueF()};
}

}  // namespace cellreel::ui
