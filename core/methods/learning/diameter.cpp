#include "core/methods/learning/diameter.hpp"

#include <numbers>

#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/ops/evidence_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {
namespace {

/// The middle of the square of this side that shows the most, so that a sparse field's few cells are in it.
Point busiestPlace(Worker& worker, const Frame& frame, double side) {
  constexpr int coarseSide = 400;
  const int factor = greater(2, divideUp(greater(frame.width(), frame.height()), coarseSide));
  const Frame coarse = worker.run(op::Shrink{frame, factor});
  const int reach = clamped(static_cast<int>(side / factor / 5), 1, 60);
  const Frame detail = worker.run(op::Combine{coarse, boxBlur(worker, coarse, reach)});
  const Frame amount = worker.run(op::Absolute{detail});
  const auto amounts = worker.readTable<float>(boxBlur(worker, amount, reach));
  const auto best = static_cast<int>(std::ranges::max_element(amounts) - amounts.begin());
  const int row = best / coarse.width();
  return Point{best % coarse.width() + 0.5, row + 0.5} * factor;
}

/// Whether the steps between pixels are all slight, and mostly on a grid of 8. Enlarged, such blocks look like a sheet.
bool showsOnlyJpegBlocks(Worker& worker, const Frame& frame) {
  constexpr double side = 256;
  const Frame part =
      worker.download(partOf(worker, {frame}, boxAround(busiestPlace(worker, frame, side), side, frame.size())).cells);
  const FloatView values = part.floats();
  std::vector<double> squares(8);
  double greatestStep = 0;
  for (int y = 0; y < part.height(); ++y)
    for (int x = 0; x < (part.width() - 1) / 8 * 8; ++x) {
      const double step = std::abs(values(x + 1, y) - values(x, y));
      squares[x % 8] += step * step;
      greatestStep = greater(greatestStep, step);
    }
  constexpr double slightStep = 32;
  return greatestStep >= 1 && greatestStep < slightStep && std::ranges::max(squares) > 1.3 * median(squares);
}

/// What the network makes of a part of the picture, if it takes the cells to be `assumed` wide.
struct Look {
  Look(Worker& worker, const Frame& weights, const CellPicture& picture, double assumed, double workingSide)
      : scale(workingScaleFor(assumed, picture.cells.size())) {
    constexpr double generous = 0.7;
    const double side = workingSide / scale;
    const op::Box box = boxAround(busiestPlace(worker, picture.cells, side), side, picture.cells.size());
    cells = findCells(worker, weights, partOf(worker, picture, box), {assumed, generous}).cells;
    pixels = static_cast<double>(box.size.pixels());
    for (const FoundCell& cell : cells) area += cell.area;
  }

  /// 0 unless it found cells of a size that it knows well. The network is surest at the right scale.
  double merit() const {
    double confidence = 0;
    for (const FoundCell& cell : cells) confidence += cell.area * cell.confidence;
    const double working = scale * diameterOf(cells);
    if (working < 14 || working > 85 || confidence < 0.5 * area) return 0;
    const auto count = static_cast<double>(cells.size());
    return confidence / area * count / (count + 0.5) * std::pow(area / pixels, 0.1);
  }

  SizeEstimate estimate() const { return {diameterOf(cells), area / pixels, static_cast<double>(cells.size())}; }

  /// A median in which large and sure cells count for more than specks.
  static double diameterOf(std::vector<FoundCell> found) {
    const auto weightOf = [](const FoundCell& cell) { return std::sqrt(cell.area) * std::pow(cell.confidence, 2); };
    std::ranges::sort(found, {}, &FoundCell::area);
    double left = 0;
    for (const FoundCell& cell : found) left += weightOf(cell) / 2;
    for (const FoundCell& cell : found)
      if (left -= weightOf(cell); left <= 0) return 2 * std::sqrt(cell.area / std::numbers::pi);
    return 0;
  }

  double scale;
  /// Of the part, and of the cells in it.
  double pixels = 0;
  double area = 0;
  std::vector<FoundCell> cells;
};

/// All 0 if no scale shows cells.
SizeEstimate roughDiameter(Worker& worker, const Frame& weights, const CellPicture& picture, double likely) {
  constexpr double workingSide = 320;
  constexpr double favourForTheLikely = 1.2;
  const Size size = picture.cells.size();
  const double narrowest = showsOnlyJpegBlocks(worker, picture.cells) ? 24 : 0;
  // What fills the frame is its uneven lighting.
  const double widest = lesser(0.85 * lesser(size.width, size.height), 600.0);
  double bestMerit = 0;
  SizeEstimate best;
  for (const double assumed : {likely, 12.0, 30.0, 70.0, 160.0, 360.0}) {
    if (assumed == 0 || assumed > 1.5 * lesser(size.width, size.height)) continue;
    const Look look(worker, weights, picture, assumed, workingSide);
    const double merit = look.merit() * (assumed == likely ? favourForTheLikely : 1);
    const double found = Look::diameterOf(look.cells);
    if (merit <= bestMerit || found < narrowest || found > widest) continue;
    bestMerit = merit;
    best = look.estimate();
  }
  return best;
}

}  // namespace

op::Box boxAround(Point centre, double side, Size frame) {
  const Size size{lesser(static_cast<int>(side), frame.width), lesser(static_cast<int>(side), frame.height)};
  return {clamped(static_cast<int>(centre.x) - size.width / 2, 0, frame.width - size.width),
          clamped(static_cast<int>(centre.y) - size.height / 2, 0, frame.height - size.height), size};
}

CellPicture partOf(Worker& worker, const CellPicture& picture, op::Box box) {
  const op::PixelMap shift{1, 0, static_cast<float>(box.left), 0, 1, static_cast<float>(box.top)};
  const auto cut = [&](const Frame& frame) { return frame ? worker.run(op::Warp{frame, shift, box.size}) : Frame(); };
  return {cut(picture.cells), cut(picture.nuclei), picture.leastSpan};
}

std::optional<SizeEstimate> estimateDiameter(Worker& worker, const Frame& weights,
                                             const std::vector<CellPicture>& pictures, double likely) {
  std::vector<SizeEstimate> all;
  all.reserve(pictures.size());
  for (const CellPicture& picture : pictures) all.push_back(roughDiameter(worker, weights, picture, likely));
  const std::vector<SizeEstimate> rough = estimatesOfCells(all);
  if (rough.empty()) return {};

  // Of two, the mean could fit neither.
  const auto [assumed, cover, count] = rough.size() == 2 ? rough.front() : medianEstimateOf(rough);
  constexpr double workingSide = 512;
  std::vector<FoundCell> cells;
  for (const CellPicture& picture : pictures)
    std::ranges::copy(Look(worker, weights, picture, assumed, workingSide).cells, std::back_inserter(cells));
  // The second look only refines the first.
  constexpr double farthest = 1.7;
  const double refined = Look::diameterOf(cells);
  const double found = refined > assumed / farthest && refined < assumed * farthest ? refined : assumed;
  constexpr double sameKind = 1.35;
  return SizeEstimate{found > likely / sameKind && found < likely * sameKind ? likely : found, cover, count};
}

}  // namespace cellreel
