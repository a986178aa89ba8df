#pragma once

#include <QWidget>

#include "core/jobs/session/picture.hpp"

namespace cellreel::ui {

/// A histogram with handles that can be dragged: contrast limits, or a threshold.
class HistogramView : public QWidget {
  Q_OBJECT

 public:
  explicit HistogramView(QPalette::ColorRole handleRole);
  void setContent(std::shared_ptr<const Distribution> distribution, std::vector<double> handles);
  const std::vector<double>& handles() const { return handles_; }
  double xOf(double value) const;

 signals:
  void dragStarted();
  void dragged(int handle, double value);
  void dragEnded();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  QPalette::ColorRole handleRole_;
  std::shared_ptr<const Distribution> distribution_;
  std::vector<double> handles_;
  int held_ = -1;
};

}  // namespace cellreel::ui
