#pragma once

#include "core/engine/engines.hpp"
#include "core/jobs/report/site_record.hpp"
#include "core/results/report/report.hpp"

namespace cellreel {

/// All but the contact sheets, which need the movies.
Report reportOf(const Study& study);
/// Each replicate's outlines at the time of the comparison. There are none without a batch's records.
std::vector<Figure> contactSheetsOf(Engines& engines, const Study& study, const std::stop_token& stop = {});
/// A paragraph for a paper. `record` is that of any site, or nothing.
std::string methodsOf(const Study& study, const Report& report, const std::optional<SiteRecord>& record);

}  // namespace cellreel
