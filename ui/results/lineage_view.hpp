#pragma once

#include <QWidget>

#include "ui/state/results.hpp"

namespace cellreel::ui {

/// The selected cell's family as a tree, with time from left to right. A click selects a relative.
class LineageView : public QWidget {
 public:
  LineageView(Document& document, Results& results);

  /// Where each track of the family is drawn.
  std::map<u32, QLineF> branches() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  const Lineage* lineage() const;
  double xOf(int frame) const;

  Document& document_;
  Results& results_;
};

}  // namespace cellreel::ui
