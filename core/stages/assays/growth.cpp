#include "core/methods/measuring/rod_size.hpp"
#include "core/methods/statistics/line_fit.hpp"
#include "core/methods/tracking/lineage.hpp"
#include "core/stages/assays/following.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

ColumnLists growthColumns(const AssaySetting& setting) {
  const Lengths& lengths = setting.lengths;
  const auto sizeAt = [&](const std::string& moment) {
    return setting.arguments.is("of", "length") ? lengths.length(moment + "_length", "length at " + moment)
                                                : lengths.size(moment + "_", "", " at " + moment);
  };
  return {.tracks = {Column(lengths.timed ? "growth_rate_per_s" : "growth_rate_per_frame", "growth rate",
                            ColumnUnit::rate("1", lengths.timed))
                         .asUsual(),
                     sizeAt("birth"), sizeAt("division").asUsual()}};
}

/// In pixels' widths, where they are `aspect` times as high.
double majorAxisOf(const Detection& cell, double aspect) {
  // The variances and the covariance, as multiples of those of a disk of the same area.
  const double stretch = cell.stretch.length();
  const Point uneven = stretch > 0 ? cell.stretch * (std::sinh(stretch) / stretch) : Point();
  const double xx = std::cosh(stretch) + uneven.x;
  const double yy = (std::cosh(stretch) - uneven.x) * aspect * aspect;
  return cell.diameter() * std::sqrt((xx + yy) / 2 + std::hypot((xx - yy) / 2, uneven.y * aspect));
}

TrackValues tabulateGrowth(const TrackRun& run) {
  constexpr std::size_t fewestPoints = 3;
  TrackValues values;
  if (run.lineage == nullptr) return values;
  const Lineage& lineage = *run.lineage;
  const Lengths lengths(run.movie, lineage.framing.step);
  const auto sizeOf = [&](Visit visit) -> double {
    const Detection& cell = lineage.cell(visit);
    if (!run.range.contains(visit.frame) || cell.filledIn || cell.isCutBy(lineage.framing.size)) return NAN;
    // The moments of a rod are those of a slightly larger ellipse.
    constexpr double excessOfARod = 1.015;
    if (!run.arguments.is("of", "length")) return lengths.sizePerPixel() * cell.area;
    if (lengths.ofVolumes())
      throw InputError(
          "Growth in length is for flat rods. In a volume, let it be of the area, which is then the volume.");
    return lengths.perPixel *
           RodSize(cell.area * lengths.aspect, excessOfARod * majorAxisOf(cell, lengths.aspect)).length;
  };
  for (u32 id = 1; id <= lineage.tracks.size(); ++id) {
    if (!lineage.has(id)) continue;
    const Track& track = lineage.track(id);
    std::vector<Point> points;
    for (const Visit visit : track.visits)
      if (const double size = sizeOf(visit); std::isfinite(size) && (!track.death || visit < track.death))
        points.push_back({run.movie.timeOf(visit.frame).value_or(visit.frame), std::log(size)});
    values.rows[id] = {points.size() < fewestPoints ? NAN : LineFit(points).slope,
                       track.parent == 0 ? NAN : sizeOf(track.visits.front()),
                       track.daughters.empty() ? NAN : sizeOf(track.visits.back())};
  }
  return values;
}

}  // namespace

std::vector<StageType> growthStages() {
  return {
      {.name = "growth",
       .title = "Growth",
       .family = "Assays",
       .help = "Gives each tracked cell's growth rate, and its size at birth and at division.",
       .definition = "The labels pass unchanged. The rate is the slope of the logarithm of the size against time, so "
                     "the size doubles in "
                     "ln 2 / rate. It takes three frames in which the border does not cut the cell.",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters = {Parameter::choice("of", {"area", "length"}, "The size that grows. The length is that of a rod.")
                          .called("size that grows")},
       .analyses = {checkingTracks()},
       .assays = {{.columns = growthColumns, .ofTracks = tabulateGrowth}},
       .ports = {.tables = true},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
