#include "core/methods/tracking/migration.hpp"
#include "core/stages/assays/following.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

ColumnLists diffusionColumns(const AssaySetting& setting) {
  const Lengths& lengths = setting.lengths;
  return {.tracks = {Column(fmt::format("diffusion_{}_per_{}", lengths.areaUnit(), lengths.timed ? "s" : "frame"),
                            "diffusion coefficient", ColumnUnit::rate(lengths.sign + "²", lengths.timed))
                         .asUsual()}};
}

TrackValues tabulateDiffusion(const TrackRun& run) {
  TrackValues values;
  for (u32 id = 1;
       const Walk& walk : run.lineage != nullptr ? walksOf(*run.lineage, run.movie, run.range) : std::vector<Walk>())
    values.rows[id++] = {diffusionOf(walk, run.movie.isVolume ? 3 : 2)};
  return values;
}

}  // namespace

std::vector<StageType> diffusionStages() {
  return {
      {.name = "diffusion",
       .title = "Diffusion",
       .family = "Assays",
       .help = "Gives each tracked particle's diffusion coefficient.",
       .definition =
           "The labels pass unchanged. D is (the mean square of a step + 2 × the mean product of each step with the "
           "next) / "
           "(4 × the interval), or 6 × in a volume, which errors of place and blur leave unchanged. It takes about a "
           "dozen frames. A short "
           "track's value may be below 0, and the mean of many is right.",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .analyses = {checkingTracks()},
       .assays = {{.columns = diffusionColumns, .ofTracks = tabulateDiffusion}},
       .ports = {.tables = true},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
