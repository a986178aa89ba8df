#pragma once

#include "core/jobs/session/picture.hpp"
#include "core/results/movie_measures.hpp"
#include "ui/state/colour_maps.hpp"

namespace cellreel::ui {

/// What the results add to the layer of a measured stage.
struct MeasuredLayer {
  std::shared_ptr<const MovieMeasures> measures;
  /// If a measure colours the cells: its title, its value in each row, and their spread over the movie.
  QString title{};
  std::shared_ptr<const std::vector<double>> values{};
  std::shared_ptr<const Distribution> distribution{};
  /// By row; null if none is marked.
  std::shared_ptr<const std::vector<bool>> marked{};
};

struct CellLook {
  QColor colour;
  bool marked = false;
};

/// A colour that differs between neighbours, and changes little when a cell is trimmed.
QColor colourOfPlace(Point anchor);
/// From 0.
QColor classColour(int index);
constexpr QColor maskColour(255, 199, 51);

/// All that turns a picture's values into colours.
struct Looks {
  ViewSettings settings;
  /// By layer name. It holds still while the frames change, or playback would flicker.
  std::map<std::string, Contrast> automatic;
  /// See `usualColourMaps`.
  QStringList channelMaps;
  /// By layer name.
  std::map<std::string, MeasuredLayer> measured;

  LayerStyle styleOf(const std::string& layer) const {
    return settings.layers.contains(layer) ? settings.layers.at(layer) : LayerStyle();
  }
  Contrast contrastOf(const Layer& layer) const;

  /// Those of the composite, or none.
  std::vector<int> compositeChannels() const;
  bool showsChannel(const Picture& picture, int index) const;
  /// The colour map of a channel, or of the grey layer `instead` that is drawn in its place.
  QString colourMapOf(int channel, const std::string& instead = {}) const;

  /// For masks and labels.
  OverlayStyle overlayOf(const Picture& picture, const Layer& layer) const;
  double opacityOf(const Layer& layer) const { return styleOf(layer.name).opacity.value_or(settings.opacity); }
  /// Null unless a measure colours the layer.
  const MeasuredLayer* colouringOf(const Layer& layer) const;
  bool showsClasses(const Layer& layer) const { return !layer.classNames.empty() && overlayMapOf(layer).isEmpty(); }
  /// Empty where each cell has a colour of its own.
  QString overlayMapOf(const Layer& layer) const;
  /// One for each of the layer's cells.
  std::vector<CellLook> cellLooks(const Layer& layer, int frame) const;
};

/// The grey layer that takes the place of `picture.raw[index]` on the result's side of the view.
const Layer& greyLayerAt(const Picture& picture, int index);

}  // namespace cellreel::ui
