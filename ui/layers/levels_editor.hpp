#pragma once

#include <QLineEdit>

#include "ui/common/histogram_view.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// A histogram with the two ends of a layer's range, which can also be typed.
class LevelsEditor : public QWidget {
 public:
  /// The names of the histogram, the two ends and the button that fits them.
  LevelsEditor(Document& document, LivePreview& preview, const QStringList& names);

  void showLayer(const std::string& layer, std::shared_ptr<const Distribution> distribution, Contrast contrast);
  void fit() { preview_.autoContrast(layer_); }

 private:
  void setLevel(int handle, double value);

  Document& document_;
  LivePreview& preview_;
  std::string layer_;
  Contrast contrast_;
  HistogramView* histogram_ = new HistogramView(QPalette::Highlight);
  std::array<QLineEdit*, 2> levels_{new QLineEdit, new QLineEdit};
};

}  // namespace cellreel::ui
