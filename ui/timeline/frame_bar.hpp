#pragma once

#include <QAbstractSlider>

#include "core/jobs/export/export.hpp"
#include "core/methods/inspection/movie_check.hpp"

namespace cellreel::ui {

/// The timeline's slider. It also shows the range, and which frames are ready or draw a warning.
class FrameBar : public QAbstractSlider {
 public:
  FrameBar();
  void setMarks(FrameRange range, std::vector<int> ready);
  const std::vector<int>& ready() const { return ready_; }

  void setCheck(MovieCheck check);
  void setStimuli(std::vector<int> frames);
  const std::vector<int>& stimuli() const { return stimuli_; }

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  /// The left edge of a frame's stretch of the bar.
  double xOf(double frame) const;
  int frameAt(double x) const;

  FrameRange range_;
  std::vector<int> ready_;
  MovieCheck check_;
  std::vector<int> stimuli_;
};

}  // namespace cellreel::ui
