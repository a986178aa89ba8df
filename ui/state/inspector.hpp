#pragma once

#include "core/methods/inspection/movie_check.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Checks the open movie in the background, once the view has its first picture.
class Inspector : public QObject {
  Q_OBJECT

 public:
  Inspector(Document& document, LivePreview& preview);

  /// Empty until the pass has ended.
  const MovieCheck& check() const { return check_; }
  /// For a followed recording.
  void showSoFar(const MovieCheck& check) { adopt({}, check, {}); }
  bool current() const { return done_ == wanted(); }

 signals:
  void changed();
  void noticed(const QString& message);

 private:
  /// Stands for the source and for the pixels that count.
  Key wanted() const;
  void startIfDue();
  void adopt(Key key, const MovieCheck& check, const std::vector<std::string>& notices);

  Document& document_;
  LivePreview& preview_;
  Key started_;
  Key done_;
  MovieCheck check_;
  Task task_;
};

}  // namespace cellreel::ui
