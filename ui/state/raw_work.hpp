#pragma once

#include "core/engine/recipe/recipe_file.hpp"
#include "core/jobs/probe/raw_frames.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Work on the open movie's raw, registered frames, or on the slice under the crosshair. It returns what the interface
/// thread is then to do.
inline Task::Work onRawFrames(const LivePreview& preview,
                              const std::function<std::function<void()>(RawFrames&)>& work) {
  return Task::onLane(preview.snapshot(), [work, slice = qRound(preview.spec().cursor.z)](
                                              const Task::Run& run, Lane& lane, const Snapshot& now) {
    RawFrames frames(lane, now.source, now.recipe, run.progress, slice);
    run.deliver(work(frames));
  });
}

/// Stands for the frames that such work would now get.
inline Key keyOfRawFrames(const Document& document) {
  Recipe moves = upToTheLastMove(document.usableRecipe());
  moves.markup.edits.clear();
  return keyOf(document.source().identity(), document.cursor().z, jsonText(toJson(moves), -1));
}

}  // namespace cellreel::ui
