#include "ui/export/view_export.hpp"

#include <QImage>

#include "core/base/bounded_queue.hpp"
#include "core/formats/codecs/codecs.hpp"
#include "core/jobs/export/refusals.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Placement placementToSave(const MovieView& view, bool partOnView) {
  const Framing framing = view.framing();
  Placement placement = view.placement();
  if (partOnView) {
    const QRectF covered = placement.within(framing).covered(framing.size);
    const QPointF centre = placement.toFrame(covered.center());
    placement = {covered.size().toSize(), {placement.camera.zoom, centre.x(), centre.y()}, placement.pixelRatio};
  } else {
    const int side = greater(framing.size.width, framing.size.height);
    const double zoom = side > 2048 ? 2048.0 / side : std::ceil(600.0 / side);
    const QSize viewport = QSize(framing.size.width, framing.size.height) * zoom;
    placement = {viewport, Placement::fitting(framing, viewport), greater(1.0, side * zoom / 700)};
    placement.camera.zoom = zoom / framing.step;
  }
  placement.viewport = placement.viewport.expandedTo({2, 2});
  return placement;
}

ViewExport::ViewExport(const Document& document, LivePreview& preview, const Views& views, Shot shot)
    : views_(views),
      shot_(shot),
      looks_(preview.looks()),
      clock_(document.clock()),
      placement_(placementToSave(views.main(), document.view().camera.has_value())),
      orbit_(views.rendered().orbit()),
      spec_(preview.spec()),
      shown_(document.shownStages()) {
  constexpr int side = 900;
  std::tie(orbit_.viewport, orbit_.pixelRatio) = std::pair(QSize(side, side), 1.3);
  spec_.withSolids = shot != Shot::Flat;
}

/// Only the interface thread may draw.
QImage ViewExport::render(const Picture& picture, const MovieInfo& info, double turnedDeg,
                          const std::stop_token& stop) const {
  const auto drawn = std::make_shared<BoundedQueue<std::pair<QImage, std::string>>>(1, stop);
  Orbit orbit = orbit_;
  orbit.settings.turnDeg += turnedDeg;
  post(&views_.main(),
       [self = *this, drawn, picture, orbit,
        annotations = Annotations{info.calibration, info.frames > 1 ? clock_.text(picture.frame) : QString()}] {
         std::pair<QImage, std::string> outcome{{}, "The view cannot be drawn."};
         try {
           outcome.first = self.shot_ == Shot::Flat
                               ? self.views_.main().renderImage(picture, self.looks_, self.placement_, annotations)
                               : self.views_.rendered().renderImage(picture, self.looks_, orbit, annotations);
         } catch (const Error& error) {
           outcome.second = error.what();
         }
         drawn->push(outcome);
       });
  const auto [image, failure] = drawn->pop();
  if (image.isNull()) throw DeviceError(failure);
  return image;
}

void ViewExport::write(Lane& lane, const ExportRequest& request, std::optional<double> framesPerSecond,
                       const Progress& progress) const {
  refuseToReplace(request.source.info(), request.path);
  PendingFile file(request.path, request.overwrite);
  const std::stop_token stop = lane.worker().stopToken();
  const Plan plan = bindRecipe(lane, request.source, request.recipe.upTo(shown_), Passes::Finish, progress);
  const auto imageOf = [&](int frame, double turnedDeg) {
    PictureSpec spec = spec_;
    spec.frame = frame;
    return render(makePicture(lane, plan, spec).picture, request.source.info(), turnedDeg, stop);
  };
  const FrameRange range = request.range.value_or(FrameRange{0, request.source.frameCount() - 1});
  if (!framesPerSecond) {
    if (!imageOf(range.first, 0).save(qt(file.temporary().string()), "PNG"))
      throw IoError("Cannot write " + inQuotes(request.path) + ".");
  } else {
    // Video codecs need even sides.
    const QSize viewport = shot_ == Shot::Flat ? placement_.viewport : orbit_.viewport;
    const Size size{viewport.width() / 2 * 2, viewport.height() / 2 * 2};
    constexpr int secondsOfATurn = 6;
    const int count =
        shot_ == Shot::Turning ? greater(range.count(), qRound(secondsOfATurn * *framesPerSecond)) : range.count();
    const auto video = codecs().startVideo(file.temporary().string(), size, qRound(*framesPerSecond));
    for (int index = 0; index < count; ++index) {
      const QImage image = imageOf(range.first + static_cast<int>(1.0 * index * range.count() / count),
                                   shot_ == Shot::Turning ? 360.0 * index / count : 0);
      video->write(image.copy(0, 0, size.width, size.height).convertToFormat(QImage::Format_RGBX8888).constBits());
      progress(exportingTask, (index + 1.0) / count);
    }
    video->finish();
  }
  throwIfStopped(stop);
  file.commit();
}

}  // namespace cellreel::ui
