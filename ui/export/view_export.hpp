#pragma once

#include "core/jobs/export/export.hpp"
#include "ui/view/views.hpp"

namespace cellreel::ui {

/// The part of the frame that is on view, or all of it at a size that suits a slide.
Placement placementToSave(const MovieView& view, bool partOnView);

/// Which view is saved. `Turning` is the rendered one, once around while its frames play.
enum class Shot { Flat, Rendered, Turning };

/// Saves pictures and videos of the view, as it was framed when this was made. It is made on the interface thread, and
/// used on another.
class ViewExport {
 public:
  ViewExport(const Document& document, LivePreview& preview, const Views& views, Shot shot);

  /// Without a rate, a picture of the range's first frame.
  void write(Lane& lane, const ExportRequest& request, std::optional<double> framesPerSecond,
             const Progress& progress) const;

 private:
  QImage render(const Picture& picture, const MovieInfo& info, double turnedDeg, const std::stop_token& stop) const;

  const Views& views_;
  Shot shot_;
  Looks looks_;
  Clock clock_;
  Placement placement_;
  Orbit orbit_;
  PictureSpec spec_;
  int shown_;
};

}  // namespace cellreel::ui
