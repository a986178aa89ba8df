#include "core/jobs/report/make_report.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/methods/inspection/movie_check.hpp"

namespace cellreel {
namespace {

Words warningsIn(const Table& frames) {
  MovieCheck check;
  for (std::size_t row = 0; frames.has("warning") && row < frames.rowCount(); ++row)
    if (const double faults = frames.at(row, frames.indexOf("warning")); faults > 0)
      check.faults[static_cast<int>(frames.at(row, frames.indexOf("frame")))] = static_cast<u32>(faults);
  return check.notices();
}

/// A measure is named after a stage, whose id is the user's text.
std::string fileNameOf(std::string name) {
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return letter < ' ' ||
               std::string_view(R"(/\:*?"<>|)").find(static_cast<char>(letter)) != std::string_view::npos;
      },
      '_');
  return name;
}

}  // namespace

Report reportOf(const Study& study) {
  Report report;
  report.origin = study.results.origin;
  addTraces(study, report);
  addComparisons(study, report);
  addDoseResponses(study, report);
  addMigration(study, report);
  addLineages(study, report);
  std::ranges::stable_partition(report.findings,
                                [](const std::string& finding) { return finding.starts_with("EC50"); });
  for (Figure& figure : report.figures) {
    figure.name = fileNameOf(figure.name);
    figure.title = trimmed(figure.title);
  }

  report.warnings = study.notices;
  std::optional<SiteRecord> anyRecord;
  std::map<std::string, Words> sitesByWarning;
  for (int index = 0; index < std::ssize(study.results.frames); ++index) {
    const auto record = recordOf(study, index);
    if (record && (!anyRecord || anyRecord->borrowed)) anyRecord = record;
    const Words& ofOneRun = study.results.columns.notices;
    for (const std::string& warning : record             ? record->notices
                                      : ofOneRun.empty() ? warningsIn(study.results.frames[index])
                                                         : ofOneRun)
      sitesByWarning[warning].emplace_back(study.site(index).title());
  }
  for (const auto& [warning, sites] : sitesByWarning)
    report.warnings.push_back(fmt::format(
        "{}: {}", sites.size() > 1 && sites.size() == study.results.frames.size() ? "All" : joined(sites), warning));
  report.methods = methodsOf(study, report, anyRecord);
  return report;
}

}  // namespace cellreel
