#pragma once

#include <QListWidget>

#include "ui/common/widgets.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

/// The built-in recipes, each as a thumbnail of its result on the frame in view.
class Gallery : public QWidget {
  Q_OBJECT

 public:
  Gallery(Document& document, LivePreview& preview, MovieView& view);
  /// The number of thumbnails that show the current frame.
  int thumbnailCount() const { return drawn_; }

 signals:
  void tuneRequested();

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  void refreshIfDue();
  Task::Work thumbnailOf(int index);
  void showThumbnail(int index, const Picture& picture);
  void showChoice();

  Document& document_;
  LivePreview& preview_;
  MovieView& view_;
  QListWidget* list_ = named(new QListWidget, tr("Recipe gallery"));
  QLabel* help_ = wrappedLabel({}, Tone::Quiet);
  std::pair<std::string, int> drawnFor_;
  int lastTickFrame_ = -1;
  int drawn_ = 0;
  Task task_;
};

}  // namespace cellreel::ui
