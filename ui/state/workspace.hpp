#pragma once

#include "ui/state/cell_teaching.hpp"
#include "ui/state/class_teaching.hpp"
#include "ui/state/follower.hpp"
#include "ui/state/inspector.hpp"
#include "ui/state/player.hpp"
#include "ui/state/results.hpp"
#include "ui/state/shape_selection.hpp"

namespace cellreel::ui {

/// The state behind one window. It must outlive the window's widgets, so it is not a member of the window.
struct Workspace {
  explicit Workspace(Engines& engines)
      : preview(document, engines),
        player(document, preview),
        watcher(document, preview),
        results(document, preview, watcher),
        teaching(document, preview),
        classTeaching(document, preview),
        inspector(document, preview),
        follower(document, preview, results, inspector),
        shapes(document) {}

  Document document;
  LivePreview preview;
  Player player;
  MovieWatcher watcher;
  Results results;
  CellTeaching teaching;
  ClassTeaching classTeaching;
  Inspector inspector;
  Follower follower;
  ShapeSelection shapes;
};

}  // namespace cellreel::ui
