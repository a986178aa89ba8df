#pragma once

#include <QOpenGLExtraFunctions>

#include "core/compute/frame_presenter.hpp"
#include "ui/state/looks.hpp"

namespace cellreel::ui {

/// Keeps frames in textures. Create, use and destroy it with the same context current.
class Textures : protected QOpenGLExtraFunctions {
 public:
  /// Without a presenter, every frame must be on the host.
  explicit Textures(FramePresenter* presenter);
  Textures(const Textures&) = delete;
  Textures& operator=(const Textures&) = delete;
  ~Textures();

  /// To the active unit, as a 3-D texture if it is a volume. A slot that holds the frame already copies nothing.
  void bind(int slot, const Frame& frame);
  /// Likewise, the table that `cells.frag` reads.
  void bindCells(const Layer& layer, const std::vector<CellLook>& looks);

 private:
  struct Texture {
    GLuint id = 0;
    Frame content;
  };

  void allocate(Texture& texture, const Frame& like);
  void release(Texture& texture);

  FramePresenter* presenter_;
  std::map<int, Texture> textures_;
  GLuint cells_ = 0;
};

/// A layer's black and white, as its texture gives them.
QVector2D contrastInTexture(const Looks& looks, const Layer& layer);
/// That of a mask, and of a label that the table of cells lacks.
QVector3D usualColourOf(const Looks& looks, const Layer& layer);

}  // namespace cellreel::ui
