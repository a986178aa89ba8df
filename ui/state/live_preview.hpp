#pragma once

#include <QPoint>
#include <QTimer>

#include "core/engine/recipe/recipe_paths.hpp"
#include "ui/state/document.hpp"
#include "ui/state/looks.hpp"
#include "ui/state/speed_record.hpp"

namespace cellreel::ui {

/// Keeps asking the preview for what the document wants, and holds the answers that are fit to show.
class LivePreview : public QObject {
  Q_OBJECT

 public:
  LivePreview(Document& document, Engines& engines);

  Engines& engines() const { return engines_; }
  /// Null until the first frame of the open movie arrives.
  const Picture* picture() const { return picture_ ? &*picture_ : nullptr; }
  /// The picture was made with an earlier chain.
  bool outdated() const { return picture_ && picture_->sequence < chainSequence_; }
  /// The picture is the final result of what the document now says.
  bool settled() const;

  /// The movie has changed or vanished since it was opened.
  bool stale() const { return staleSequence_ == sourceSequence_ && picture_; }
  bool idle() const { return preview_.idle(); }
  Looks looks() const { return {document_.view(), automatic_, channelMaps_, measured_}; }
  void setMeasured(std::map<std::string, MeasuredLayer> measured);
  /// What a measured stage can be coloured by; nothing before it has run.
  std::vector<std::string> columnsOf(const std::string& id) const {
    return columns_.contains(id) ? columns_.at(id) : std::vector<std::string>();
  }
  /// What the view now asks for.
  PictureSpec spec() const;
  std::shared_ptr<const Distribution> distributionOf(const std::string& layer) const;
  /// Fits a layer's contrast to the frame on view.
  void autoContrast(const std::string& layer);
  std::vector<int> readyFrames() const;

  /// A stage with its derived values, or null if it has not run yet.
  std::shared_ptr<const BoundStage> boundStage(const std::string& id) const;
  const ChainDetails& selectedDetails() const { return selectedDetails_; }
  SpeedRecord& speed() { return speed_; }

  /// Null while the driver starts, and where there is none.
  Engine* gpu() const { return gpuKnown_ ? engines_.gpu() : nullptr; }
  bool gpuKnown() const { return gpuKnown_; }
  BackendChoice backend() const { return backend_; }
  void setBackend(BackendChoice backend);
  bool comparing() const { return comparing_; }
  void setComparing(bool comparing);
  bool playing() const { return playing_; }
  void setPlaying(bool playing);
  /// Stops background work, so that something else can be timed.
  void setQuiet(bool quiet);
  bool quiet() const { return quiet_; }
  void setLimits(DisplayLimits limits);
  DisplayLimits limits() const { return limits_; }

  /// The view has drawn the picture.
  void notePainted(double ms);

 signals:
  void pictureChanged();
  void looksChanged();
  void painted();
  void detailsChanged();
  void machineChanged();
  void silenced();
  /// About once a second: how the files are that the recipe reads, such as one of labels.
  void filesSeen(const cellreel::FileStamps& stamps);
  /// About ten times a second, for charts and gauges.
  void ticked();
  /// An empty task means that none is running.
  void passMoved(const QString& task, int percent);
  void failed(const QString& message);
  void noticed(const QString& message);

 private:
  PreviewListener makeListener();
  bool onlyGrew(const Source& next) const;
  /// Drops what was learnt of the source before this one.
  void forgetSource(const Source& next);
  void ask(bool evenIfUnchanged = false);
  void accept(Picture picture);
  void accept(const ChainDetails& details);
  void tick();
  void watchMovie();
  void noteFileStamps(const FileStamps& stamps);

  Document& document_;
  Engines& engines_;
  BackendChoice backend_ = BackendChoice::Auto;
  DisplayLimits limits_;
  bool comparing_ = true;
  bool playing_ = false;
  bool quiet_ = false;
  bool gpuKnown_ = false;

  std::optional<PreviewRequest> asked_;
  u64 sequence_ = 0;
  u64 sourceSequence_ = 0;
  u64 chainSequence_ = 0;
  Stopwatch sinceDistributions_;

  std::optional<Picture> picture_;
  bool paintedYet_ = false;
  std::map<std::string, Contrast> automatic_;
  std::map<std::string, Key> automaticFor_;
  /// The layers that have not been seen in this slice yet.
  std::set<std::string> toWiden_;
  QStringList channelMaps_;
  std::map<std::string, MeasuredLayer> measured_;
  std::map<std::string, std::vector<std::string>> columns_;
  std::map<std::string, std::shared_ptr<const Distribution>> distributions_;
  std::map<std::string, std::shared_ptr<const BoundStage>> stages_;
  ChainDetails selectedDetails_;
  std::vector<std::string> told_;
  SpeedRecord speed_;

  QTimer ticker_;
  QTimer watcher_;
  u64 staleSequence_ = 0;
  /// The files that the recipe reads, and how they last were.
  FileStamps fileStamps_;
  Stopwatch sinceTick_;
  std::optional<Stopwatch> behind_;
  std::atomic<int> passPercent_ = -1;
  LatestRunner errands_;
  Preview preview_;
};

}  // namespace cellreel::ui
