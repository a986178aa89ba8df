#pragma once

#include "core/measure/movie_measures.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

/// Measures the whole movie in the background while someone looks at the results, and knows the selected cell.
class Results : public QObject {
  Q_OBJECT

 public:
  Results(Document& document, LivePreview& preview);

  void setWanted(bool wanted) { wanted_ = wanted; }
  /// Null until the open movie has been measured. They may be those of an earlier chain.
  const std::shared_ptr<const MovieMeasures>& measures() const { return measures_; }
  /// The measures and the unapplied edits are those of what the document now says.
  bool current() const { return done_ == round_ && (!wanted_ || measuredRound_ == round_); }
  const std::vector<Edit>& unapplied() const { return unapplied_; }

  /// 0 for none.
  u32 selectedLabel() const { return selected_.label; }
  /// The selected cell's row in a frame. Only a tracked cell has one in other frames than its own.
  std::optional<std::size_t> selectedRowIn(int frame) const;
  void select(int frame, u32 label);
  /// Selects the cell on view at a point, or none.
  void selectAt(Point point);
  /// Goes to the next doubtful event, or the one before, and says what it is.
  QString stepThroughDoubts(int direction);

 signals:
  void changed();
  void selectionChanged();
  /// What is being done, or why there are no results; empty when all is well.
  void statusChanged(const QString& text);
  void noticed(const QString& message);

 private:
  struct Selected {
    int frame = 0;
    u32 label = 0;
    std::optional<Point> centre;
  };

  void startIfDue();
  void work(const Source& source, const Recipe& recipe, BackendChoice backend, bool measuring, u64 round,
            const std::stop_token& stop);
  void adopt(std::shared_ptr<const MovieMeasures> measures, const std::vector<Edit>& unapplied);
  void follow();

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
  std::shared_ptr<const MovieMeasures> measures_;
  std::vector<Edit> unapplied_;
  Selected selected_;
  std::pair<int, u32> lastDoubt_{-1, 0};
  LatestRunner picker_;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
