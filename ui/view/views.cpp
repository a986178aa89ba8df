#include "ui/view/views.hpp"

#include <QAbstractButton>
#include <QComboBox>
#include <QGridLayout>
#include <QSlider>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Views::Views(Document& document, LivePreview& preview, FramePresenter* presenter)
    : document_(document),
      sections_{new MovieView(document, preview, presenter, Axis::Z),
                new MovieView(document, preview, presenter, Axis::Y),
                new MovieView(document, preview, presenter, Axis::X)},
      rendered_(new VolumeView(document, preview, presenter)),
      renderedPart_(makeRenderedPart()),
      grid_(new QGridLayout(this)) {
  grid_->setContentsMargins({});
  grid_->setSpacing(2);
  setMinimumSize(282, 122);
  // The side views line up with the slice only if all have one size.
  for (const auto& [part, row, column] : {std::tuple<QWidget*, int, int>{sections_[0], 0, 0},
                                          {sections_[1], 1, 0},
                                          {sections_[2], 0, 1},
                                          {renderedPart_, 1, 1}}) {
    part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    grid_->addWidget(part, row, column);
  }
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::viewChanged})
    connect(&document, change, this, &Views::arrange);
  arrange();
}

QWidget* Views::makeRenderedPart() {
  const auto change = [this](const std::function<void(VolumeSettings&)>& how) {
    document_.changeView([&](ViewSettings& view) { how(view.volume); });
  };
  auto* projection = named(new QComboBox, tr("Projection of the volume"));
  projection->addItems({tr("maximum"), tr("shaded")});
  projection->setToolTip(
      tr("The brightest voxel along each line of sight, or a lit body that hides what lies behind it."));
  connect(projection, &QComboBox::activated, this,
          [=](int index) { change([=](VolumeSettings& volume) { volume.shaded = index == 1; }); });
  QAbstractButton* surfaces =
      checkBox(tr("Surfaces"), [=](bool on) { change([=](VolumeSettings& volume) { volume.surfaces = on; }); });
  auto* cut = named(new QSlider(Qt::Horizontal), tr("Clipping plane"));
  cut->setMaximum(100);
  cut->setFocusPolicy(Qt::TabFocus);
  cut->setToolTip(tr("Cuts away the front of the volume."));
  connect(cut, &QSlider::valueChanged, this,
          [=](int percent) { change([=](VolumeSettings& volume) { volume.clipped = percent / 100.0; }); });
  const auto follow = [=, this] {
    const QSignalBlocker quiet(cut);
    projection->setCurrentIndex(document_.view().volume.shaded ? 1 : 0);
    surfaces->setChecked(document_.view().volume.surfaces);
    cut->setValue(qRound(100 * document_.view().volume.clipped));
  };
  for (const auto signal : {&Document::movieChanged, &Document::viewChanged}) connect(&document_, signal, this, follow);
  return widgetWith(
      column({{rendered_, 1}, row({projection, surfaces, plainLabel(tr("Cut")), {cut, 1}}, {.margins = {2, 2, 4, 2}})},
             {.spacing = 0}));
}

void Views::arrange() {
  const VolumeLayout layout = document_.volumeLayout();
  if (std::exchange(arranged_, layout) == layout) return;
  // It finds out what the display can take, also while it is hidden.
  if (layout == VolumeLayout::Rendered) post(this, [this] { main().prepare(); });
  main().setVisible(layout != VolumeLayout::Rendered);
  for (MovieView* side : {sections_[1], sections_[2]}) side->setVisible(layout == VolumeLayout::All);
  renderedPart_->setVisible(layout != VolumeLayout::Slice);
  for (const auto& [index, gone] : {std::pair(0, VolumeLayout::Rendered), {1, VolumeLayout::Slice}}) {
    grid_->setRowStretch(index, layout == gone ? 0 : 1);
    grid_->setColumnStretch(index, layout == gone ? 0 : 1);
  }
}

}  // namespace cellreel::ui
