#pragma once

#include <QListWidget>

#include "core/engine/recipe/graph.hpp"

namespace cellreel::ui {

/// Draws beside a list of the source and the stages which stage reads which. A straight recipe needs no lines.
class BranchLines : public QWidget {
 public:
  struct Link {
    int from = 0;
    int to = 0;
    /// A parameter names it, and it is not the stage's input.
    bool named = false;
    /// 0 runs straight through the dots, and higher ones farther out.
    int lane = 0;
  };

  explicit BranchLines(QListWidget& list);

  /// Returns the width that it needs.
  int follow(const Recipe& recipe);
  const std::vector<Link>& links() const { return links_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QPointF dotOf(int stage) const;

  QListWidget& list_;
  std::vector<Link> links_;
  std::vector<int> measured_;
};

}  // namespace cellreel::ui
