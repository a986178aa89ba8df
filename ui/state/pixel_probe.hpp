#pragma once

#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Describes the pixel under the cursor. The values may be on the GPU, so they are fetched on another thread.
class PixelProbe : public QObject {
  Q_OBJECT

 public:
  PixelProbe(Document& document, LivePreview& preview);
  void pointAt(std::optional<Point> pixel);

 signals:
  void described(const QString& text);

 private:
  void fetch();
  QString describe(const Picture& picture, Point inTheMovie, Calibration calibration);

  Document& document_;
  LivePreview& preview_;
  std::optional<Point> pixel_;
  u64 describedSequence_ = 0;
  std::map<Engine*, std::unique_ptr<Worker>> workers_;
  Task task_;
};

}  // namespace cellreel::ui
