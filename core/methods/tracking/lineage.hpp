#pragma once

#include <map>
#include <optional>

#include "core/compute/framing.hpp"
#include "core/methods/markup/markup.hpp"
#include "core/methods/tracking/detections.hpp"
#include "core/methods/tracking/links.hpp"

namespace cellreel {

/// How a track ends, in the order of `fateWords`.
enum class Fate { Divides, Dies, Leaves, Lost, Ends, Fuses };
inline constexpr std::array fateWords{"divides", "dies", "leaves", "lost", "ends", "fuses"};

struct Track {
  /// 0 for none.
  u32 parent = 0;
  std::vector<u32> daughters{};
  /// None for a number that is out of use.
  std::vector<Visit> visits{};
  /// Where it began, in the movie's pixels.
  Point origin{};
  Fate fate = Fate::Ends;
  /// Where it is first seen dead, or last seen at all; nothing unless it dies.
  Visit death{};
  /// The user has said whether it dies.
  bool isDeclared = false;

  int first() const { return visits.front().frame; }
  int last() const { return visits.back().frame; }
  /// Its visit to a frame, if any.
  Visit in(int frame) const;
};

/// The tracks of a movie. At first they are numbered from 1 in the order in which they start.
struct Lineage {
  Lineage(MovieDetections found, const Links& links, const Framing& ofTheCells);

  bool has(u32 id) const { return id >= 1 && id <= tracks.size() && !track(id).visits.empty(); }
  const Track& track(u32 id) const { return tracks.at(id - 1); }
  const Detection& cell(Visit visit) const { return detections[visit.frame]->cells[visit.cell]; }
  u32 idOf(Visit visit) const { return ids[visit.frame][visit.cell]; }
  /// In the movie's pixels.
  Point placeOf(Visit visit) const { return framing.toMovie(cell(visit).centre); }
  /// The number that a label of a frame gets: 0 for a fleck, and one above all tracks for a label that was not tracked.
  u32 numberOf(int frame, u32 label) const;
  /// A track and all that descend from it. Each comes before its daughters, and those of one branch stand together.
  std::vector<u32> familyOf(u32 founder) const;
  /// The tracks without a mother.
  std::vector<u32> founders() const;
  /// Without the visits that a later stage dropped. `kept` has the sorted track numbers of the frames that are known.
  /// A track may be left without visits, and is then nobody's relative.
  Lineage keeping(const std::map<int, std::vector<u32>>& kept) const;
  /// Gives each track the number that `numbers` has at its index; 0 drops one without relatives.
  void renumber(const std::vector<u32>& numbers, u32 highest);

  MovieDetections detections;
  Framing framing;
  /// By frame and cell.
  std::vector<std::vector<u32>> ids;
  /// NaN for a cell without a link.
  std::vector<std::vector<float>> linkDoubts;
  std::vector<Track> tracks;
  /// Its objects blink or drift out of focus, so it is no surprise when a track starts or ends.
  bool ofSpots = false;
};

/// What a pass of tracking yields.
struct Tracking {
  Lineage lineage;
  /// The user's corrections that found no cell.
  std::vector<Edit> unapplied;
};

}  // namespace cellreel
