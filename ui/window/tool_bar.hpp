#pragma once

#include <QToolBar>

namespace cellreel::ui {

/// A few labelled modes, each of which shows only its own tools.
class ToolBar : public QToolBar {
 public:
  struct Mode {
    QString title;
    /// The first is taken in hand with the mode.
    QList<QAction*> tools;
  };

  /// `before` and `after` are always there.
  ToolBar(const QList<QAction*>& before, const std::vector<Mode>& modes, const QList<QAction*>& after);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void insert(QAction* next, QAction* action);
  void showTools(const QList<QAction*>& tools);

  QAction* endOfTools_ = nullptr;
  QList<QAction*> shownTools_;
};

}  // namespace cellreel::ui
