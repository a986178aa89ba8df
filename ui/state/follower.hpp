#pragma once

#include "core/jobs/follow/live_analysis.hpp"
#include "ui/state/inspector.hpp"
#include "ui/state/results.hpp"

namespace cellreel::ui {

/// While the document follows a recording, it brings the new frames to the view, the plots and the timeline's warnings.
class Follower : public QObject {
  Q_OBJECT

 public:
  Follower(Document& document, LivePreview& preview, Results& results, Inspector& inspector);

 signals:
  void warned(const QString& message);
  void failed(const QString& message);

 private:
  struct News {
    std::shared_ptr<const Movie> movie;
    LiveFindings findings;
    std::string problem;
  };

  void restart();
  void follow(const MovieChoice& movie, const Recipe& recipe, Selection selection, BackendChoice backend,
              const std::stop_token& stop);
  void showNews();

  Document& document_;
  LivePreview& preview_;
  Results& results_;
  Inspector& inspector_;
  Recipe recipe_;
  /// It waits until the view has drawn the frames before, which would otherwise never be finished.
  std::shared_ptr<const News> news_;
  std::shared_ptr<const Movie> shown_;
  int framesWarnedOf_ = 0;
  std::string problem_;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
