#pragma once

#include <QListWidget>

#include "ui/common/widgets.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

/// The questions that the built-in recipes answer, each with a picture of its result on the frame in view.
class Gallery : public QWidget {
  Q_OBJECT

 public:
  Gallery(Document& document, LivePreview& preview, MovieView& view);
  /// The number of thumbnails that show the current frame.
  int thumbnailCount() const { return drawn_; }

 signals:
  void tuneRequested();
  void chosen();

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  void refreshIfDue();
  Task::Work thumbnailOf(int index);
  QIcon thumbnail(const Picture& picture);
  void showThumbnail(int index, const Picture& picture);
  void showChoice();
  void listRecipes();

  Document& document_;
  LivePreview& preview_;
  MovieView& view_;
  /// By row.
  std::vector<const Recipe*> listed_;
  QAbstractButton* more_ = checkBox(tr("Other recipes"), [this](bool /*on*/) { listRecipes(); });
  QListWidget* list_ = named(new QListWidget, tr("Questions"));
  QLabel* help_ = wrappedLabel({}, Tone::Quiet);
  std::pair<std::string, int> drawnFor_;
  int lastTickFrame_ = -1;
  int drawn_ = 0;
  Task task_;
};

}  // namespace cellreel::ui
