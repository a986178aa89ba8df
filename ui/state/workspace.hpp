#pragma once

#include "ui/state/class_tutor.hpp"
#include "ui/state/follower.hpp"
#include "ui/state/inspector.hpp"
#include "ui/state/player.hpp"
#include "ui/state/results.hpp"
#include "ui/state/shape_selection.hpp"
#include "ui/state/tutor.hpp"

namespace cellreel::ui {

/// The state behind one window. It must outlive the window's widgets, so it is not a member of the window.
struct Workspace {
  explicit Workspace(Engines& engines)
      : preview(document, engines),
        player(document, preview),
        results(document, preview),
        tutor(document, preview),
        classTutor(document, preview),
        inspector(document, preview),
        follower(document, preview, results, inspector),
        shapes(document) {}

  Document document;
  LivePreview preview;
  Player player;
  Results results;
  Tutor tutor;
  ClassTutor classTutor;
  Inspector inspector;
  Follower follower;
  ShapeSelection shapes;
};

}  // namespace cellreel::ui
