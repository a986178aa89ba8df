#include "ui/state/colour_maps.hpp"

#include <QRegularExpression>

#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

const std::vector<std::pair<QString, std::vector<QRgb>>>& colourMaps() {
  static const std::vector<std::pair<QString, std::vector<QRgb>>> maps{
      {"grey", {0, 0xFFFFFF}},
      {"inverted", {0xFFFFFF, 0}},
      {"fire", {0x000004, 0x57106E, 0xBC3754, 0xF98E09, 0xFCFFA4}},
      {"viridis", {0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725}},
      {"rainbow", {0x3050FF, 0x00C8E0, 0x30D040, 0xF8D020, 0xFF3020}},
      {"green", {0, 0x00FF00}},
      {"magenta", {0, 0xFF00FF}},
      {"cyan", {0, 0x00FFFF}},
      {"yellow", {0, 0xFFFF00}},
      {"red", {0, 0xFF0000}},
      {"blue", {0, 0x0000FF}},
      {"azure", {0, 0x3C8CFF}}};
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

QColor colourIn(const std::array<QVector3D, 5>& stops, double share) {
  const auto place = static_cast<float>(4 * clamped(share, 0.0, 1.0));
  const int below = lesser(3, static_cast<int>(place));
  const QVector3D mixed =
      stops.at(below) + (stops.at(below + 1) - stops.at(below)) * (place - static_cast<float>(below));
  return {qRound(255 * mixed.x()), qRound(255 * mixed.y()), qRound(255 * mixed.z())};
}

QStringList usualColourMaps(const MovieInfo& movie) {
  QStringList maps(movie.channels);
  const auto give = [&](const QString& map, const char* dyes) {
    const QRegularExpression named(dyes, QRegularExpression::CaseInsensitiveOption);
    for (int channel = 0; channel < movie.channels && !maps.contains(map); ++channel)
      if (maps[channel].isEmpty() && qt(movie.channelNames.at(channel)).contains(named)) maps[channel] = map;
  };
  if (movie.colour)
    for (const char* map : {"red", "green", "blue", "grey"}) give(map, "");
  give("grey", R"(phase|bright.?field|trans|\b(dic|bf|tl)\b|^ph ?\d?$)");
  give("azure", "dapi|hoechst|dna|bfp|405|blue");
  give("green", R"(gfp|fitc|\bfam\b|488|gcamp|green)");
  give("magenta", R"(cherry|rfp|tritc|cy3|fm ?4-64|tomato|561|568|594|\bred\b)");
  const QStringList others{"green", "magenta", "cyan", "yellow", "red", "blue"};
  for (const QString& map : others) give(map, "");
  for (int channel = 0; channel < movie.channels; ++channel)
    if (maps[channel].isEmpty()) maps[channel] = others[channel % others.size()];
  return maps;
}

}  // namespace cellreel::ui
