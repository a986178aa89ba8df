#pragma once

#include "ui/view/movie_view.hpp"
#include "ui/view/volume_view.hpp"

class QGridLayout;

namespace cellreel::ui {

/// The movie's view. For a volume, its two side views and the rendered one stand around it.
class Views : public QWidget {
 public:
  Views(Document& document, LivePreview& preview, FramePresenter* presenter);

  MovieView& main() const { return *sections_.front(); }
  /// By `Axis`.
  const std::array<MovieView*, 3>& sections() const { return sections_; }
  VolumeView& rendered() const { return *rendered_; }
  std::array<PictureView*, 4> all() const { return {sections_[0], sections_[1], sections_[2], rendered_}; }

 private:
  QWidget* makeRenderedPart();
  void arrange();

  Document& document_;
  std::array<MovieView*, 3> sections_;
  VolumeView* rendered_;
  QWidget* renderedPart_;
  QGridLayout* grid_;
  VolumeLayout arranged_ = VolumeLayout::All;
};

}  // namespace cellreel::ui
