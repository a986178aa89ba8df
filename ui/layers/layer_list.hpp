#pragma once

#include <QToolButton>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

/// Rows with an eye, a colour and a name, of which one is chosen.
class LayerList : public QWidget {
  Q_OBJECT

 public:
  struct Row {
    QString title;
    bool visible = true;
    /// From left to right in its swatch.
    QList<QColor> colours;
    bool operator==(const Row&) const = default;
  };

  LayerList() { setLayout(layout_); }

  void setRows(const std::vector<Row>& rows, int chosen);

 signals:
  void eyeClicked(int row, bool visible);
  void rowChosen(int row);

 private:
  void addRow();

  QVBoxLayout* layout_ = column({}, {.spacing = 0});
  std::vector<Row> rows_;
  std::vector<std::pair<QToolButton*, QToolButton*>> buttons_;
};

}  // namespace cellreel::ui
