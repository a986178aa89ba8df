#include "ui/timeline/axis_sliders.hpp"

#include <QSlider>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/timeline/plate_dialog.hpp"

namespace cellreel::ui {
namespace {

class AxisSliders : public QWidget {
 public:
  AxisSliders(QWidget& commands, Document& document, LivePreview& preview) : document_(document) {
    named(projection_, tr("Depth"))->addItems({tr("z slice"), tr("z max"), tr("z mean"), tr("volume")});
    projection_->setToolTip(
        tr("One slice, the maximum or mean of all, or the volume in 3-D. The recipe works on this too."));
    connect(projection_, &QComboBox::activated, this, &AxisSliders::takeDepth);
    connect(named(z_, tr("Slice")), &QSlider::valueChanged, this, [this] {
      if (document_.source().isVolume()) {
        document_.changeView([this](ViewSettings& view) {
          view.volume.cursor = Point{document_.cursor().x, document_.cursor().y, 1.0 * z_->value()};
        });
        return;
      }
      projection_->setCurrentIndex(0);
      takeDepth();
    });
    // In the order of `VolumeLayout`.
    named(layout_, tr("Views of the volume"))->addItems({tr("all views"), tr("slice only"), tr("3-D only")});
    connect(layout_, &QComboBox::activated, this, [this](int index) {
      document_.changeView([=](ViewSettings& view) { view.volume.layout = static_cast<VolumeLayout>(index); });
    });
    connect(z_, &QSlider::sliderPressed, &document, &Document::beginGesture);
    connect(z_, &QSlider::sliderReleased, &document, &Document::endGesture);
    connect(named(position_, tr("Position")), &QSlider::valueChanged, &document, &Document::openPosition);

    const auto addSteps = [&](QSlider* slider, const QString& axis, const char* back, const char* on) {
      slider->setFocusPolicy(Qt::TabFocus);
      slider->setPageStep(1);
      for (const auto& [text, key, step] : {std::tuple{tr("Previous %1"), back, -1}, {tr("Next %1"), on, 1}})
        commands.addAction(text.arg(axis), QKeySequence(key), this,
                           [slider, by = step] { slider->setValue(slider->value() + by); });
    };
    addSteps(z_, tr("Slice"), ",", ".");
    addSteps(position_, tr("Position"), "[", "]");
    plate_ = commands.addAction(tr("Plate Map…"), Qt::Key_L, this,
                                [this, &preview] { showPlateDialog(*window(), document_, preview); });
    dressed(plate_, "plate", tr("Choose a well or position by its picture."));

    depthPart_->setLayout(row({projection_, layout_, z_, zText_}));
    positionPart_->setLayout(row({actionButton(plate_), position_, positionText_}));
    setLayout(row({depthPart_, positionPart_}));
    hide();
    connect(&document, &Document::movieChanged, this, &AxisSliders::showMovie);
    for (const auto change : {&Document::recipeChanged, &Document::viewChanged})
      connect(&document, change, this, &AxisSliders::showDepth);
  }

 private:
  void takeDepth() {
    const std::array choices{z_->value(), Selection::maxProjection, Selection::meanProjection, Selection::volume};
    document_.edit([&](Recipe& recipe) { recipe.selection.z = choices.at(projection_->currentIndex()); });
  }

  void showDepth() {
    if (!document_.hasMovie()) return;
    const int chosen = document_.source().z();
    const int z = chosen == Selection::volume ? qRound(document_.cursor().z) : chosen;
    const QSignalBlocker quiet(z_);
    if (z >= 0) z_->setValue(z);
    projection_->setCurrentIndex(greater(0, -chosen));
    layout_->setVisible(chosen == Selection::volume);
    layout_->setCurrentIndex(static_cast<int>(document_.view().volume.layout));
    zText_->setText(z >= 0 ? QString("%1 / %2").arg(z).arg(z_->maximum()) : tr("all"));
  }

  void showMovie() {
    const Source source = document_.source();
    const MovieInfo& info = source.info();
    const std::array quiet{QSignalBlocker(z_), QSignalBlocker(position_)};
    z_->setMaximum(info.slices - 1);
    zText_->setFixedWidth(fontMetrics().horizontalAdvance(QString("%1 / %1 ").arg(info.slices)));
    position_->setMaximum(info.positions - 1);
    if (!position_->isSliderDown())
      position_->setValue(document_.wantedMovie().options.position.value_or(info.position));
    constexpr int nameWidth = 130;
    positionText_->setFixedWidth(nameWidth);
    positionText_->setText(fontMetrics().elidedText(positionTitle(info, info.position), Qt::ElideMiddle, nameWidth));
    positionPart_->setToolTip(plainTip(
        tr("%1, one of %2 positions").arg(positionTitle(info, info.position), QString::number(info.positions))));
    depthPart_->setVisible(info.slices > 1);
    positionPart_->setVisible(info.positions > 1);
    plate_->setEnabled(info.positions > 1);
    setVisible(info.slices > 1 || info.positions > 1);
    showDepth();
  }

  Document& document_;
  QWidget* depthPart_ = new QWidget;
  QComboBox* projection_ = new QComboBox;
  QComboBox* layout_ = new QComboBox;
  QSlider* z_ = new QSlider(Qt::Horizontal);
  QLabel* zText_ = plainLabel();
  QWidget* positionPart_ = new QWidget;
  QSlider* position_ = new QSlider(Qt::Horizontal);
  QLabel* positionText_ = named(plainLabel(), tr("Position name"));
  QAction* plate_ = nullptr;
};

}  // namespace

QWidget* makeAxisSliders(QWidget& commands, Document& document, LivePreview& preview) {
  return new AxisSliders(commands, document, preview);
}

}  // namespace cellreel::ui
