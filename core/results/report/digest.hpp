#pragma once

#include <map>
#include <set>

#include "core/base/table.hpp"
#include "core/methods/tracking/migration.hpp"
#include "core/results/experiment/course.hpp"
#include "core/results/report/trace_sheet.hpp"

namespace cellreel {

constexpr std::size_t mostFamiliesDrawn = 12;

/// At most so many, evenly spaced.
template <class T>
std::vector<T> thinned(const std::vector<T>& all, std::size_t most) {
  std::vector<T> few(lesser(most, all.size()));
  for (std::size_t index = 0; index < few.size(); ++index) few[index] = all[index * all.size() / few.size()];
  return few;
}

/// A cell in a site's tables.
struct CellPlace {
  int site = -1;
  int frame = 0;
  u32 label = 0;
};

/// A measure in one site: its mean, and a few of the cells' own values.
struct Spread {
  double mean = NAN;
  std::vector<std::pair<double, CellPlace>> samples{};
};

/// Of the finite values.
Spread spreadOf(std::vector<std::pair<double, CellPlace>> cells);

struct FamilyMember {
  u32 label = 0;
  /// Its mother's index in the family, or -1.
  int mother = -1;
  int firstFrame = 0;
  double start = 0;
  double end = 0;
  bool dies = false;
};

/// What a report keeps of one site's cells, so that a plate's need never be in memory together.
struct SiteDigest {
  /// By the name of a column, or of what the tracks give.
  std::map<std::string, Spread> spreads;
  /// Of tracked cells. Times are in seconds or frames.
  Course squaredDisplacement;
  Course directionCorrelation;
  /// The share of the turns, against their angle.
  Course turns;
  /// A few tracks, each from its own start.
  std::vector<std::pair<CellPlace, std::vector<Point>>> walks;
  /// The chosen families, or else the largest. Mothers come before their daughters.
  std::vector<std::vector<FamilyMember>> families;
  /// In percent: the chance to be alive since the movie's start, and not to have divided since birth. Each is empty if
  /// no cell is followed for it.
  Course alive;
  Course undivided;
  /// By column: the mean of mothers before their division, and of their daughters from then on.
  std::map<std::string, Course> aroundDivision;
  /// By column, with the cells that respond first at the top.
  std::map<std::string, TraceSheet> traces;
};

struct DigestChoice {
  /// The columns of the cells that are wanted, and the frame in which their spread is taken.
  std::vector<Column> columns{};
  int frame = 0;
  /// Lengths are in micrometres, and times in seconds.
  bool calibrated = false;
  bool timed = false;
  double directionDeg = 0;
  /// The columns of the cells to follow one by one, and those of the tracks that are wanted.
  std::vector<Column> traced{};
  std::vector<Column> ofTracks{};
  /// The tracks are of cells that move, and not only numbers that stay.
  bool migrates = false;
  /// Any cell of each family to draw; nothing for the largest.
  std::optional<std::set<u32>> families{};

  std::string lengthEnding() const { return calibrated ? "um" : "px"; }
};

/// The columns of the cells that `digestOf` needs.
std::vector<Column> columnsToDigest(const DigestChoice& choice);

/// What the tracks give.
struct TrackMeasures {
  explicit TrackMeasures(const DigestChoice& choice);
  std::vector<Column> all() const { return {speed, exponent, persistence, turning, forward, cycle, survival}; }

  Column speed;
  Column exponent;
  Column persistence;
  Column turning;
  Column forward;
  Column cycle;
  Column survival;
};

/// `tracks` has no rows unless the cells keep their numbers.
SiteDigest digestOf(int site, const Table& cells, const Table& frames, const Table& tracks, const DigestChoice& choice);

/// The part of that for cells that move.
void digestTracks(int site, const Table& cells, const Table& frames, const Table& tracks, const DigestChoice& choice,
                  SiteDigest& digest);

}  // namespace cellreel
