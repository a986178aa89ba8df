#pragma once

#include "core/engine/engines.hpp"
#include "core/jobs/report/site_record.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {

/// `measures` are those of the project's movie.
Study studyOfOneMovie(const Project& project, const MovieInfo& info, std::shared_ptr<const MovieMeasures> measures,
                      const std::stop_token& stop = {});
/// Measures a project's movie, or all of its experiment.
Study studyOfProject(Engines& engines, BackendChoice backend, const Project& project, const Progress& progress,
                     const std::stop_token& stop);
/// `pictures` need the movies, and so may be left for a second call.
Report reportOf(const Study& study, const std::vector<Figure>& pictures = {});
/// The contact sheets, and one picture for a figure.
std::vector<Figure> picturesOf(Engines& engines, const Study& study, const std::stop_token& stop = {});
/// The first group's first movie, with a scale bar. Nothing if the results do not say where it is.
std::optional<Figure> pictureFigureOf(Engines& engines, const Study& study, const std::stop_token& stop);
/// Each replicate's outlines at the time of the comparison. There are none without a batch's records.
std::vector<Figure> contactSheetsOf(Engines& engines, const Study& study, const std::stop_token& stop = {});
/// A paragraph for a paper. `record` is that of any site, or nothing.
std::string methodsOf(const Study& study, const Report& report, const std::optional<SiteRecord>& record);

}  // namespace cellreel
