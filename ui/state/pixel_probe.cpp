#include "ui/state/pixel_probe.hpp"

#include "core/methods/markup/cell_edits.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

PixelProbe::PixelProbe(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  connect(&task_, &Task::failed, this, &PixelProbe::described);
  connect(&preview, &LivePreview::pictureChanged, this, [this] { describedSequence_ = 0; });
  connect(&preview, &LivePreview::ticked, this, [this] {
    if (pixel_ && describedSequence_ == 0) fetch();
  });
}

void PixelProbe::pointAt(std::optional<Point> pixel) {
  if (pixel) pixel = {std::round(pixel->x), std::round(pixel->y), std::round(pixel->z)};
  if (std::exchange(pixel_, pixel) != pixel) fetch();
}

void PixelProbe::fetch() {
  const Picture* picture = preview_.picture();
  if (picture == nullptr || !pixel_ || !pixelAt(picture->framing.fromMovie(*pixel_), picture->framing.size)) {
    emit described({});
    return;
  }
  describedSequence_ = picture->sequence;
  task_.runLatest(
      [this, picture = *picture, pixel = *pixel_, calibration = document_.calibration()](const Task::Run& run) {
        run.deliver([this, pixel, text = describe(picture, pixel, calibration)] {
          if (pixel_ == pixel) emit described(text);
        });
      });
}

QString PixelProbe::describe(const Picture& picture, Point inTheMovie, Calibration calibration) {
  // Places count as the tables' do.
  const auto [x, row] = *pixelAt(picture.framing.fromMovie(inTheMovie), picture.framing.size);
  const QPoint pixel(x, row % picture.framing.size.height);
  auto& worker = workers_[picture.engine];
  if (!worker) worker = picture.engine->backend().makeWorker(Priority::Interactive);
  const auto valueOf = [&](const Layer& layer) { return valueAt(*worker, layer.frame, x, row); };
  QString text = tr("x %1, y %2").arg(pixel.x()).arg(pixel.y());
  if (const auto size = calibration.resampled(picture.framing.step).pixelSizeUm)
    text += tr(" (%1, %2 µm)")
                .arg(shortNumber(pixel.x() * *size, 4), shortNumber(pixel.y() * *size * calibration.pixelAspect, 4));
  if (picture.framing.size.isVolume()) text += tr(", slice %1").arg(inTheMovie.z);
  QStringList raw;
  for (const Layer& layer : picture.raw) raw << (layer.missing ? tr("missing") : shortNumber(valueOf(layer), 6));
  text += tr("    raw %1").arg(raw.join(" / "));
  if (!picture.result || picture.missing) return text;
  const double result = valueOf(*picture.result);
  if (picture.result->frame.kind() == Kind::Grey) return text + tr("    result %1").arg(shortNumber(result, 6));
  if (result == 0) return text + tr("    background");
  return text + (picture.result->frame.kind() == Kind::Mask ? tr("    in the mask")
                                                            : tr("    cell %1").arg(shortNumber(result, 1)));
}

}  // namespace cellreel::ui
