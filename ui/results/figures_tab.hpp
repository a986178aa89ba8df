#pragma once

#include "ui/figures/figures_page.hpp"
#include "ui/state/workspace.hpp"

namespace cellreel::ui {

/// The figures of the open movie, or of its experiment, which follow every change.
class FiguresTab : public FiguresPage {
 public:
  explicit FiguresTab(Workspace& workspace);

 private:
  void followTheMovie();
  void startExperimentIfDue();
  /// The project without what no result depends on.
  Project wantedExperiment() const;
  void showCell(const Project& project, u32 label);

  Workspace& workspace_;
  /// The measures that the figures were asked for, and the frames of their fit.
  std::pair<std::shared_ptr<const MovieMeasures>, std::optional<FrameRange>> shown_;
  std::optional<Project> started_;
  Stopwatch sinceChange_;
  Task experiment_;
};

}  // namespace cellreel::ui
