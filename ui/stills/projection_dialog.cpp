#include "core/compute/ops/pixel_ops.hpp"
#include "core/jobs/probe/projection.hpp"
#include "core/jobs/probe/still_image.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/export/view_export.hpp"
#include "ui/state/raw_work.hpp"
#include "ui/stills/still_dialog.hpp"

namespace cellreel::ui {
namespace {

constexpr const char* timeColours = "rainbow";

std::shared_ptr<const Distribution> distributionOfPixels(const RawFrame& frame) {
  constexpr double clipped = 0.001;
  std::vector<double> values;
  for (int y = 0; y < frame.values.height(); ++y)
    for (int x = 0; x < frame.values.width(); ++x) values.push_back(frame.at(x, y));
  return distributionOf(values, clipped);
}

/// Host frames as a picture that the view can draw, with automatic contrast.
Picture pictureOfStill(Worker& worker, const StillImage& still, const Framing& framing, DisplayLimits limits) {
  Picture picture;
  picture.framing = framing;
  for (std::size_t index = 0; index < still.planes.size(); ++index) {
    const Frame& plane = still.planes[index];
    const int shrink = divideUp(greater(plane.width(), plane.height()), limits.largestSide);
    const Frame shown = shrink > 1 ? worker.run(op::Shrink{plane, shrink}) : plane;
    picture.raw.push_back({.name = channelLayerName(still.channels[index]),
                           .content = {},
                           .frame = plane,
                           .shown = {shown},
                           .shrink = shrink,
                           .distribution = distributionOfPixels({shown, {}}),
                           .channel = still.channels[index]});
  }
  return picture;
}

class ProjectionDialog : public StillDialog {
 public:
  ProjectionDialog(QWidget& window, Document& document, LivePreview& preview, MovieView& view)
      : StillDialog(window, document, tr("Projection over time")), preview_(preview), view_(view) {
    // In the order of `Projection`.
    method_ = addChoice(tr("Method"),
                        {tr("maximum"), tr("mean"), tr("minimum"), tr("standard deviation"), tr("coloured by time")});
    const Source source = document.source();
    QStringList channels{tr("as in the view")};
    for (const int channel : source.info().allChannels()) channels << channelTitle(source.info(), channel);
    channel_ = addChoice(tr("Channel"), channels);
    form_->setRowVisible(channel_, source.info().channels > 1);
    scaleBar_ = addFlag(tr("Scale bar"), true);
    saveFilter_ += tr(";;Values (*.tif)");
    connect(&task_, &Task::statusChanged, this, [this](const QString& text) { showStatus(text); });
  }

 private:
  bool byTime() const { return method_->currentIndex() == method_->count() - 1; }

  std::vector<int> channels() const {
    if (channel_->currentIndex() > 0) return {channel_->currentIndex() - 1};
    const std::vector<int> shown = preview_.looks().compositeChannels();
    return shown.empty() || byTime() ? std::vector{document_.source().channel()} : shown;
  }

  void make() override {
    const Json origin{{"projection",
                       {{"method", method_->currentText().toStdString()},
                        {"first_frame", range().first},
                        {"last_frame", range().last}}}};
    task_.restart(onRawFrames(preview_, [this, origin, channels = channels(), range = range(), byTime = byTime(),
                                         method = static_cast<Projection>(method_->currentIndex()),
                                         looks = preview_.looks(), limits = preview_.limits(),
                                         &cpu = preview_.engines().cpu()](RawFrames& frames) {
      const auto worker = cpu.backend().makeWorker(Priority::Background);
      StillImage still{{}, channels, frames.info().calibration.resampled(frames.framing().step), origin};
      still.calibration.frameIntervalS.reset();
      if (byTime) {
        still.planes = colouredPlanes(frames, channels.front(), range, looks);
        still.channels = {0, 1, 2};
      } else {
        for (const int channel : channels) still.planes.push_back(projectOverTime(frames, channel, range, method));
      }
      return
          [this, still, picture = pictureOfStill(*worker, still, frames.framing(), limits)] { draw(still, picture); };
    }));
  }

  static std::vector<Frame> colouredPlanes(RawFrames& frames, int channel, FrameRange range, const Looks& looks) {
    Layer layer;
    layer.name = channelLayerName(channel);
    // It gives the contrast of a channel that the view does not show.
    layer.distribution = distributionOfPixels(frames.at(channel, range.first));
    const auto [black, white] = looks.contrastOf(layer);
    const Clock clock(frames.info());
    return colourByTime(frames, channel, range, black, white, [&, stops = colourStops(timeColours)](int frame) {
      const double span = clock.at(range.last) - clock.at(range.first);
      const QColor colour = colourIn(stops, span > 0 ? (clock.at(frame) - clock.at(range.first)) / span : 0);
      return Rgb{colour.redF(), colour.greenF(), colour.blueF()};
    });
  }

  void draw(const StillImage& still, const Picture& picture) {
    still_ = still;
    Looks looks = preview_.looks();
    looks.settings.split.reset();
    looks.settings.scaleBar = scaleBar_->isChecked();
    looks.settings.composite = picture.raw.size() > 1;
    // A projection has other values than a frame, so it gets a contrast of its own.
    looks.automatic.clear();
    for (const Layer& layer : picture.raw) {
      LayerStyle& style = looks.settings.layers[layer.name];
      style.contrast.reset();
      style.visible = true;
      if (byTime()) style = {Contrast{0, 1}, 1, std::array{"red", "green", "blue"}.at(layer.channel % 3)};
    }
    const Placement placement = placementToSave(view_, partOnView_->isChecked());
    const Clock& clock = document_.clock();
    QImage image =
        view_.renderImage(picture, looks, placement,
                          {document_.calibration(), byTime() ? QString() : clock.text(range().first, range().last)});
    if (byTime()) {
      QPainter painter(&image);
      painter.setFont(font());
      drawColourBar(painter, QRect({}, image.deviceIndependentSize().toSize()).adjusted(10, 10, -10, -10), timeColours,
                    clock.axisTitle(), {clock.at(range().first), clock.at(range().last)});
    }
    image.setDevicePixelRatio(1);
    showImage(image);
  }

  void save(const Path& path) override {
    if (extensionOf(path) == ".png" || byTime())
      StillDialog::save(path);
    else
      writeStill(still_, path, document_.source().info(), true);
  }

  LivePreview& preview_;
  MovieView& view_;
  QComboBox* method_ = nullptr;
  QComboBox* channel_ = nullptr;
  QAbstractButton* scaleBar_ = nullptr;
  StillImage still_;
  Task task_;
};

}  // namespace

void showProjectionDialog(QWidget& window, Document& document, LivePreview& preview, MovieView& view) {
  (new ProjectionDialog(window, document, preview, view))->open();
}

}  // namespace cellreel::ui
