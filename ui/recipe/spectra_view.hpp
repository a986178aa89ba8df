#pragma once

#include "ui/common/widgets.hpp"
#include "ui/state/live_preview.hpp"

class QCustomPlot;

namespace cellreel::ui {

/// The spectra of a stage that unmixes, and the button that takes them from the user's regions.
class SpectraView : public QWidget {
 public:
  SpectraView(Document& document, LivePreview& preview);

  /// `bound` is null until the stage has run.
  void refresh(const std::shared_ptr<const BoundStage>& bound);

 private:
  void takeFromRegions();

  Document& document_;
  LivePreview& preview_;
  QCustomPlot* plot_;
  QLabel* residual_ = named(wrappedLabel({}, Tone::Quiet), tr("Residual"));
  QLabel* complaint_ = named(wrappedLabel({}, Tone::Error), tr("Problem with the regions"));
  Key plotted_;
  Task task_;
};

}  // namespace cellreel::ui
