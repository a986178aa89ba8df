#pragma once

#include "ui/state/workspace.hpp"

namespace cellreel::ui {

/// Gives the channel that is measured.
using ChannelChoice = std::function<int()>;

/// The shapes by name, to be selected, renamed, deleted and exchanged with ImageJ.
QWidget* makeShapeList(Workspace& workspace);
/// Each shape's intensity over time.
QWidget* makeTraceView(Workspace& workspace, const ChannelChoice& channel);
/// The selected line's profile in the frame on view, and its kymograph.
QWidget* makeLineView(Workspace& workspace, const ChannelChoice& channel);

/// Stands for shapes and their names.
inline Key keyOfShapes(std::span<const Shape> shapes) {
  Markup markup;
  markup.shapes.assign(shapes.begin(), shapes.end());
  return keyOf(jsonText(toJson(markup), -1));
}

}  // namespace cellreel::ui
