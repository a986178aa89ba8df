#include "core/jobs/api/cellreel.hpp"

#include "core/engine/engines.hpp"
#include "core/formats/open_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "core/jobs/export/result_recipe.hpp"

namespace cellreel::api {

Report run(const Job& job) {
  Recipe recipe = loadRecipeOrResult(job.recipe);
  for (const std::string& setting : job.settings) recipe.apply(setting);
  MovieOptions options;
  options.position = job.position;
  const Source source(openMovie(job.movie, options), Selection{job.channel, {}}.orElse(recipe.selection));
  const Engines engines([] { return GpuProbe(); }, {.threads = job.threads});
  const ExportRequest request{.source = source,
                              .recipe = recipe,
                              .path = job.out,
                              .overwrite = job.overwrite,
                              .table = job.table,
                              .ctc = job.ctc};
  const ExportReport exported = exportMovie(engines.cpu(), request);
  Report report{exported.frames, exported.notices, exported.derived, {}};
  if (exported.tables.empty()) return report;
  const Table& frames = exported.tables.front().frames;
  for (const std::string& column : namesOf(frames.columns)) report.byFrame[column] = frames.column(column);
  return report;
}

}  // namespace cellreel::api
