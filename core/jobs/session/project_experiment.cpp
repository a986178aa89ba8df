#include "core/jobs/session/project_experiment.hpp"

#include "core/base/system/machine.hpp"
#include "core/jobs/batch/combined_tables.hpp"
#include "core/results/experiment/batch_index.hpp"

namespace cellreel {
namespace {

/// Results can be computed again, so those that nobody has asked for in months go.
Path folderForResults(const std::string& firstMovie) {
  constexpr std::chrono::days keptFor{90};
  const Path all = stateFolder() / "experiments";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(all, ignored))
    if (const auto written = entry.last_write_time(ignored);
        !ignored && written < std::filesystem::file_time_type::clock::now() - keptFor)
      std::filesystem::remove_all(entry, ignored);
  makeFolder(all);
  return all / checksumOf(resolvedLocation(firstMovie));
}

void fillCalibration(MovieChoice& movie, const Calibration& typed) {
  if (typed == Calibration()) return;
  try {
    const Calibration own = openMovie(movie.location, movie.options)->info().calibration;
    for (const auto value : {&Calibration::pixelSizeUm, &Calibration::frameIntervalS, &Calibration::zStepUm})
      if (!(own.*value) && !(movie.options.calibration.*value)) movie.options.calibration.*value = typed.*value;
  } catch (const Error&) {
    return;  // the batch says why it does not open
  }
}

}  // namespace

Experiment experimentOf(const Project& project) {
  Experiment experiment{.movies = {},
                        .options = {},
                        .recipe = project.recipe,
                        .folder = folderForResults(project.experiment.front().movie.location),
                        .ending = {}};
  experiment.recipe.markup = {};
  experiment.fit = project.view.fit;
  for (const ExperimentMovie& member : project.experiment) {
    Project own = project.at(member);
    fillCalibration(own.movie, project.movie.options.calibration);
    experiment.movies.push_back(own.movie.location);
    // The recipe's numbers of channels are those of the open movie.
    experiment.projects.insert(
        member.movie.location == project.movie.location ? experiment.projects.begin() : experiment.projects.end(), own);
  }
  return experiment;
}

Words runExperiment(const Experiment& experiment, Engines& engines, BackendChoice backend, const Progress& progress,
                    const std::stop_token& stop) {
  const FolderLock lock = prepareBatch(experiment);
  PositionList list = positionsToRun(experiment, stop);
  const auto onPosition = [&](std::size_t index, PositionState state, const Words& messages) {
    if (state == PositionState::Failed)
      list.notices.push_back(list.positions[index].title + ": " + joined(messages, " "));
  };
  runBatch(experiment, list.positions, {&engines}, backend,
           {onPosition, [&](double share) { progress("Measuring the movies", share); }}, stop);
  // The folder's tables would be those of an earlier recipe.
  if (combineTables(experiment, list.positions, stop).size() == list.positions.size())
    throw InputError(joined(list.notices, " "));
  return list.notices;
}

}  // namespace cellreel
