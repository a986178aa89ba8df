#pragma once

#include "ui/state/cell_selection.hpp"
#include "ui/state/doubt_queue.hpp"
#include "ui/state/movie_watcher.hpp"

namespace cellreel::ui {

/// Measures the whole movie in the background while someone looks at the results, or a measure colours the cells.
class Results : public QObject {
  Q_OBJECT

 public:
  Results(Document& document, LivePreview& preview, MovieWatcher& watcher);

  void setWatched(bool watched) { watched_ = watched; }
  /// Null until the open movie has been measured. They may be those of an earlier recipe.
  const std::shared_ptr<const MovieMeasures>& measures() const { return measures_; }
  /// The ids of the stages that have been measured, and the one whose tables `measures` are.
  std::vector<std::string> stageIds() const;
  void chooseStage(const std::string& id);
  /// The measures and the unapplied edits are those of what the document now says.
  bool current() const { return done_ >= needed(); }
  bool hasCurrentMeasures() const { return done_ == Extent::Measures; }
  const std::vector<Edit>& unapplied() const { return unapplied_; }

  /// For a followed recording, of which only the tables of frames are known.
  void showSoFar(std::vector<MovieMeasures> stages);

  /// By row of `measures`; null if none is marked. New measures have no marks.
  const std::shared_ptr<const std::vector<bool>>& marked() const { return marked_; }
  void mark(std::vector<bool> rows);
  CellSelection& selection() { return selection_; }
  DoubtQueue& doubts() { return doubts_; }

 signals:
  void changed();
  void markedChanged();
  /// What is being done, or why there are no results; empty when all is well.
  void statusChanged(const QString& text);
  void noticed(const QString& message);
  void correctionsMissed(const QString& message);

 private:
  using AllMeasures = std::shared_ptr<const std::vector<MovieMeasures>>;

  /// How much is known of what the document now says: which corrections apply, or the measures too.
  enum class Extent { Nothing, Edits, Measures };

  Extent needed() const { return watched_ || !colouredBy().empty() ? Extent::Measures : Extent::Edits; }
  /// The columns that colour cells, by stage id.
  std::map<std::string, std::string> colouredBy() const;
  void colourLayers();
  void showOnTheLayers();
  void startIfDue();
  void adopt(AllMeasures all, const std::vector<Edit>& unapplied);

  Document& document_;
  LivePreview& preview_;
  bool watched_ = false;
  Extent started_ = Extent::Nothing;
  Extent done_ = Extent::Nothing;
  Stopwatch sinceChange_;
  AllMeasures all_;
  std::string chosen_;
  std::shared_ptr<const MovieMeasures> measures_;
  std::shared_ptr<const std::vector<bool>> marked_;
  /// What the last work was started by, and what the layers were last told.
  Recipe recipe_;
  FileStamps filesRead_;
  std::map<std::string, std::string> colouredBy_;
  std::map<std::string, MeasuredLayer> coloured_;
  std::vector<Edit> unapplied_;
  /// What the measuring last had to say, which is told only once.
  std::vector<std::string> notices_;
  /// The same from the running work. They hold even if its measuring fails.
  std::vector<Edit> found_;
  CellSelection selection_;
  DoubtQueue doubts_;
  Task task_;
};

}  // namespace cellreel::ui
