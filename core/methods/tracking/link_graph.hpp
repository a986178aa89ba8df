#pragma once

#include <boost/container/small_vector.hpp>

#include "core/methods/tracking/linker.hpp"
#include "core/methods/tracking/overlaps.hpp"

namespace cellreel {

/// Links under review, which can be followed both ways.
class LinkGraph {
 public:
  using Heirs = boost::container::small_vector<Visit, 2>;

  LinkGraph(const MovieDetections& detections, const LinkSettings& given, Links& links);

  const Detection& cell(Visit visit) const { return movie[visit.frame]->cells[visit.cell]; }
  /// Without the field's jumps.
  Point place(Visit visit) const { return cell(visit).centre - movie[visit.frame]->offset; }
  /// Near enough for any cell to come or go there, and for the border to cut this one.
  bool atTheBorder(Visit visit) const;
  bool isCut(Visit visit) const;
  std::vector<Visit> visitsIn(int frame) const;
  /// For each frame, its visits that pass a test. Few do, so a review that then goes through them in turn is quick.
  std::vector<std::vector<Visit>> visitsWhere(const std::function<bool(Visit)>& passes) const;

  const Links::Link& linkTo(Visit visit) const { return links_[visit]; }
  /// One cell, or the daughters.
  const Heirs& after(Visit visit) const { return after_[visit.frame][visit.cell]; }
  /// Within its track; nothing at the track's ends.
  Visit previous(Visit visit) const { return links_[visit].daughter ? Visit() : links_[visit].before; }
  Visit next(Visit visit) const { return after(visit).size() == 1 ? after(visit).front() : Visit(); }
  /// The way from the visit before, for each frame; no way at a track's start.
  Point stepTo(Visit visit) const;
  /// The track's first or last visit, but at most `steps` away.
  Visit back(Visit visit, int steps) const;
  Visit onward(Visit visit, int steps) const;

  /// Mends the links with the frames around them.
  void review();
  /// A cell that comes to have several after it is their mother, and one that is left with one is none.
  void link(Visit earlier, Visit later, double doubt);
  void unlink(Visit later);

  const MovieDetections& movie;
  const LinkSettings& settings;
  const OverlapGraph overlaps;
  /// The first and the last frame that have cells.
  int firstFrame = 0;
  int lastFrame = 0;

 private:
  void markDaughtersOf(Visit visit);

  Links& links_;
  std::vector<std::vector<Heirs>> after_;
};

/// Undoes the divisions whose daughters do not last, or that come too soon after the last one.
void undoFleetingDivisions(LinkGraph& graph, int shortestCycle);
/// Undoes those whose daughters are unlike, or are two cells that had shared an outline.
void reviewDivisions(LinkGraph& graph);
/// Gives a mother a further daughter that started beside the others.
void adoptThirdDaughters(LinkGraph& graph);
/// In a movie of budding cells, gives each bud the mother that it touches.
void adoptBuds(LinkGraph& graph);
/// Resumes tracks that vanished briefly, or that left the field for a while.
void closeGaps(LinkGraph& graph);
/// Follows the few cells that outrun the rest.
void linkFastCells(LinkGraph& graph);

}  // namespace cellreel
