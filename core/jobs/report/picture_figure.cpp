#include <fmt/format.h>

#include "core/jobs/report/make_report.hpp"
#include "core/jobs/report/outlined_frame.hpp"
#include "core/results/report/finishing.hpp"

namespace cellreel {

std::optional<Figure> pictureFigureOf(Engines& engines, const Study& study, const std::stop_token& stop) {
  constexpr int mostPixels = 1024;
  const Design::Group& group = *groupsToShow(study.design).front().group;
  const int site = group.replicates.front().sites.front();
  const auto record = recordOf(study, site);
  if (!record) return {};
  const int frame = clamped(study.choices.pictureFrame.value_or(study.lastFrameOf(site)), 0,
                            study.frameAt(site, study.timeline.times.back()));
  const OutlinedFrame outlined = outlinedFrameOf(engines, *record, frame, stop);
  const auto worker = engines.cpu().backend().makeWorker(Priority::Background);
  const OutlinedSquare tile = middleSquareOf(*worker, outlined, mostPixels);

  Figure figure{.name = pictureName,
                .title = "Picture of " + study.site(site).title(),
                .images = {tile.image},
                .equalScales = true};
  figure.x.range = figure.y.range = {-0.5, 0.5};
  figure.y.reversed = true;
  const double side = tile.pixelsAcross * outlined.pixelSizeUm.value_or(1);
  const double power = std::pow(10, std::floor(std::log10(side / 4)));
  const double bar = power * (side / 4 >= 5 * power ? 5 : side / 4 >= 2 * power ? 2 : 1);
  figure.series.push_back(
      {Figure::Style::ScaleBar, 0xFFFFFF, {{.at = {0.45 - bar / side, 0.45}, .place = {site, frame}}, {{0.45, 0.45}}}});
  const std::string barText = fmt::format("{:g} {}", bar, outlined.pixelSizeUm ? "µm" : "px");
  figure.caption = fmt::format("The middle of frame {}{}. The bar is {}.", frame,
                               outlined.cells ? ", with outlines in orange" : "", barText);
  figure.numbers = {{"name", "frame", "scale_bar"}, {{study.site(site).title(), std::to_string(frame), barText}}};
  return figure;
}

}  // namespace cellreel
