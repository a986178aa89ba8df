#include "ui/panels/display_panel.hpp"

#include <QAction>
#include <QGridLayout>
#include <QToolTip>

#include "core/base/text.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr double gammaStepsPerDoubling = 20;

}  // namespace

DisplayPanel::DisplayPanel(Document& document, LivePreview& preview)
    : document_(document),
      preview_(preview),
      histogram_(named(new HistogramView(theme::accent), tr("Contrast histogram"))) {
  histogram_->setToolTip(tr("Drag the lines to set the black and white levels. They change the display only."));
  connect(histogram_, &HistogramView::dragged, this, &DisplayPanel::setLevel);
  channelRow_->setLayout(makeChannelRow());
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(4, 6, 6, 4);
  layout->addWidget(channelRow_);
  layout->addWidget(histogram_);
  layout->addLayout(makeLevelRow());
  layout->addLayout(makeStyleRows());

  addToggle(
      tr("&Overlay"), Qt::Key_M, [](const ViewSettings& view) { return view.overlay != OverlayStyle::Hidden; },
      [](ViewSettings& view, bool on) { view.overlay = on ? OverlayStyle::Outline : OverlayStyle::Hidden; });
  QAction* split = addToggle(
      tr("&Before/After"), Qt::Key_B, [](const ViewSettings& view) { return view.split.has_value(); },
      [](ViewSettings& view, bool on) { view.split = on ? std::optional(0.5) : std::nullopt; });
  QAction* scale =
      addToggle(tr("&Scale Bar"), {}, &ViewSettings::scaleBar, [](ViewSettings& view, bool on) { view.scaleBar = on; });
  QAction* time = addToggle(tr("&Time Stamp"), {}, &ViewSettings::timeStamp,
                            [](ViewSettings& view, bool on) { view.timeStamp = on; });
  layout->addLayout(row({actionButton(split), actionButton(scale), actionButton(time), nullptr}));
  layout->addStretch();

  connect(&document, &Document::viewChanged, this, &DisplayPanel::refresh);
  connect(&preview, &LivePreview::ticked, this, &DisplayPanel::refresh);
  connect(&document, &Document::movieChanged, this, [this] {
    channel_->clear();
    const MovieInfo info = document_.source().info();
    for (int channel = 0; channel < lesser(info.channels, maxCompositeChannels); ++channel)
      channel_->addItem(channelTitle(info, channel));
    channelRow_->setVisible(info.channels > 1);
  });
  channelRow_->hide();
  refresh();
}

QLayout* DisplayPanel::makeChannelRow() {
  composite_ = checkBox(tr("Composite"),
                        [this](bool on) { document_.changeView([on](ViewSettings& view) { view.composite = on; }); });
  visible_ = checkBox(tr("Show"), [this](bool on) { changeStyle([on](LayerStyle& style) { style.visible = on; }); });
  channel_->setAccessibleName(tr("Channel to adjust"));
  channel_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(channel_, &QComboBox::activated, this, &DisplayPanel::refresh);
  QHBoxLayout* layout = row({composite_, channel_, visible_});
  layout->setStretch(1, 1);
  return layout;
}

QLayout* DisplayPanel::makeLevelRow() {
  for (const int handle : {0, 1}) {
    QLineEdit* level = named(levels_.at(handle), handle == 0 ? tr("Black level") : tr("White level"));
    level->setToolTip(level->accessibleName());
    connect(level, &QLineEdit::editingFinished, this, [this, level, handle] {
      if (!level->isModified()) return;
      level->setModified(false);
      if (const auto value = parseNumber(level->text().toStdString()))
        setLevel(handle, *value);
      else
        QToolTip::showText(level->mapToGlobal(level->rect().bottomLeft()),
                           tr("Enter a number, with a point for decimals."), level);
    });
  }
  QAction* automatic = addAction(tr("&Auto Contrast"), Qt::Key_C, this, [this] { preview_.autoContrast(layer_); });
  return row({levels_[0], textButton(tr("Auto contrast"), [automatic] { automatic->trigger(); }), levels_[1]});
}

QLayout* DisplayPanel::makeStyleRows() {
  named(colourMap_, tr("Colour map"))->addItems(colourMapNames());
  connect(colourMap_, &QComboBox::textActivated, this, [this](const QString& name) {
    changeStyle([&](LayerStyle& style) { style.colourMap = name.toStdString(); });
  });
  named(gamma_, tr("Gamma"))->setRange(-40, 40);
  connect(gamma_, &QSlider::valueChanged, this, [this](int position) {
    changeStyle([=](LayerStyle& style) { style.gamma = std::exp2(position / gammaStepsPerDoubling); });
  });
  named(overlay_, tr("Overlay style"))->addItems({tr("outline"), tr("fill"), tr("no overlay")});
  connect(overlay_, &QComboBox::activated, this, [this](int index) {
    document_.changeView([=](ViewSettings& view) { view.overlay = static_cast<OverlayStyle>(index); });
  });
  named(opacity_, tr("Overlay opacity"))->setRange(0, 100);
  connect(opacity_, &QSlider::valueChanged, this,
          [this](int percent) { document_.changeView([=](ViewSettings& view) { view.opacity = percent / 100.0; }); });
  gammaText_->setMinimumWidth(fontMetrics().horizontalAdvance(tr("gamma 0.88")));
  auto* grid = new QGridLayout;
  grid->addWidget(colourMap_, 0, 0);
  grid->addWidget(gammaText_, 0, 1);
  grid->addWidget(gamma_, 0, 2);
  grid->addWidget(overlay_, 1, 0);
  grid->addWidget(plainLabel(tr("opacity")), 1, 1);
  grid->addWidget(opacity_, 1, 2);
  return grid;
}

QAction* DisplayPanel::addToggle(const QString& text, const QKeySequence& key,
                                 const std::function<bool(const ViewSettings&)>& isOn,
                                 const std::function<void(ViewSettings&, bool)>& set) {
  QAction* action = addAction(
      text, key, this, [this, set](bool on) { document_.changeView([&](ViewSettings& view) { set(view, on); }); });
  action->setCheckable(true);
  const auto follow = [this, action, isOn] { action->setChecked(isOn(document_.view())); };
  for (const auto change : {&Document::movieChanged, &Document::viewChanged}) connect(&document_, change, this, follow);
  follow();
  return action;
}

int DisplayPanel::adjustedChannel(const Picture& picture) const {
  return clamped(channel_->currentIndex(), 0, static_cast<int>(picture.raw.size()) - 1);
}

void DisplayPanel::changeStyle(const std::function<void(LayerStyle&)>& change) {
  document_.changeView([&](ViewSettings& view) { change(view.layers[layer_]); });
}

void DisplayPanel::setLevel(int handle, double value) {
  // The levels may not meet, so one pushes the other along.
  const double gap = greater(std::abs(value) * 1e-5, (contrast_.high - contrast_.low) / 100);
  const Contrast moved = handle == 0 ? Contrast{value, greater(contrast_.high, value + gap)}
                                     : Contrast{lesser(contrast_.low, value - gap), value};
  changeStyle([&](LayerStyle& style) { style.contrast = moved; });
}

void DisplayPanel::refresh() {
  const ViewSettings& view = document_.view();
  const QSignalBlocker quietGamma(gamma_);
  const QSignalBlocker quietOpacity(opacity_);
  composite_->setChecked(view.composite);
  channel_->setEnabled(view.composite);
  visible_->setEnabled(view.composite);
  overlay_->setCurrentIndex(static_cast<int>(view.overlay));
  opacity_->setValue(qRound(100 * view.opacity));
  setEnabled(document_.hasMovie());
  const Picture* picture = preview_.picture();
  const Looks looks = preview_.looks();
  if (picture != nullptr) {
    for (int channel = 0; !view.composite && channel < channel_->count(); ++channel)
      if (picture->raw[picture->ownChannel].name == channelLayerName(channel)) channel_->setCurrentIndex(channel);
    const Layer& layer = greyLayerAt(*picture, adjustedChannel(*picture));
    layer_ = layer.name;
    contrast_ = looks.contrastOf(layer);
    colourMap_->setCurrentText(looks.colourMapOf(*picture, adjustedChannel(*picture), layer));
    histogram_->setContent(preview_.distributionOf(layer_), {contrast_.low, contrast_.high});
    for (const auto& [level, value] : {std::pair{levels_[0], contrast_.low}, {levels_[1], contrast_.high}})
      if (const QString text = shortNumber(value, 4); !level->isModified() && level->text() != text)
        level->setText(text);
  }
  const LayerStyle style = looks.styleOf(layer_);
  visible_->setChecked(style.visible);
  gamma_->setValue(qRound(gammaStepsPerDoubling * std::log2(style.gamma)));
  gammaText_->setText(tr("gamma %1").arg(shortNumber(style.gamma, 2)));
}

}  // namespace cellreel::ui
