#pragma once

#include "ui/state/cell_selection.hpp"

namespace cellreel::ui {

/// Measures the whole movie in the background while someone looks at the results.
class Results : public QObject {
  Q_OBJECT

 public:
  Results(Document& document, LivePreview& preview);

  void setWanted(bool wanted) { wanted_ = wanted; }
  /// Null until the open movie has been measured. They may be those of an earlier chain.
  const std::shared_ptr<const MovieMeasures>& measures() const { return measures_; }
  /// The ids of the stages that have been measured, and the one whose tables `measures` are.
  std::vector<std::string> stageIds() const;
  void chooseStage(const std::string& id);
  /// The measures and the unapplied edits are those of what the document now says.
  bool current() const { return done_ == round_ && (!wanted_ || measuredRound_ == round_); }
  const std::vector<Edit>& unapplied() const { return unapplied_; }

  CellSelection& selection() { return selection_; }

 signals:
  void changed();
  /// What is being done, or why there are no results; empty when all is well.
  void statusChanged(const QString& text);
  void noticed(const QString& message);

 private:
  using AllMeasures = std::shared_ptr<const std::vector<MovieMeasures>>;

  void startIfDue();
  void work(const Source& source, const Recipe& recipe, BackendChoice backend, bool measuring, u64 round,
            const std::stop_token& stop);
  void adopt(AllMeasures all, const std::vector<Edit>& unapplied);

  Document& document_;
  LivePreview& preview_;
  bool wanted_ = false;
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
  std::vector<Edit> unapplied_;
  CellSelection selection_;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
