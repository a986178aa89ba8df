#pragma once

#include <stop_token>

#include "core/results/experiment/stored_results.hpp"
#include "core/results/report/digest.hpp"
#include "core/results/report/timeline.hpp"

namespace cellreel {

enum class Normalisation { None, Start, Control };

struct ReportOptions {
  /// Columns of the tables of frames or cells; empty for those that suit the recipe.
  Words measures{};
  /// Conditions by name; empty for those that their names mark.
  std::string control{};
  std::string positive{};
  Normalisation normalisation = Normalisation::None;
  /// Of the forward migration index: anticlockwise from the right.
  double directionDeg = 0;
  /// In place of those in the tables.
  Conditions conditions{};
  /// Every measure of the frames and every rate, not only the usual ones.
  bool everyMeasure = false;
  /// The families to draw, each by any of its cells: "12" in every movie, or "B02:12" in one. Empty for the largest.
  Words families{};
};

/// One number for each site, in the unit of its column.
struct Measure {
  /// Its name names files. After normalising, its unit says to what.
  Column column;
  std::vector<Spread> bySite{};
  /// When it was taken, or nothing if it holds for the whole movie.
  std::string when{};
  /// If it is a column of the tables of frames: its value in each site at each of the study's times.
  std::vector<std::vector<double>> overTime{};
  bool normalised = false;

  std::vector<double> means() const;
  /// With its unit.
  std::string title() const { return column.shownIn({}).title; }
  std::string titleWithTime() const { return title() + " " + when; }
  /// In the units that people are shown.
  Measure shownIn(const TimeUnit& time) const;
};

/// An experiment's tables, reduced to what a report shows.
struct Study {
  /// `path` is a batch's folder, or a table of cells.
  Study(const Path& path, const ReportOptions& options, const std::stop_token& stop = {});

  /// The site's frame that is nearest to one of the timeline's times.
  int frameAt(int site, double time) const;
  int lastFrameOf(int site) const { return frameAt(site, timeline.end()); }
  /// Where a click on a replicate or a well leads.
  CellPlace placeOf(const std::vector<int>& sites) const { return {sites.front(), lastFrameOf(sites.front())}; }
  const Site& site(int index) const { return results.layout.sites[index]; }
  bool hasDeaths() const;
  /// The names of the columns that could be compared.
  Words measureNames() const;

  ReportOptions choices;
  StoredResults results;
  Design design;
  Timeline timeline;
  /// What was asked of the cells, and by site what they gave.
  DigestChoice digested;
  std::vector<SiteDigest> digests;
  std::vector<Measure> measures;
  Words notices;
};

}  // namespace cellreel
