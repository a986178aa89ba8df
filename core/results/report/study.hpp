#pragma once

#include <stop_token>

#include "core/results/experiment/stored_results.hpp"
#include "core/results/report/digest.hpp"
#include "core/results/report/report_options.hpp"
#include "core/results/report/timeline.hpp"

namespace cellreel {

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
};

/// An experiment's tables, reduced to what a report shows.
struct Study {
  Study(StoredResults stored, const ReportOptions& options, const std::stop_token& stop = {});

  /// The site's frame that is nearest to one of the timeline's times.
  int frameAt(int site, double time) const;
  int lastFrameOf(int site) const { return frameAt(site, timeline.end()); }
  /// Where a click on a replicate or a well leads.
  CellPlace placeOf(const std::vector<int>& sites) const { return {sites.front(), lastFrameOf(sites.front())}; }
  const Site& site(int index) const { return results.layout.sites[index]; }
  /// Both are in the units that the user has chosen.
  Quantity quantityOf(const Column& column) const;
  Measure shown(const Measure& stored) const;
  bool hasDeaths() const;
  std::vector<Column> comparableColumns() const;

  ReportOptions choices;
  StoredResults results;
  Design design;
  Timeline timeline;
  /// What was asked of the cells, and by site what they gave.
  DigestChoice digested;
  std::vector<SiteDigest> digests;
  std::vector<Measure> measures;
  Words notices;
  /// For results in memory: the JSON of what a batch's record would say.
  Json record;
};

}  // namespace cellreel
