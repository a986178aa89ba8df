#pragma once

#include "core/jobs/export/export.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

/// The part of the frame that is on view, or all of it at a size that suits a slide.
Placement placementToSave(const MovieView& view, bool partOnView);

/// Saves pictures and videos of the view, as it was framed when this was made. It is made on the interface thread, and
/// used on another.
class ViewExport {
 public:
  ViewExport(const Document& document, LivePreview& preview, MovieView& view);

  /// Without a rate, a picture of the range's first frame.
  void write(Lane& lane, const ExportRequest& request, std::optional<double> framesPerSecond,
             const Progress& progress) const;

 private:
  QImage render(const Picture& picture, const MovieInfo& info, const std::stop_token& stop) const;

  MovieView& view_;
  Looks looks_;
  Clock clock_;
  Placement placement_;
  PictureSpec spec_;
  int shown_;
};

}  // namespace cellreel::ui
