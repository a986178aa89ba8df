#pragma once

#include <QListWidget>

#include "ui/recipe/branch_lines.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// The source and the stages. Click one to see it, untick it to switch it off, drag it to move it.
class StageList : public QListWidget {
 public:
  StageList(Document& document, LivePreview& preview);
  void moveSelected(int to);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  void refresh();

  Document& document_;
  LivePreview& preview_;
  BranchLines* lines_ = new BranchLines(*this);
  bool refreshing_ = false;
};

}  // namespace cellreel::ui
