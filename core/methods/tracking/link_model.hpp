#pragma once

#include <array>
#include <optional>

#include "core/methods/tracking/detections.hpp"

namespace cellreel {

/// Student's t with three degrees of freedom, since cells and their outlines sometimes jump.
struct Variation {
  double middle = 0;
  double scale = 1;

  double densityAt(double value) const;
  /// From these values, and from itself as far as they are few.
  Variation refitted(std::vector<double> values, double leastScale) const;
  /// The same for values that are as likely to have either sign.
  Variation refittedAroundZero(std::vector<double> values, double leastScale) const;
};

/// The same in two dimensions.
double densityInAPlane(double distance, double scale);

/// A detection in the terms in which it is compared.
struct Silhouette {
  /// The centre of a cell that the border cuts lies farther out, if the whole is of this diameter.
  Silhouette(const Detection& cell, Size frame, double usualDiameter);

  Point centre;
  double area;
  double logArea;
  double diameter;
  double length;
  double stretch;
  double brightness;
  /// Of length 1, along the major axis.
  Point axis;
  bool isCut = false;
};

/// How a cell differs from one frame to the next.
struct ShapeChange {
  ShapeChange(const Silhouette& from, const Silhouette& to);

  double growth;
  double stretching;
  double brightening;
  /// The sine of the angle between the axes, and how well those are defined.
  double turn;
  double stretch;
};

/// How two daughters differ from their mother and from each other.
struct Cleavage {
  Cleavage(const Silhouette& mother, Point expected, const Silhouette& first, const Silhouette& second);

  /// The daughters' centre, how far it lies from where the mother was expected, and her diameter.
  Point centre;
  double miss;
  double diameter;
  double motherSize;
  /// Logarithms: of their area over hers, of one's over the other's, and of their distance over her length.
  double growth;
  double inequality;
  double parting;
  double distance;
  /// From the mother, and then from each daughter, to the line between the daughters.
  std::array<ShapeChange, 3> alignments;
  std::array<double, 2> stretchings;
  /// From her to their mean, and from one to the other.
  std::array<double, 2> brightenings;
};

/// What is known of where a cell will be. Each is a step for one frame.
struct Leads {
  /// Its own last steps, those of its neighbours, and how far those are now off what was expected of them.
  std::array<Point, 3> steps{};
  /// The length in which misses count, since fast cells miss by more.
  double unit = 1;
};

/// How far cells end up from where they are expected.
struct Forecast {
  std::array<double, 3> weights{};
  double along = 1;
  double across = 1;

  Point stepOf(const Leads& leads) const;
  double scale() const { return std::sqrt(along * across); }
  /// For each px². `unit` scales the miss.
  double densityAt(Point miss, const Silhouette& cell, double unit) const;
};

/// How cells divide. By default it is vague enough for nuclei, which may be as large as their mother, and for rods.
struct DivisionModel {
  /// `all` are the scatters of all cells' sizes and stretches. `slack` is how far any cell misses its expected place.
  double oddsOf(const Cleavage& cleavage, const std::array<Variation, 2>& all, double slack) const;
  DivisionModel refitted(const std::vector<Cleavage>& cleavages, const Variation& size) const;

  std::optional<Variation> motherSize{};
  Variation growth{0.3, 0.3};
  Variation inequality{0, 0.2};
  Variation parting{-0.1, 0.35};
  Variation stretching{-0.1, 0.4};
  std::array<Variation, 2> alignment{{{0, 1}, {0, 2}}};
  Variation offCentre{0, 0.15};
  /// Of divisions in which one daughter is much nearer to her mother's place than the other.
  double lopsidedShare = 0.05;
};

/// What trial links have shown.
struct LinkEvidence {
  struct Step {
    Leads leads;
    Point taken;
    Silhouette cell;
  };
  /// Of cells without and with steps of their own.
  std::array<std::vector<Step>, 2> steps;
  std::vector<ShapeChange> changes;
  std::vector<Cleavage> cleavages;
  std::vector<double> sizes;
  std::vector<double> stretches;
  std::vector<double> brightnesses;
  /// Away from the border: cells, those of them that are new, and those that are not in the next frame.
  double cells = 0;
  double starts = 0;
  double ends = 0;

  void add(const LinkEvidence& more);
};

/// How the cells of one movie move, change, divide, come and go. It starts vague, and is refitted to the movie's links.
struct LinkModel {
  /// `step` is the cells' usual one, in the units of `Leads`.
  LinkModel(double area, double step, double persistence);

  /// The density of a cell's place, times how much likelier its looks are for this link than for a new cell. A wrong
  /// outline, or one that the border cuts, may have any shape, and its centre is less sure.
  double oddsOf(const ShapeChange& change, double ofItsPlace, double ofAnyPlaceNear, bool mayBeCut) const;
  /// The same for two daughters, with the chance of the division and the densities of their places.
  double oddsOf(const Cleavage& cleavage, double slack) const;
  /// For a daughter whose sister goes on just as their mother would have.
  double oddsOfASister(const Cleavage& cleavage) const;
  /// From each frame to the next, as bacteria do.
  bool growsVisibly() const;
  /// In frames. Only cells that double their area very fast can divide again within four.
  int shortestCycle() const;
  LinkModel refitted(const LinkEvidence& evidence) const;
  /// It is worth linking a frame again, once the neighbours' steps are known.
  bool neighboursTell() const { return informed[1].scale() < 0.85 * blind[1].scale(); }

  /// Before and after a first look at the frame, each for cells without and with steps of their own.
  std::array<Forecast, 2> blind;
  std::array<Forecast, 2> informed;
  /// The shares of cells that are new, that are lacking in the next frame, that divide, and whose outline is wrong.
  double startShare = 0.02;
  double endShare = 0.02;
  double divisionShare = 0.01;
  double mistakeShare = 0.05;
  /// Of all cells.
  Variation size;
  Variation stretch{0, 0.4};

  Variation growth{0, 0.12};
  Variation stretching{0, 0.15};
  Variation turn{0, 0.3};

  DivisionModel division;
  /// Nothing until they are learned, and for a movie of labels.
  std::optional<Variation> brightness;
  Variation brightening;

 private:
  /// A cell may always flash or fade. `slack` widens what is usual.
  double oddsOfBrightening(double change, double slack) const;
  double oddsOfLooks(const ShapeChange& change) const;
  double oddsOfAMistake(const ShapeChange& change) const;
};

}  // namespace cellreel
