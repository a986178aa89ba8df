#pragma once

#include <QMainWindow>

#include "ui/batch/batch_dialog.hpp"
#include "ui/export/exporter.hpp"
#include "ui/state/workspace.hpp"
#include "ui/tools/tool_row.hpp"
#include "ui/window/file_commands.hpp"
#include "ui/window/panels.hpp"
#include "ui/window/recovery.hpp"

namespace cellreel::ui {

/// Assembles the view, the panels and the menus.
class MainWindow : public QMainWindow {
 public:
  MainWindow(Workspace& workspace, FramePresenter* presenter);

  FileCommands& files() { return files_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* makeCentre(QWidget* tools, QWidget* timeline);
  void addMeasuringCommands(QMenu& menu);
  void addHelpCommands(QMenu& menu);
  void addToolbar(const ToolRow& tools, const QMenu& file, const QMenu& edit, const QMenu& measure);
  void fitToTheScreen();
  void askWhatIsMissing();
  void addFileCommands(QMenu& menu);
  void addUndoCommands(QMenu& menu);
  void addZoomCommands(QMenu& menu);
  void routeMessages();
  void showBatch(const QStringList& movies);
  void openAtCell(const Project& project, u32 label);
  bool exporting() const { return exporter_.running() || (batch_ != nullptr && batch_->running()); }
  void showTitle();
  void closeForGood();

  Workspace& workspace_;
  Document& document_;
  LivePreview& preview_;
  MessageBar* messages_ = new MessageBar;
  Views* views_;
  Panels* panels_;
  FileCommands files_;
  Exporter exporter_;
  Recovery recovery_;
  QAction* export_ = nullptr;
  BatchDialog* batch_ = nullptr;
  bool mayClose_ = false;
};

}  // namespace cellreel::ui
