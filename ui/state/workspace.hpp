#pragma once

#include "ui/state/player.hpp"

namespace cellreel::ui {

/// The state behind one window. It must outlive the window's widgets, so it is not a member of the window.
struct Workspace {
  explicit Workspace(Engines& engines) : preview(document, engines), player(document, preview) {}

  Document document;
  LivePreview preview;
  Player player;
};

}  // namespace cellreel::ui
