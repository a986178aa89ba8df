#include <QFormLayout>
#include <QSlider>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/layers/layer_list.hpp"
#include "ui/layers/layers_panel.hpp"
#include "ui/layers/levels_editor.hpp"
#include "ui/results/column_choice.hpp"

namespace cellreel::ui {
namespace {

/// Its stage's, unless the user has named that.
QString titleOf(const Layer& layer, const Recipe& recipe) {
  const QString id = qt(layer.name).section(' ', 1);
  const auto index = recipe.indexOf(id.toStdString());
  return index && recipe.stages[*index].id == recipe.stages[*index].type->name ? qt(recipe.stages[*index].type->title)
                                                                               : id;
}

QList<QColor> swatchColours(const Looks& looks, const Layer& layer) {
  const QString map = looks.overlayMapOf(layer);
  if (map.isEmpty()) return layer.cells ? QList<QColor>{0xFF6060, 0xFFE050, 0x50E0FF, 0xE070FF} : QList{maskColour};
  const auto stops = colourStops(map);
  if (looks.styleOf(layer.name).colourBy.empty()) return {colourIn(stops, 1)};
  return {colourIn(stops, 0), colourIn(stops, 0.5), colourIn(stops, 1)};
}

class CellLayers : public QWidget {
 public:
  CellLayers(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
    style_->addItems({tr("outline"), tr("fill")});
    named(opacity_, tr("Overlay opacity"))->setRange(0, 100);
    opacity_->setToolTip(tr("Opacity"));
    tails_->setToolTip(tr("How far back the tracks are drawn."));
    colour_->setToolTip(tr("One colour for all, or the cells and their tracks coloured by a measure."));
    scale_->addItems({"rainbow", "viridis", "fire"});
    form_->setContentsMargins({});
    form_->setVerticalSpacing(3);
    form_->addRow(plainLabel(tr("Cells"), Tone::Quiet));
    form_->addRow(list_);
    form_->addRow(row({{style_, 1}, {opacity_, 1}}));
    form_->addRow(tr("Colour"), colour_);
    form_->addRow(tr("Scale"), scale_);
    form_->addRow(levels_);
    form_->addRow(tr("Tails"), tails_);
    hide();
    followTheControls();
    connect(&document, &Document::viewChanged, this, &CellLayers::refresh);
    connect(&preview, &LivePreview::ticked, this, &CellLayers::refresh);
  }

 private:
  void changeStyle(const std::function<void(LayerStyle&)>& change) {
    document_.changeView([&](ViewSettings& view) { change(view.layers[layer_]); });
  }

  void followTheControls() {
    connect(list_, &LayerList::rowChosen, this, [this](int index) {
      layer_ = names_.at(index);
      refresh();
    });
    connect(list_, &LayerList::eyeClicked, this, [this](int index, bool visible) {
      document_.changeView([&](ViewSettings& view) {
        view.layers[names_.at(index)].visible = visible;
        if (view.overlay == OverlayStyle::Hidden) view.overlay = OverlayStyle::Outline;
      });
    });
    connect(style_, &QComboBox::activated, this, [this](int index) {
      changeStyle([=](LayerStyle& style) { style.overlay = static_cast<OverlayStyle>(index); });
    });
    connect(opacity_, &QSlider::valueChanged, this,
            [this](int percent) { changeStyle([=](LayerStyle& style) { style.opacity = percent / 100.0; }); });
    connect(tails_, &QSpinBox::valueChanged, this,
            [this](int frames) { document_.changeView([=](ViewSettings& view) { view.tailFrames = frames; }); });
    connect(scale_, &QComboBox::textActivated, this, [this](const QString& map) {
      changeStyle([&](LayerStyle& style) { style.colourMap = map.toStdString(); });
    });
    connect(colour_, &QComboBox::activated, this, [this] {
      changeStyle([this](LayerStyle& style) {
        // A colour for all is no scale for a measure, nor the other way round.
        const QString plain = colour_->currentText();
        if (style.colourBy.empty() || chosenColumn(*colour_).empty())
          style.colourMap = colourMapNames().contains(plain) ? plain.toStdString() : "";
        style.colourBy = chosenColumn(*colour_);
        style.contrast.reset();
      });
    });
  }

  /// Nothing unless the whole recipe measures the layer's stage.
  std::vector<Column> columnsOf(const Layer& layer) const {
    for (const int stage : measuredStages(document_.recipe()))
      if (const std::string id = idOf(document_.recipe(), stage); layer.cells && stageLayerName(id) == layer.name)
        return preview_.notes().columnsOf(id);
    return {};
  }

  void showColours(const Layer& layer, const LayerStyle& style) {
    const QStringList plain{layer.cells ? tr("each cell its own") : tr("amber"),
                            "yellow",
                            "cyan",
                            "magenta",
                            "green",
                            "red",
                            "azure",
                            "grey"};
    std::vector<Column> columns = columnsOf(layer);
    if (!style.colourBy.empty() && findColumn(columns, style.colourBy) == nullptr) columns.emplace_back(style.colourBy);
    QStringList wanted = plain;
    for (const Column& column : columns) wanted << qt(column.name + column.title) + document_.clock().unit();
    if (std::exchange(offered_, wanted) != wanted) {
      colour_->clear();
      colour_->addItems(plain);
      if (!columns.empty()) addColumns(*colour_, columns, document_.clock(), tr("by "));
    }
    const auto chosen =
        style.colourBy.empty() ? plain.indexOf(qt(style.colourMap)) : colour_->findData(qt(style.colourBy));
    colour_->setCurrentIndex(greater(0, static_cast<int>(chosen)));
    scale_->setCurrentIndex(greater(0, scale_->findText(qt(style.colourMap))));
    form_->setRowVisible(scale_, !style.colourBy.empty());
  }

  void refresh() {
    const Picture* picture = preview_.picture();
    if (picture == nullptr) hide();
    if (picture == nullptr || !picture->complete || picture->bad) return;
    std::vector<const Layer*> layers = picture->overlays();
    setVisible(!layers.empty());
    if (layers.empty()) return;
    const std::vector<std::string>& measured = document_.recipe().measure;
    std::ranges::stable_sort(
        layers, {}, [&](const Layer* layer) { return std::ranges::find(measured, layer->name, stageLayerName); });

    const Looks looks = preview_.looks();
    std::vector<LayerList::Row> rows;
    names_.clear();
    for (const Layer* layer : layers) {
      rows.push_back({titleOf(*layer, document_.recipe()), looks.overlayOf(*picture, *layer) != OverlayStyle::Hidden,
                      swatchColours(looks, *layer)});
      names_.push_back(layer->name);
    }
    const auto chosen = static_cast<int>((std::ranges::find(names_, layer_) - names_.begin()) % std::ssize(names_));
    layer_ = names_[chosen];
    list_->setRows(rows, chosen);
    showControls(*picture, looks, *layers[chosen]);
  }

  void showControls(const Picture& picture, const Looks& looks, const Layer& layer) {
    const std::array quiet{QSignalBlocker(opacity_), QSignalBlocker(tails_)};
    const LayerStyle style = looks.styleOf(layer.name);
    style_->setCurrentIndex(looks.overlayOf(picture, layer) == OverlayStyle::Fill ? 1 : 0);
    opacity_->setValue(qRound(100 * looks.opacityOf(layer)));
    if (tails_->value() != looks.settings.tailFrames) tails_->setValue(looks.settings.tailFrames);
    form_->setRowVisible(tails_, lastTracker(document_.recipe()) >= 0);

    showColours(layer, style);
    const MeasuredLayer* colouring = looks.colouringOf(layer);
    form_->setRowVisible(levels_, colouring != nullptr);
    if (colouring != nullptr) levels_->showLayer(layer.name, colouring->distribution, looks.contrastOf(layer));
  }

  Document& document_;
  LivePreview& preview_;
  std::vector<std::string> names_;
  /// The one that is being adjusted.
  std::string layer_;
  QFormLayout* form_ = new QFormLayout(this);
  LayerList* list_ = new LayerList;
  QComboBox* style_ = narrowChoice(tr("Overlay style"));
  QSlider* opacity_ = new QSlider(Qt::Horizontal);
  QComboBox* colour_ = narrowChoice(tr("Overlay colour"));
  /// Stands for its entries, which are rebuilt only when they differ.
  QStringList offered_;
  QComboBox* scale_ = narrowChoice(tr("Colour scale"));
  LevelsEditor* levels_ = new LevelsEditor(
      document_, preview_, {tr("Colour bar histogram"), tr("Lowest value"), tr("Highest value"), tr("Auto range")});
  QSpinBox* tails_ = numberBox(tr("Tail length"), 0, 0, 999, tr(" frames"));
};

}  // namespace

QWidget* makeCellLayers(Document& document, LivePreview& preview) {
  return new CellLayers(document, preview);
}

}  // namespace cellreel::ui
