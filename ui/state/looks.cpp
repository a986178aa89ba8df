#include "ui/state/looks.hpp"

#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

/// Finds the rows of a frame's cells. The measures may be those of an earlier recipe, which numbered them otherwise.
class RowFinder {
 public:
  RowFinder(const MovieMeasures& measures, int frame) : measures_(measures), frame_(frame) {}

  std::optional<std::size_t> rowOf(const CellMark& cell) {
    // A spot's row has its peak, and not the middle of its disk.
    constexpr double tolerance = 1.5;
    const auto row = measures_.rowOf(frame_, cell.label);
    if (row && (measures_.centreIn(*row) - cell.centre).length() <= tolerance * measures_.framing.step) return row;
    if (byCentre_.empty() && frame_ + 1 < std::ssize(measures_.firstRows))
      for (std::size_t each = measures_.firstRows[frame_]; each < measures_.firstRows[frame_ + 1]; ++each)
        byCentre_[{measures_.centreIn(each).x, measures_.centreIn(each).y}] = each;
    const auto same = byCentre_.find({cell.centre.x, cell.centre.y});
    return same == byCentre_.end() ? std::nullopt : std::optional(same->second);
  }

 private:
  const MovieMeasures& measures_;
  int frame_;
  std::map<std::pair<double, double>, std::size_t> byCentre_;
};

}  // namespace

QColor colourOfPlace(Point anchor) {
  const auto cycle = [&](Point perPixel) {
    return static_cast<float>(anchor.dot(perPixel) - std::floor(anchor.dot(perPixel)));
  };
  const float paleness = std::abs(2 * cycle({-1 / 67.0, 1 / 41.0}) - 1);
  return QColor::fromHsvF(cycle({1 / 37.0, 1 / 59.0}), 0.85F - 0.3F * paleness, 1);
}

QColor classColour(int index) {
  // Okabe and Ito's, which colour-blind readers can tell apart.
  constexpr std::array<QRgb, 8> colours{0xE69F00, 0x56B4E9, 0x009E73, 0xCC79A7, 0xF0E442, 0xD55E00, 0x0072B2, 0xFFFFFF};
  return {colours.at(index)};
}

Contrast Looks::contrastOf(const Layer& layer) const {
  if (const auto chosen = styleOf(layer.name).contrast) return *chosen;
  if (const MeasuredLayer* colouring = colouringOf(layer)) return colouring->distribution->automatic;
  if (automatic.contains(layer.name)) return automatic.at(layer.name);
  return layer.distribution ? layer.distribution->automatic : Contrast();
}

std::vector<int> Looks::compositeChannels() const {
  // Many more would only add up to white, so later ones wait until they are switched on.
  constexpr int shownAtFirst = 8;
  std::vector<int> channels;
  for (int channel = 0; settings.composite && channel < channelMaps.size(); ++channel) {
    const auto style = settings.layers.find(channelLayerName(channel));
    if (style == settings.layers.end() ? channel < shownAtFirst : style->second.visible) channels.push_back(channel);
  }
  return channels;
}

bool Looks::showsChannel(const Picture& picture, int index) const {
  const Layer& layer = picture.raw[index];
  if (layer.missing) return false;
  if (!settings.composite) return index == picture.ownChannel;
  // The luminance is in the colours already.
  return (layer.channel >= 0 || &greyLayerAt(picture, index) != &layer) && styleOf(layer.name).visible;
}

QString Looks::colourMapOf(int channel, const std::string& instead) const {
  for (const std::string& styled : {instead, channelLayerName(channel)})
    if (const std::string chosen = styleOf(styled).colourMap; !chosen.empty()) return qt(chosen);
  return settings.composite && channelMaps.size() > 1 ? channelMaps.value(channel, "grey") : "grey";
}

OverlayStyle Looks::overlayOf(const Picture& picture, const Layer& layer) const {
  const LayerStyle style = styleOf(layer.name);
  if (!style.visible || settings.overlay == OverlayStyle::Hidden) return OverlayStyle::Hidden;
  return style.overlay.value_or(picture.result && &layer == &*picture.result ? settings.overlay
                                                                             : OverlayStyle::Outline);
}

const MeasuredLayer* Looks::colouringOf(const Layer& layer) const {
  const auto found = measured.find(layer.name);
  return layer.cells && found != measured.end() && found->second.values ? &found->second : nullptr;
}

QString Looks::overlayMapOf(const Layer& layer) const {
  const LayerStyle style = styleOf(layer.name);
  return style.colourMap.empty() && !style.colourBy.empty() ? "rainbow" : qt(style.colourMap);
}

std::vector<CellLook> Looks::cellLooks(const Layer& layer, int frame) const {
  if (!layer.cells) return {};
  const QString map = overlayMapOf(layer);
  const auto stops = colourStops(map);
  std::vector<CellLook> looks;
  for (const CellMark& cell : *layer.cells) {
    const QColor own = cell.ofClass ? classColour(*cell.ofClass) : colourOfPlace(cell.anchor);
    looks.push_back({map.isEmpty() ? own : colourIn(stops, 1)});
  }
  if (!styleOf(layer.name).colourBy.empty()) std::ranges::fill(looks, CellLook{Qt::gray});
  const auto found = measured.find(layer.name);
  if (found == measured.end()) return looks;

  const MeasuredLayer& known = found->second;
  const auto [low, high] = contrastOf(layer);
  RowFinder finder(*known.measures, frame);
  for (std::size_t index = 0; index < looks.size(); ++index) {
    const auto row = finder.rowOf(layer.cells->at(index));
    if (!row) continue;
    looks[index].marked = known.marked && known.marked->at(*row);
    if (known.values && std::isfinite(known.values->at(*row)))
      looks[index].colour = colourIn(stops, (known.values->at(*row) - low) / (high - low));
  }
  return looks;
}

const Layer& greyLayerAt(const Picture& picture, int index) {
  return index == picture.ownChannel && picture.result && picture.result->frame.kind() == Kind::Grey
             ? *picture.result
             : picture.raw[index];
}

}  // namespace cellreel::ui
