#pragma once

#include "core/jobs/session/auto_contrast.hpp"
#include "core/jobs/session/request_log.hpp"
#include "core/jobs/session/stage_notes.hpp"
#include "ui/state/document.hpp"
#include "ui/state/looks.hpp"
#include "ui/state/speed_record.hpp"
#include "ui/state/ticker.hpp"

namespace cellreel::ui {

/// Keeps asking the preview for what the document wants, and holds the answers that are fit to show.
class LivePreview : public QObject {
  Q_OBJECT

 public:
  LivePreview(Document& document, Engines& engines);

  Engines& engines() const { return engines_; }
  /// Null until the first frame of the open movie arrives.
  const Picture* picture() const { return picture_ ? &*picture_ : nullptr; }
  /// The picture was made with an earlier recipe.
  bool outdated() const { return picture_ && !requests_.ofThisRecipe(picture_->sequence); }
  /// The picture is the final result of what the document now says.
  bool settled() const;

  /// The movie has changed or vanished since it was opened.
  bool stale() const { return stale_; }
  void markStale(const QString& message);
  /// For a `Task`. Throws without a movie.
  Snapshot snapshot() const { return {engines_, backend(), document_.source(), document_.usableRecipe()}; }
  bool idle() const { return preview_.idle(); }
  Looks looks() const { return {document_.view(), contrast_.all(), channelMaps_, measured_}; }
  void setMeasured(std::map<std::string, MeasuredLayer> measured);
  /// What the view now asks for.
  PictureSpec spec() const;
  std::shared_ptr<const Distribution> distributionOf(const std::string& layer) const {
    return contrast_.distributionOf(layer);
  }
  /// Fits a layer's contrast to the frame on view.
  void autoContrast(const std::string& layer);
  std::vector<int> readyFrames() const;

  const StageNotes& notes() const { return notes_; }
  SpeedRecord& speed() { return speed_; }

  /// Null while the driver starts, and where there is none.
  Engine* gpu() const { return gpuKnown_ ? engines_.gpu() : nullptr; }
  bool gpuKnown() const { return gpuKnown_; }
  BackendChoice backend() const { return manner_.backend; }
  void setBackend(BackendChoice backend);
  bool comparing() const { return manner_.comparing; }
  void setComparing(bool comparing);
  bool playing() const { return manner_.playing; }
  void setPlaying(bool playing);
  /// Stops background work, so that something else can be timed.
  void setQuiet(bool quiet);
  bool quiet() const { return manner_.quiet; }
  void setLimits(DisplayLimits limits);
  DisplayLimits limits() const { return manner_.limits; }

  /// Something outside the document has changed the result.
  void askAgain() { ask(true); }
  /// For the next request: the part of the movie that is on screen.
  void setSeen(const Framing& seen) { seen_ = seen; }
  /// The view has drawn the picture.
  void notePainted(double ms);

 signals:
  void pictureChanged();
  void looksChanged();
  void painted();
  void detailsChanged();
  void machineChanged();
  void silenced();
  /// About ten times a second, for charts and gauges.
  void ticked();
  /// An empty task means that none is running.
  void passMoved(const QString& task, int percent);
  void failed(const QString& message);
  void noticed(const QString& message);

 private:
  /// What the requests take from elsewhere than the document.
  struct Manner {
    BackendChoice backend = BackendChoice::Auto;
    DisplayLimits limits;
    bool comparing = true;
    bool playing = false;
    bool quiet = false;
  };

  PreviewListener makeListener();
  /// Drops what was learnt of the source before this one.
  void forgetSource(const Source& next);
  void ask(bool evenIfUnchanged = false);
  void accept(Picture picture);
  void accept(const RecipeDetails& details);
  void fail(const QString& message);
  bool pictureIsNear() const;

  Document& document_;
  Engines& engines_;
  bool gpuKnown_ = false;
  bool stale_ = false;
  Manner manner_;
  std::optional<Framing> seen_;
  RequestLog requests_;
  Stopwatch sinceDistributions_;
  /// Since when a request has been without a picture.
  std::optional<Stopwatch> behind_;
  std::optional<Picture> picture_;
  bool paintedYet_ = false;
  AutoContrast contrast_;
  QStringList channelMaps_;
  std::map<std::string, MeasuredLayer> measured_;
  StageNotes notes_;
  SpeedRecord speed_;
  Ticker ticker_{[this] { return pictureIsNear(); }, [this] { emit ticked(); }};
  Task gpuStart_;
  Preview preview_;
};

}  // namespace cellreel::ui
