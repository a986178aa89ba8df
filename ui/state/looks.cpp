#include "ui/state/looks.hpp"

#include <QColor>

#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

const std::vector<std::pair<QString, std::vector<QRgb>>>& colourMaps() {
  static const std::vector<std::pair<QString, std::vector<QRgb>>> maps{
      {"grey", {0, 0xFFFFFF}},
      {"inverted", {0xFFFFFF, 0}},
      {"fire", {0x000004, 0x57106E, 0xBC3754, 0xF98E09, 0xFCFFA4}},
      {"viridis", {0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725}},
      {"green", {0, 0x00FF00}},
      {"magenta", {0, 0xFF00FF}},
      {"cyan", {0, 0x00FFFF}},
      {"yellow", {0, 0xFFFF00}},
      {"red", {0, 0xFF0000}},
      {"blue", {0, 0x0000FF}}};
  return maps;
}

}  // namespace

QStringList colourMapNames() {
  QStringList names;
  for (const auto& [name, colours] : colourMaps()) names << name;
  return names;
}

std::array<QVector3D, 5> colourStops(const QString& colourMap) {
  const auto& colours = colourMaps().at(greater<qsizetype>(0, colourMapNames().indexOf(colourMap))).second;
  const auto vectorOf = [](QColor colour) { return QVector3D(colour.redF(), colour.greenF(), colour.blueF()); };
  std::array<QVector3D, 5> stops;
  for (std::size_t stop = 0; stop < stops.size(); ++stop) {
    const float share = static_cast<float>(stop) / 4;
    stops.at(stop) = colours.size() == stops.size()
                         ? vectorOf(colours[stop])
                         : vectorOf(colours.front()) * (1 - share) + vectorOf(colours.back()) * share;
  }
  return stops;
}

Contrast Looks::contrastOf(const Layer& layer) const {
  if (const auto chosen = styleOf(layer.name).contrast) return *chosen;
  if (automatic.contains(layer.name)) return automatic.at(layer.name);
  return layer.distribution ? layer.distribution->automatic : Contrast();
}

QString Looks::colourMapOf(const Picture& picture, int index, const Layer& layer) const {
  for (const Layer* styled : {&layer, &picture.raw[index]})
    if (const std::string chosen = styleOf(styled->name).colourMap; !chosen.empty()) return qt(chosen);
  if (picture.raw.size() == 1) return "grey";
  const QStringList usual = picture.colour ? QStringList{"red", "green", "blue", "grey"}
                                           : QStringList{"green", "magenta", "cyan", "yellow", "red", "blue"};
  return usual[index % usual.size()];
}

const Layer& greyLayerAt(const Picture& picture, int index) {
  return index == picture.ownChannel && picture.result && picture.result->frame.kind() == Kind::Grey
             ? *picture.result
             : picture.raw[index];
}

}  // namespace cellreel::ui
