#include "ui/timeline/plate_dialog.hpp"

#include <QDialog>

#include "core/compute/ops/pixel_ops.hpp"
#include "ui/common/plate_map.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

struct ThumbnailChannel {
  int number = 0;
  Contrast contrast;
  std::array<QVector3D, 5> stops;
};

/// The middle square of a frame. All wells get the same contrast, so that they can be compared.
QImage thumbnailOf(Worker& worker, const Source& source, int frame, const std::vector<ThumbnailChannel>& channels,
                   int wanted) {
  const int shorter = lesser(source.size().width, source.size().height);
  const int shrink = greater(1, shorter / wanted);
  const int side = shorter / shrink;
  QImage image(side, side, QImage::Format_RGB32);
  image.fill(Qt::black);
  for (const auto& [number, contrast, stops] : channels) {
    const Frame small =
        worker.run(op::Shrink{source.with({number, {}}).read(lesser(frame, source.frameCount() - 1)), shrink});
    for (int y = 0; y < side; ++y)
      for (int x = 0; x < side; ++x) {
        const double value = small.floats()(x + (small.width() - side) / 2, y + (small.height() - side) / 2);
        const QColor added = colourIn(stops, (value - contrast.low) / (contrast.high - contrast.low));
        const QColor sum = image.pixelColor(x, y);
        image.setPixel(x, y,
                       qRgb(lesser(255, sum.red() + added.red()), lesser(255, sum.green() + added.green()),
                            lesser(255, sum.blue() + added.blue())));
      }
  }
  return image;
}

class PlateDialog : public QDialog {
 public:
  PlateDialog(QWidget& window, Document& document, LivePreview& preview) : QDialog(&window) {
    setWindowTitle(tr("Plate map"));
    setAttribute(Qt::WA_DeleteOnClose);
    const Source source = document.source();
    QStringList names;
    for (int position = 0; position < source.info().positions; ++position)
      names << positionTitle(source.info(), position);
    std::vector<std::optional<Well>> wells;
    for (const Position& place : placedOnPlates(positionsOf(source.info())))
      wells.push_back(place.wellIsDoubtful ? std::nullopt : place.well);
    map_ = new PlateMap(names, wells);
    map_->setCurrent(source.info().position);
    connect(map_, &PlateMap::chosen, this, [this, &document](int position) {
      document.openPosition(position);
      accept();
    });
    const QString hint = tr("All have the contrast of the view, at %1. Click one to open it.")
                             .arg(document.clock().text(document.frame()));
    QLayout* bottom = row({plainLabel(hint, Tone::Quiet), nullptr, textButton(tr("Close"), [this] { reject(); })});
    setLayout(column({{map_, 1}, bottom}, {.margins = usualMargins}));
    resize(window.size() * 0.85);
    if (const Picture* picture = preview.picture()) drawThumbnails(document, preview, *picture);
  }

 private:
  void drawThumbnails(const Document& document, const LivePreview& preview, const Picture& picture) {
    const Looks looks = preview.looks();
    std::vector<ThumbnailChannel> channels;
    for (int index = 0; index < std::ssize(picture.raw); ++index)
      if (const Layer& layer = picture.raw[index]; looks.showsChannel(picture, index))
        channels.push_back({layer.channel, looks.contrastOf(layer), colourStops(looks.colourMapOf(layer.channel))});

    task_.restart([this, channels, movie = document.movie(), open = document.source(), frame = document.frame(),
                   &cpu = preview.engines().cpu()](const Task::Run& run) mutable {
      const auto worker = cpu.backend().makeWorker(Priority::Background);
      const int positions = open.info().positions;
      for (int position = 0; position < positions; ++position) {
        throwIfStopped(run.stop);
        movie.options.position = position;
        try {
          const Source source(openMovie(movie.location, movie.options),
                              {open.channel(), open.isVolume() ? Selection::maxProjection : open.z()});
          run.deliver(
              [this, position, image = thumbnailOf(*worker, source, frame, channels, positions > 100 ? 48 : 160)] {
                map_->setPicture(position, image);
              });
        } catch (const Error&) {
          continue;  // its place stays blank, and opening it says why
        }
      }
    });
  }

  PlateMap* map_ = nullptr;
  Task task_;
};

}  // namespace

void showPlateDialog(QWidget& window, Document& document, LivePreview& preview) {
  (new PlateDialog(window, document, preview))->open();
}

}  // namespace cellreel::ui
