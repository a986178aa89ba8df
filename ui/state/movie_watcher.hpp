#pragma once

#include "core/engine/recipe/recipe_paths.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Looks once a second at the files of the movie and of the recipe. Cached frames would hide that they have changed.
class MovieWatcher : public QObject {
  Q_OBJECT

 public:
  MovieWatcher(Document& document, LivePreview& preview);

 signals:
  /// How the files are that the recipe reads, such as one of labels.
  void filesSeen(const cellreel::FileStamps& stamps);

 private:
  void look();

  Document& document_;
  LivePreview& preview_;
  QTimer timer_;
  FileStamps stamps_;
  Task task_;
};

}  // namespace cellreel::ui
