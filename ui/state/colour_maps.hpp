#pragma once

#include <QColor>
#include <QStringList>
#include <QVector3D>

#include "core/formats/movie.hpp"

namespace cellreel::ui {

QStringList colourMapNames();
/// Five colours, evenly spaced from black level to white level.
std::array<QVector3D, 5> colourStops(const QString& colourMap);
/// `share` runs from 0 at the black level to 1 at the white one.
QColor colourIn(const std::array<QVector3D, 5>& stops, double share);
/// The colour map of each channel of a composite: by its dye where the name tells it, and otherwise one that is free.
QStringList usualColourMaps(const MovieInfo& movie);

}  // namespace cellreel::ui
