#pragma once

#include <map>
#include <set>
#include <vector>

namespace cellreel {

/// A cell, by its frame and its index there.
struct Visit {
  int frame = -1;
  int cell = 0;

  explicit operator bool() const { return frame >= 0; }
  void serialize(auto& archive) { archive(frame, cell); }
  auto operator<=>(const Visit&) const = default;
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
  /// From each frame to the next, as bacteria do.
  bool growVisibly = false;
  /// They are no cells, unless the user links them to one.
  std::set<Visit> flecks;
  /// The user's word on a cell: it is dead from here on, or its track has no death.
  std::map<Visit, bool> isDead;

  Link& operator[](Visit visit) { return byFrame[visit.frame][visit.cell]; }
  void serialize(auto& archive) { archive(byFrame, shortestCycle, growVisibly, flecks, isDead); }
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
  /// It replaces any earlier word on the same track. What seemed a dead cell's daughters are its fragments.
  void declare(Visit visit, bool isDead);

 private:
  std::vector<Visit> after(Visit visit) const;
  /// Within the track; nothing at its ends.
  Visit earlier(Visit visit) const { return links_[visit].daughter ? Visit() : links_[visit].before; }
  Visit later(Visit visit) const;
  void link(Visit visit, Visit before, bool daughter);

  Links& links_;
  /// The most frames that any link spans.
  int longest_ = 1;
};

}  // namespace cellreel
