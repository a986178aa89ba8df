#include "ui/figures/report_folder.hpp"

#include <list>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/formats/binary_file.hpp"
#include "ui/figures/figure_files.hpp"
#include "ui/figures/report_pages.hpp"

namespace cellreel::ui {
namespace {

constexpr const char* listName = "cellreel-report.json";

/// Empty if the folder has no report.
Json listIn(const Path& folder) {
  if (!isThere(folder / listName)) return Json::object();
  return parseJson(readTextFile(folder / listName, "report's list of files", maxMetadataBytes));
}

std::set<std::string> filesOfTheEarlierReport(const Path& folder) {
  std::set<std::string> names;
  for (const Json& name : listIn(folder).value("files", Json::array()))
    if (name.is_string()) names.insert(Path(name.get<std::string>()).filename().string());
  return names;
}

std::string listText(const Report& report, const std::set<std::string>& names) {
  return jsonText({{"version", 1}, {"files", names}, {"results", report.origin}}) + "\n";
}

}  // namespace

void writeReport(const Report& report, const Path& folder, const std::function<void(double share)>& onProgress) {
  std::map<std::string, std::string> texts{{"methods.txt", report.methods + "\n"},
                                           {"statistics.csv", report.statistics.csv()}};
  if (!report.doseResponses.rows.empty()) texts["dose-response.csv"] = report.doseResponses.csv();
  if (!report.twoWay.rows.empty()) texts["two-way.csv"] = report.twoWay.csv();
  if (!report.warnings.empty()) texts["warnings.txt"] = joined(report.warnings, "\n") + "\n";
  std::set<std::string> names{"report.pdf"};
  for (const auto& [name, text] : texts) names.insert(name);
  for (const Figure& figure : report.figures)
    for (const char* ending : figureEndings) names.insert(figure.name + ending);

  std::set<std::string> claimed = filesOfTheEarlierReport(folder);
  for (const std::string& name : names)
    if (claimed.insert(name).second && isThere(folder / name))
      throw IoError(inQuotes(folder / name) + " exists, and no report wrote it. Choose another folder.");
  makeFolder(folder);
  // The list comes first, so that no file of a report ever passes for the user's.
  std::list<PendingFile> files;
  const auto add = [&](const std::string& name, const std::string& bytes) {
    files.emplace_back(folder / name, true).write(bytes);
  };
  add(listName, listText(report, claimed));
  for (const auto& [name, text] : texts) add(name, text);
  ReportPages pages(report);
  for (double done = 0; const Figure& figure : report.figures) {
    onProgress(done++ / static_cast<double>(report.figures.size()));
    const FigureDrawing drawing(figure, figure.widthMm);
    for (const char* ending : figureEndings) add(figure.name + ending, fileOf(figure, drawing, ending));
    pages.add(figure, done > static_cast<double>(report.answeringFigures));
  }
  add("report.pdf", pages.finish());
  for (PendingFile& file : files) file.commit();
  for (const std::string& name : claimed)
    if (std::error_code ignored; !names.contains(name)) std::filesystem::remove(folder / name, ignored);
  writeTextFile(folder / listName, listText(report, names));
}

bool holdsAnotherReport(const Path& folder, const Report& report) {
  const Json list = listIn(folder);
  return !list.empty() && list.value("results", Json()) != report.origin;
}

}  // namespace cellreel::ui
