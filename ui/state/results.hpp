#pragma once

#include "ui/state/cell_selection.hpp"

namespace cellreel::ui {

/// Measures the whole movie in the background while someone looks at the results, or a measure colours the cells.
class Results : public QObject {
  Q_OBJECT

 public:
  Results(Document& document, LivePreview& preview);

  void setWatched(bool watched) { watched_ = watched; }
  /// Null until the open movie has been measured. They may be those of an earlier chain.
  const std::shared_ptr<const MovieMeasures>& measures() const { return measures_; }
  /// The ids of the stages that have been measured, and the one whose tables `measures` are.
  std::vector<std::string> stageIds() const;
  void chooseStage(const std::string& id);
  /// The measures and the unapplied edits are those of what the document now says.
  bool current() const { return done_ == round_ && (!wanted() || measuredRound_ == round_); }
  const std::vector<Edit>& unapplied() const { return unapplied_; }

  /// For a followed recording, of which only the tables of frames are known.
  void showSoFar(std::vector<MovieMeasures> stages);

  /// By row of `measures`; null if none is marked. New measures have no marks.
  const std::shared_ptr<const std::vector<bool>>& marked() const { return marked_; }
  void mark(std::vector<bool> rows);
  CellSelection& selection() { return selection_; }

 signals:
  void changed();
  void markedChanged();
  /// What is being done, or why there are no results; empty when all is well.
  void statusChanged(const QString& text);
  void noticed(const QString& message);

 private:
  using AllMeasures = std::shared_ptr<const std::vector<MovieMeasures>>;

  bool wanted() const { return watched_ || !colouredBy().empty(); }
  /// The columns that colour cells, by stage id.
  std::map<std::string, std::string> colouredBy() const;
  void colourLayers();
  void showOnTheLayers();
  void startIfDue();
  void work(const Source& source, const Recipe& recipe, BackendChoice backend, bool measuring, u64 round,
            const std::stop_token& stop);
  void adopt(AllMeasures all, const std::vector<Edit>& unapplied);

  Document& document_;
  LivePreview& preview_;
  bool watched_ = false;
  /// Counts the document's changes.
  u64 round_ = 0;
  u64 started_ = 0;
  u64 done_ = 0;
  u64 measuredRound_ = 0;
  bool startedMeasuring_ = false;
  Stopwatch sinceChange_;
  AllMeasures all_;
  std::string chosen_;
  std::shared_ptr<const MovieMeasures> measures_;
  std::shared_ptr<const std::vector<bool>> marked_;
  /// What the last round was started by, and what the layers were last told.
  Recipe recipe_;
  FileStamps filesRead_;
  std::map<std::string, std::string> colouredBy_;
  std::map<std::string, MeasuredLayer> coloured_;
  std::vector<Edit> unapplied_;
  CellSelection selection_;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
