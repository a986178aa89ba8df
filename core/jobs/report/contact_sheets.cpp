#include <fmt/format.h>

#include "core/jobs/report/make_report.hpp"
#include "core/jobs/report/outlined_frame.hpp"

namespace cellreel {

std::vector<Figure> contactSheetsOf(Engines& engines, const Study& study, const std::stop_token& stop) {
  constexpr int mostPixels = 320;
  constexpr int columns = 6;
  constexpr int perSheet = 6 * columns;
  constexpr double rowHeight = 1.2;
  std::vector<std::pair<const Design::Group*, const Replicate*>> all;
  for (const Design::Group& group : study.design.groups)
    for (const Replicate& replicate : group.replicates)
      if (!study.results.siteFolders[replicate.sites.front()].empty()) all.emplace_back(&group, &replicate);

  const auto worker = engines.cpu().backend().makeWorker(Priority::Background);
  const int across = lesser(columns, greater(2, static_cast<int>(all.size())));
  std::vector<Figure> sheets;
  for (int index = 0; const auto& [group, replicate] : all) {
    throwIfStopped(stop);
    const int place = index++ % perSheet;
    if (place == 0)
      sheets.push_back({.name = std::ssize(all) > perSheet ? fmt::format("outlines-{}", sheets.size() + 1) : "outlines",
                        .title = "Outlines"});
    Figure& sheet = sheets.back();
    const int row = place / across;
    const Point at{1.03 * (place % across), rowHeight * row};
    const int site = replicate->sites.front();
    const int frame = study.lastFrameOf(site);
    std::string failure;
    try {
      const auto record = recordOf(study, site);
      if (!record) throw InputError("Its record is missing.");
      sheet.images.push_back(middleSquareOf(*worker, outlinedFrameOf(engines, *record, frame, stop), mostPixels).image);
      sheet.images.back().at = at;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      failure = error.what();
      sheet.labels.emplace_back(at, "cannot be read");
    }
    sheet.series.push_back({Figure::Style::Tile, 0xEEEEEE, {{.at = at, .place = {site, frame}}}});
    sheet.labels.emplace_back(at + Point{0, 0.59}, group->title() == replicate->name
                                                       ? replicate->name
                                                       : replicate->name + " " + group->title());
    sheet.numbers.columns = {"name", "condition", "frame", "count", "note"};
    sheet.numbers.rows.push_back({replicate->name, group->title(), std::to_string(frame),
                                  numberText(courseOf(study.results.frames[site], "count", false).at(frame)), failure});
    sheet.x.range = {-0.5, 1.03 * (across - 1) + 0.5};
    sheet.y.range = {-0.5, at.y + 0.7};
    sheet.y.reversed = sheet.equalScales = true;
    sheet.caption =
        fmt::format("The middle of the first field of {}, at the time of the comparison. Each has its own contrast.",
                    countText({place + 1}, study.design));
  }
  return sheets;
}

}  // namespace cellreel
