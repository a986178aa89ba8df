#include "ui/common/qt_text.hpp"
#include "ui/export/view_export.hpp"
#include "ui/stills/still_dialog.hpp"

namespace cellreel::ui {
namespace {

/// One row of a montage, or one tile of a single frame's.
struct MontagePart {
  /// Nothing for the composite.
  std::optional<int> channel;
  QString title;
  QColor colour = Qt::white;
};

class MontageDialog : public StillDialog {
 public:
  MontageDialog(QWidget& window, Document& document, LivePreview& preview, MovieView& view)
      : StillDialog(window, document, tr("Montage")), preview_(preview), view_(view) {
    connect(&task_, &Task::failed, this, [this](const QString& message) { showStatus(message); });
    constexpr int mostFrames = 100;
    const Source source = document.source();
    count_ =
        addNumber(tr("Time points"), lesser(4, document.range().count()), 1, lesser(mostFrames, document.frameCount()));
    count_->setToolTip(tr("They are spread evenly. A single one is the frame on view."));
    columns_ = addNumber(tr("Most in a row"), 6, 1, mostFrames);
    side_ = addNumber(tr("Tile size, px"), 480, 100, 2048);
    parts_ = addChoice(tr("Channels"), {tr("merged"), tr("each, and merged"), tr("each")});
    form_->setRowVisible(parts_, source.info().channels > 1);
    if (document.frameCount() == 1 && source.info().channels > 1) parts_->setCurrentIndex(1);
    const std::vector<int> shown =
        document.view().composite ? preview.looks().compositeChannels() : std::vector{source.channel()};
    for (int channel = 0; source.info().channels > 1 && channel < source.info().channels; ++channel)
      channels_.push_back(
          addFlag(channelTitle(source.info(), channel),
                  std::ranges::count(shown, Selection::luminance) > 0 || std::ranges::count(shown, channel) > 0));
    form_->addRow(plainLabel());
    scaleBar_ = addFlag(tr("Scale bar"), true);
    times_ = addFlag(tr("Time stamps"), document.frameCount() > 1);
    names_ = addFlag(tr("Channel names"), source.info().channels > 1);
    outlines_ = addFlag(tr("Outlines and tracks"), false);
  }

 private:
  std::vector<int> frames() const {
    const int count = lesser(count_->value(), range().count());
    if (count_->value() == 1) return {document_.frame()};
    // Equal steps matter more than reaching the last frame.
    const int step = count > 1 ? (range().count() - 1) / (count - 1) : 0;
    std::vector<int> frames(count);
    for (int index = 0; index < count; ++index) frames[index] = range().first + index * step;
    return frames;
  }

  Looks looksOf(std::optional<int> only) const {
    Looks looks = preview_.looks();
    ViewSettings& settings = looks.settings;
    settings.split.reset();
    settings.composite = !channels_.empty();
    settings.timeStamp = times_->isChecked();
    settings.scaleBar = false;
    if (!outlines_->isChecked()) settings.overlay = OverlayStyle::Hidden;
    for (int channel = 0; channel < std::ssize(channels_); ++channel)
      settings.layers[channelLayerName(channel)].visible =
          channels_[channel]->isChecked() && only.value_or(channel) == channel;
    return looks;
  }

  std::vector<MontagePart> parts() const {
    std::vector<MontagePart> parts;
    const Looks looks = looksOf({});
    for (const int channel : looks.compositeChannels())
      parts.push_back({channel, qt(document_.source().info().channelNames.at(channel)),
                       colourIn(colourStops(looks.colourMapOf(channel)), 1).lighter(130)});
    return parts;
  }

  void make() override {
    task_.cancel();
    rows_ = parts_->currentIndex() == 0 ? std::vector<MontagePart>() : parts();
    if (parts_->currentIndex() < 2 || rows_.empty()) rows_.emplace_back();
    frames_ = frames();
    tile_ = placementToSave(view_, partOnView_->isChecked());
    const double factor = 1.0 * side_->value() / greater(tile_.viewport.width(), tile_.viewport.height());
    tile_ = {(tile_.viewport * factor).expandedTo({2, 2}),
             {tile_.camera.zoom * factor, tile_.camera.centreX, tile_.camera.centreY},
             greater(1.0, side_->value() / 220.0)};
    QRect all;
    for (int frame = 0; frame < std::ssize(frames_); ++frame)
      for (int part = 0; part < std::ssize(rows_); ++part) all |= placeOf(frame, part);
    constexpr double mostPixels = 1e8;
    if (1.0 * all.width() * all.height() > mostPixels) {
      showStatus(tr("A montage holds at most 100 million pixels. Choose smaller or fewer tiles."));
      return;
    }
    sheet_ = QImage(all.size(), QImage::Format_RGB32);
    sheet_.fill(Qt::white);

    PictureSpec spec = preview_.spec();
    spec.channels = looksOf({}).compositeChannels();
    task_.restart(Task::onLane(preview_.snapshot(), [this, spec, frames = frames_, shown = document_.shownStages()](
                                                        const Task::Run& run, Lane& lane, const Snapshot& now) mutable {
      const Plan plan = bindRecipe(lane, now.source, now.recipe.upTo(shown));
      for (int index = 0; index < std::ssize(frames); ++index) {
        spec.frame = frames[index];
        run.deliver([this, index, picture = makePicture(lane, plan, spec).picture] { drawTiles(index, picture); });
      }
    }));
  }

  /// Time runs along the rows. The parts of a single frame lie side by side.
  QRect placeOf(int frame, int part) const {
    const int gap = qRound(4 * tile_.pixelRatio);
    const int along = frames_.size() == 1 ? part : frame;
    const std::ptrdiff_t row =
        frames_.size() == 1 ? along / columns_->value() : along / columns_->value() * std::ssize(rows_) + part;
    return {QPoint(along % columns_->value() * (tile_.viewport.width() + gap),
                   static_cast<int>(row) * (tile_.viewport.height() + gap)),
            tile_.viewport};
  }

  void drawTiles(int index, const Picture& picture) {
    // A channel that the view does not show has no contrast yet, and the first frame's must hold for all.
    for (const Layer& layer : picture.raw)
      if (index == 0 && layer.distribution) contrasts_[layer.name] = layer.distribution->automatic;
    const bool last = index + 1 == std::ssize(frames_);
    for (int part = 0; part < std::ssize(rows_); ++part) {
      Looks looks = looksOf(rows_[part].channel);
      looks.automatic.insert(contrasts_.begin(), contrasts_.end());
      looks.settings.scaleBar = scaleBar_->isChecked() && last && part + 1 == std::ssize(rows_);
      QImage tile =
          view_.renderImage(picture, looks, tile_,
                            {document_.calibration(), part == 0 ? document_.clock().text(picture.frame) : QString()});
      if (index == 0 && names_->isChecked()) drawNames(tile, rows_[part].channel ? std::vector{rows_[part]} : parts());
      tile.setDevicePixelRatio(1);
      QPainter(&sheet_).drawImage(placeOf(index, part), tile);
    }
    if (last) showImage(sheet_);
  }

  void drawNames(QImage& tile, const std::vector<MontagePart>& parts) const {
    QPainter painter(&tile);
    painter.setFont(font());
    QRect within = QRect({}, tile.deviceIndependentSize().toSize()).adjusted(10, 10, -10, -10);
    for (const MontagePart& part : parts) {
      drawTag(painter, within, Qt::AlignRight | Qt::AlignTop, part.title, part.colour);
      within.setTop(within.top() + painter.fontMetrics().height() + 6);
    }
  }

  LivePreview& preview_;
  MovieView& view_;
  QSpinBox* count_ = nullptr;
  QSpinBox* columns_ = nullptr;
  QSpinBox* side_ = nullptr;
  QComboBox* parts_ = nullptr;
  std::vector<QAbstractButton*> channels_;
  QAbstractButton* scaleBar_ = nullptr;
  QAbstractButton* times_ = nullptr;
  QAbstractButton* names_ = nullptr;
  QAbstractButton* outlines_ = nullptr;

  /// The montage in the making.
  std::vector<int> frames_;
  std::vector<MontagePart> rows_;
  Placement tile_;
  std::map<std::string, Contrast> contrasts_;
  QImage sheet_;
  Task task_;
};

}  // namespace

void showMontageDialog(QWidget& window, Document& document, LivePreview& preview, MovieView& view) {
  (new MontageDialog(window, document, preview, view))->open();
}

}  // namespace cellreel::ui
