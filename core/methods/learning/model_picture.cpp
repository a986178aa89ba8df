#include "core/methods/learning/model_picture.hpp"

#include <opencv2/imgproc.hpp>

#include "core/methods/learning/label_boxes.hpp"
#include "core/methods/learning/model.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

constexpr int portraitSide = 48;

struct Sitter {
  const Example* example;
  u32 label;
  cv::Rect box;
};

cv::Mat portraitOf(const Sitter& cell) {
  const Size frame = cell.example->labels.size();
  const int side = std::min({greater(cell.box.width, cell.box.height) * 3 / 2 + 2, frame.width, frame.height});
  const cv::Point corner = (cell.box.tl() + cell.box.br() - cv::Point(side, side)) / 2;
  const cv::Rect around(clamped(corner.x, 0, frame.width - side), clamped(corner.y, 0, frame.height - side), side,
                        side);
  const auto fitted = [&](const cv::Mat& patch) {
    cv::Mat values;
    patch.convertTo(values, CV_32F);
    values.setTo(0, cv::abs(values) > std::numeric_limits<float>::max());
    cv::patchNaNs(values);
    cv::resize(values, values, {portraitSide, portraitSide}, 0, 0,
               side > portraitSide ? cv::INTER_AREA : cv::INTER_LINEAR);
    return values;
  };
  const cv::Mat greys = fitted(matOf(cell.example->picture.cells)(around));
  const cv::Mat inside = fitted(matOf(cell.example->labels)(around) == cell.label) > 127;

  // A bright speck beside a faint cell must not set the contrast.
  std::vector<float> sorted(greys.begin<float>(), greys.end<float>());
  std::ranges::sort(sorted);
  const double low = sorted[sorted.size() / 50];
  const double gain = (modelPictureOutline - 1) / greater(sorted[sorted.size() * 19 / 20] - low, 1e-20);
  cv::Mat portrait;
  cv::Mat(greys - low).convertTo(portrait, CV_8U, gain);
  portrait = cv::min(portrait, modelPictureOutline - 1);
  cv::Mat grown;
  cv::dilate(inside, grown, {});
  portrait.setTo(modelPictureOutline, grown != inside);
  return portrait;
}

}  // namespace

Frame pictureOfDrawnCells(const std::vector<Example>& examples) {
  std::vector<Sitter> cells;
  for (const Example& example : examples)
    for (const auto& [label, box] : boxesOfLabels(example.labels)) cells.push_back({&example, label, box});

  Frame picture = Frame::onHost(modelPictureSize, PixelType::U8);
  std::ranges::fill(picture.values<u8>(), 0);
  constexpr int across = modelPictureSize.width / portraitSide;
  const int shown = lesser(static_cast<int>(cells.size()), across * (modelPictureSize.height / portraitSide));
  for (int place = 0; place < shown; ++place) {
    const cv::Rect tile(place % across * portraitSide, place / across * portraitSide, portraitSide, portraitSide);
    portraitOf(cells[place * cells.size() / shown]).copyTo(matOf(picture)(tile));
  }
  return picture;
}

}  // namespace cellreel
