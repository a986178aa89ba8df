#pragma once

#include <stop_token>

#include "core/results/quantity.hpp"
#include "core/results/report/digest.hpp"

namespace cellreel {

enum class Normalisation { None, Start, Control };

struct ReportOptions {
  /// Columns of the tables of frames or cells; empty for those that suit the recipe.
  Words measures;
  /// Conditions by name; empty for those that their names mark.
  std::string control;
  std::string positive;
  Normalisation normalisation = Normalisation::None;
  /// Of the forward migration index: anticlockwise from the right.
  double directionDeg = 0;
  /// In place of those in the tables.
  Conditions conditions;
};

/// One number for each site, in the unit of its title, and normalised as asked.
struct Measure {
  /// It names files.
  std::string name;
  std::string title;
  std::vector<Spread> bySite;
  /// When it was taken, or nothing if it holds for the whole movie.
  std::string when{};
  /// If it is a column of the tables of frames: its value in each site at each of the study's times.
  std::vector<std::vector<double>> overTime{};

  std::vector<double> means() const;
};

/// An experiment's tables, reduced to what a report shows.
struct Study {
  /// `results` is a batch's folder, or a table of cells.
  Study(const Path& results, const ReportOptions& options, const std::stop_token& stop = {});

  /// The site's frame that is nearest to a time, in the unit of `times`.
  int frameAt(int site, double when) const;

  /// The folder of the tables.
  Path folder;
  ReportOptions choices;
  Layout layout;
  std::optional<Design> design;
  /// By site: its table of frames, its own folder if a batch made it, and the digest of its cells.
  std::vector<Table> frames;
  std::vector<Path> siteFolders;
  std::vector<SiteDigest> digests;

  bool timed = false;
  TimeUnit time;
  /// In that unit: the frames' times, and the last that nearly all sites reach.
  std::vector<double> times;
  double endTime = 0;
  /// "um" or "px"
  std::string lengthUnit;
  std::vector<Measure> measures;
  /// Every column that could be a measure.
  Words columns;
  Words notices;
};

}  // namespace cellreel
