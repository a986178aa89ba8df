#pragma once

#include <map>
#include <optional>

#include "core/compute/framing.hpp"
#include "core/methods/markup/markup.hpp"
#include "core/methods/tracking/detections.hpp"

namespace cellreel {

/// A cell, by its frame and its index there.
struct Visit {
  int frame = -1;
  int cell = 0;
  explicit operator bool() const { return frame >= 0; }
  void serialize(auto& archive) { archive(frame, cell); }
  bool operator==(const Visit&) const = default;
};

/// Where each cell came from.
struct Links {
  struct Link {
    Visit before;
    /// It starts a track of its own, as a daughter of `before`.
    bool daughter = false;
    /// The probability that it is wrong.
    float doubt = 0;

    void serialize(auto& archive) { archive(before, daughter, doubt); }
  };
  std::vector<std::vector<Link>> byFrame;
  /// The fewest frames that were allowed from a birth to the next division.
  int shortestCycle = 0;

  Link& operator[](Visit visit) { return byFrame[visit.frame][visit.cell]; }
  void serialize(auto& archive) { archive(byFrame, shortestCycle); }
};

/// Applies the user's corrections to links.
class LinkEditor {
 public:
  explicit LinkEditor(Links& links);

  /// The track ends before this cell.
  void cut(Visit visit);
  /// One track runs through both. False if they lie in one frame.
  bool join(Visit a, Visit b);
  /// The track through `daughter` descends from that through `mother`. False unless that one starts earlier.
  bool adopt(Visit daughter, Visit mother);

 private:
  std::vector<Visit> after(Visit visit) const;
  void link(Visit visit, Visit before, bool daughter);

  Links& links_;
  /// The most frames that any link spans.
  int longest_ = 1;
};

struct Track {
  /// 0 for none.
  u32 parent = 0;
  std::vector<u32> daughters;
  std::vector<Visit> visits;
  /// Where it began, in the movie's pixels. Unlike its number, this stays when other tracks change.
  Point origin{};

  int first() const { return visits.front().frame; }
  int last() const { return visits.back().frame; }
  /// Its visit to a frame, if any.
  Visit in(int frame) const;
};

/// Something that is more often a fault of the recipe than an event of the cells.
struct Doubt {
  int frame = 0;
  u32 label = 0;
  /// In the movie's pixels.
  Point place;
  std::string reason;
  /// From 0 to 1.
  double weight = 0;

  /// The worst come first in this order.
  using Rank = std::tuple<double, int, double, double>;
  Rank rank() const { return {-weight, frame, place.y, place.x}; }
};

/// The tracks of a movie, numbered from 1 in the order in which they start.
struct Lineage {
  Lineage(MovieDetections found, const Links& links, const Framing& ofTheCells);

  const Track& track(u32 id) const { return tracks.at(id - 1); }
  const Detection& cell(Visit visit) const { return detections[visit.frame]->cells[visit.cell]; }
  /// Doubtful links, tracks that start or end mid-field, and sudden changes of area.
  std::vector<Doubt> doubts() const;

  /// That of the link by which a track comes into a frame; NaN if there is none.
  double doubtOf(u32 id, int frame) const;
  /// The number that a label of a frame gets. A label that was not tracked gets one above all tracks.
  u32 numberOf(int frame, u32 label) const;
  /// Without the visits that a later stage dropped. `kept` has the sorted track numbers of the frames that are known.
  /// A track may be left without visits, and is then nobody's relative.
  Lineage keeping(const std::map<int, std::vector<u32>>& kept) const;

  MovieDetections detections;
  Framing framing;
  /// By frame and cell.
  std::vector<std::vector<u32>> ids;
  std::vector<std::vector<float>> linkDoubts;
  std::vector<Track> tracks;
};

/// What a pass of tracking yields.
struct Tracking {
  Lineage lineage;
  /// The user's corrections that found no cell.
  std::vector<Edit> unapplied;
};

}  // namespace cellreel
