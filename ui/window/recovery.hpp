#pragma once

#include <QLockFile>
#include <QTimer>

#include "ui/state/document.hpp"
#include "ui/window/file_commands.hpp"

namespace cellreel::ui {

/// Keeps a copy of unsaved work while the window is open, and offers the copies of windows that died.
class Recovery : public QObject {
 public:
  Recovery(Document& document, FileCommands& files, MessageBar& messages);
  Recovery(const Recovery&) = delete;
  Recovery& operator=(const Recovery&) = delete;
  ~Recovery() override;

  /// The user has saved the work or given it up.
  void release() { released_ = true; }

 private:
  void offer(const QString& copy);
  void keep();

  Document& document_;
  FileCommands& files_;
  MessageBar& messages_;
  QString copy_;
  QLockFile lock_;
  bool released_ = false;
  QTimer timer_;
  Task writer_;
};

}  // namespace cellreel::ui
