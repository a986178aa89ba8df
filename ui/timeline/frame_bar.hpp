#pragma once

#include <QAbstractSlider>

#include "core/jobs/export/export.hpp"

namespace cellreel::ui {

/// The timeline's slider. It also shows the range and which frames are ready.
class FrameBar : public QAbstractSlider {
 public:
  FrameBar();
  void setMarks(FrameRange range, std::vector<int> ready);
  const std::vector<int>& ready() const { return ready_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  /// The left edge of a frame's stretch of the bar.
  double xOf(double frame) const;

  FrameRange range_;
  std::vector<int> ready_;
};

}  // namespace cellreel::ui
