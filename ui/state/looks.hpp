#pragma once

#include <QStringList>
#include <QVector3D>

#include "core/jobs/session/picture.hpp"

namespace cellreel::ui {

QStringList colourMapNames();

/// All that turns a picture's values into colours.
struct Looks {
  ViewSettings settings;
  /// By layer name. It holds still while the frames change, or playback would flicker.
  std::map<std::string, Contrast> automatic;

  LayerStyle styleOf(const std::string& layer) const {
    return settings.layers.contains(layer) ? settings.layers.at(layer) : LayerStyle();
  }
  Contrast contrastOf(const Layer& layer) const;
  /// The colour map of a layer drawn in the place of `picture.raw[index]`.
  QString colourMapOf(const Picture& picture, int index, const Layer& layer) const;
};

/// Five colours, evenly spaced from black level to white level.
std::array<QVector3D, 5> colourStops(const QString& colourMap);

/// The grey layer that takes the place of `picture.raw[index]` on the result's side of the view.
const Layer& greyLayerAt(const Picture& picture, int index);

}  // namespace cellreel::ui
