#include <QSlider>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/layers/layer_list.hpp"
#include "ui/layers/layers_panel.hpp"
#include "ui/layers/levels_editor.hpp"

namespace cellreel::ui {
namespace {

constexpr double gammaStepsPerDoubling = 20;

class ChannelLayers : public QWidget {
 public:
  ChannelLayers(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
    composite_->setToolTip(tr("Show the channels together in colour, or only the recipe's own."));
    addAction(tr("&Auto Contrast"), Qt::Key_C, levels_, &LevelsEditor::fit);
    colourMap_->addItems(colourMapNames());
    connect(colourMap_, &QComboBox::textActivated, this, [this](const QString& name) {
      document_.changeView([&](ViewSettings& view) { view.layers[layer_].colourMap = name.toStdString(); });
    });
    named(gamma_, tr("Gamma"))->setRange(-40, 40);
    connect(gamma_, &QSlider::valueChanged, this, [this](int position) {
      document_.changeView(
          [&](ViewSettings& view) { view.layers[layer_].gamma = std::exp2(position / gammaStepsPerDoubling); });
    });
    gammaText_->setMinimumWidth(fontMetrics().horizontalAdvance(tr("γ 0.88")));
    gammaText_->setToolTip(tr("Gamma"));
    connect(list_, &LayerList::eyeClicked, this, &ChannelLayers::setVisibleChannel);
    connect(list_, &LayerList::rowChosen, this, [this](int channel) { setVisibleChannel(channel, true); });

    QLayout* heading = row({plainLabel(tr("Channels"), Tone::Quiet), nullptr, composite_});
    setLayout(column({heading, list_, levels_, row({{colourMap_, 1}, gammaText_, {gamma_, 1}})}, {.spacing = 3}));
    connect(&document, &Document::viewChanged, this, &ChannelLayers::refresh);
    connect(&preview, &LivePreview::ticked, this, &ChannelLayers::refresh);
  }

 private:
  int ownChannel() const {
    const Picture* picture = preview_.picture();
    return picture != nullptr ? picture->raw[picture->ownChannel].channel : 0;
  }

  void setVisibleChannel(int channel, bool visible) {
    if (visible) chosen_ = channel;
    document_.changeView([&](ViewSettings& view) {
      if (!view.composite && visible && channel == ownChannel()) return;
      for (int other = 0; !view.composite && other < document_.source().info().channels; ++other)
        view.layers[channelLayerName(other)].visible = other == ownChannel();
      view.composite = true;
      view.layers[channelLayerName(channel)].visible = visible;
    });
    refresh();
  }

  void refresh() {
    const Picture* picture = preview_.picture();
    if (picture == nullptr) return;
    const Looks looks = preview_.looks();
    const Source source = document_.source();
    const std::vector<int> shown = looks.settings.composite ? looks.compositeChannels() : std::vector{ownChannel()};
    std::vector<LayerList::Row> rows;
    rows.reserve(source.info().channels);
    for (int channel = 0; channel < source.info().channels; ++channel) {
      const auto stops = colourStops(looks.colourMapOf(channel));
      rows.push_back({channelTitle(source.info(), channel),
                      std::ranges::count(shown, channel) > 0,
                      {colourIn(stops, 0.35), colourIn(stops, 0.7), colourIn(stops, 1)}});
    }
    const auto found = std::ranges::find(
        picture->raw, looks.settings.composite ? chosen_.value_or(ownChannel()) : ownChannel(), &Layer::channel);
    const int index =
        found == picture->raw.end() ? picture->ownChannel : static_cast<int>(found - picture->raw.begin());
    list_->setRows(rows, picture->raw[index].channel);
    composite_->setVisible(rows.size() > 1);
    composite_->setChecked(looks.settings.composite);

    const Layer& layer = greyLayerAt(*picture, index);
    layer_ = layer.name;
    levels_->showLayer(layer_, preview_.distributionOf(layer_), looks.contrastOf(layer));
    colourMap_->setCurrentText(looks.colourMapOf(picture->raw[index].channel, layer_));
    const double gamma = looks.styleOf(layer_).gamma;
    const QSignalBlocker quiet(gamma_);
    gamma_->setValue(qRound(gammaStepsPerDoubling * std::log2(gamma)));
    gammaText_->setText(tr("γ %1").arg(shortNumber(gamma, 2)));
  }

  Document& document_;
  LivePreview& preview_;
  /// The channel that the user chose, and the layer that is being adjusted.
  std::optional<int> chosen_;
  std::string layer_;
  LayerList* list_ = new LayerList;
  LevelsEditor* levels_ = new LevelsEditor(
      document_, preview_, {tr("Contrast histogram"), tr("Black level"), tr("White level"), tr("Auto contrast")});
  QAbstractButton* composite_ = checkBox(
      tr("Composite"), [this](bool on) { document_.changeView([on](ViewSettings& view) { view.composite = on; }); });
  QComboBox* colourMap_ = narrowChoice(tr("Colour map"));
  QSlider* gamma_ = new QSlider(Qt::Horizontal);
  QLabel* gammaText_ = plainLabel();
};

}  // namespace

QWidget* makeChannelLayers(Document& document, LivePreview& preview) {
  return new ChannelLayers(document, preview);
}

}  // namespace cellreel::ui
