#pragma once

#include "ui/state/document.hpp"
#include "ui/window/message_bar.hpp"

namespace cellreel::ui {

/// Lays labels made elsewhere over the open movie.
class LabelFiles : public QObject {
 public:
  using Opener = std::function<void(const QString& path)>;

  /// `openAsMovie` takes the dropped files that are no such labels.
  LabelFiles(Document& document, MessageBar& messages, Opener openAsMovie);

  void layOver(const QString& path);
  void layTracksOver(const QString& path);
  /// Looks at the file in the background.
  void takeDropped(const QString& path);

 private:
  Document& document_;
  MessageBar& messages_;
  Opener openAsMovie_;
  Task task_;
};

}  // namespace cellreel::ui
