#pragma once

#include "core/results/movie_measures.hpp"
#include "ui/state/live_preview.hpp"

namespace cellreel::ui {

class Results;

/// The cell that the view follows and the results show.
class CellSelection : public QObject {
  Q_OBJECT

 public:
  CellSelection(Document& document, LivePreview& preview, Results& results);

  /// 0 for none.
  u32 label() const { return selected_.label; }
  /// Its row in a frame. Only a tracked or held cell has one in other frames than its own.
  std::optional<std::size_t> rowIn(int frame) const;
  /// That of the cell at a point, if the measures are current.
  std::optional<std::size_t> rowAt(int frame, Point point) const;
  /// Half its length, in the movie's pixels.
  double radiusIn(std::size_t row) const;

  void select(int frame, u32 label);
  /// If that movie is the next to open.
  void selectOnceOpen(const MovieChoice& movie, int frame, u32 label) {
    awaitedMovie_ = movie;
    awaited_ = {frame, label, {}};
  }
  /// Selects the cell on view at a point, or none.
  void selectAt(Point point);
  /// Marks some cells of the frame on view.
  void markWhere(const std::function<bool(Point middle, double radius)>& isMeant);
  /// By its place, since new measures number the cells anew.
  void findAgain();

 signals:
  void changed();
  /// The user has clicked a cell in the view.
  void picked();

 private:
  struct Selected {
    int frame = 0;
    u32 label = 0;
    std::optional<Point> centre;
  };

  const MovieMeasures* measures() const;
  /// Centres a zoomed view on the cell, unless it is within so many screen pixels of the centre. A volume's crosshair
  /// goes there too.
  void follow(double slack);

  Document& document_;
  LivePreview& preview_;
  Results& results_;
  Selected selected_;
  MovieChoice awaitedMovie_;
  Selected awaited_;
  Task picker_;
};

}  // namespace cellreel::ui
