#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QSlider>

#include "ui/common/histogram_view.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Contrast, colours and the overlay. Its `actions()` belong in the View menu.
class DisplayPanel : public QWidget {
 public:
  DisplayPanel(Document& document, LivePreview& preview);

 private:
  QLayout* makeChannelRow();
  QLayout* makeLevelRow();
  QLayout* makeStyleRows();
  QAction* addToggle(const QString& text, const QKeySequence& key, const std::function<bool(const ViewSettings&)>& isOn,
                     const std::function<void(ViewSettings&, bool)>& set);
  /// The index in the picture's channels of the one being adjusted.
  int adjustedChannel(const Picture& picture) const;
  void changeStyle(const std::function<void(LayerStyle&)>& change);
  void setLevel(int handle, double value);
  void refresh();

  Document& document_;
  LivePreview& preview_;
  std::string layer_;
  Contrast contrast_;
  HistogramView* histogram_;
  QWidget* channelRow_ = new QWidget;
  QAbstractButton* composite_ = nullptr;
  QAbstractButton* visible_ = nullptr;
  QComboBox* channel_ = new QComboBox;
  std::array<QLineEdit*, 2> levels_{new QLineEdit, new QLineEdit};
  QComboBox* colourMap_ = new QComboBox;
  QSlider* gamma_ = new QSlider(Qt::Horizontal);
  QLabel* gammaText_ = plainLabel();
  QComboBox* overlay_ = new QComboBox;
  QSlider* opacity_ = new QSlider(Qt::Horizontal);
};

}  // namespace cellreel::ui
