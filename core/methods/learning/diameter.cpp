#include "core/methods/learning/diameter.hpp"

#include "core/base/disk.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/learning/size_trial.hpp"

namespace cellreel {
namespace {

/// Whether the steps between pixels are all slight, and mostly on a grid of 8. Enlarged, such blocks look like a sheet.
bool showsOnlyJpegBlocks(Worker& worker, const Frame& frame) {
  constexpr double side = 256;
  const Frame part = partOf(worker, {frame}, boxAround(busiestPlace(worker, frame, side), side, frame.size())).cells;
  const std::vector<float> pixels = worker.readTable<float>(part);
  const View<const float> values{pixels.data(), part.size()};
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

constexpr double trialSide = 288;

/// One size of the ladder, at which the cells came out about as wide as was assumed.
struct Rung {
  SizeTrial trial;
  Point middle;
  SizeEstimate found;
  /// With a mirrored view at the next size. Real cells are the same in both.
  double agreement = 0;
  double merit = 0;
};

std::vector<Rung> soundRungs(Worker& worker, const Frame& weights, const CellPicture& picture, double likely) {
  constexpr double step = CheckedTrial::step;
  constexpr double favourForTheLikely = 1.2;
  const Size size = picture.cells.size();
  const double narrowest = showsOnlyJpegBlocks(worker, picture.cells) ? 24 : 0;
  // What fills the frame is its uneven lighting.
  const double widest = lesser(0.85 * lesser(size.width, size.height), 600.0);
  std::vector<Rung> rungs;
  for (int number = 0; 10 * std::pow(step, number) < lesser(1.5 * widest, 350.0); ++number) {
    const double assumed = 10 * std::pow(step, number);
    const auto [middle, trial, both] =
        CheckedTrial(worker, weights, picture, assumed, trialSide, [&](const SizeEstimate& found) {
          return found.diameter >= greater(0.55 * assumed, narrowest) && found.diameter <= lesser(2 * assumed, widest);
        });
    const SizeEstimate found = trial.estimate();
    // Cells outnumber their colonies and tiles, while their own parts seldom come out the same twice.
    const double merit = both.quality() * both.cells / (both.cells + 1) * std::pow(found.count, 0.15);
    const bool isLikely = found.diameter > likely / step && found.diameter < likely * step;
    if (both.quality() > 0.3)
      rungs.push_back({trial, middle, found, both.quality(), isLikely ? favourForTheLikely * merit : merit});
  }
  std::ranges::sort(rungs, std::greater(), &Rung::merit);
  return rungs;
}

/// The diameter of other objects that look like cells as well, as nuclei do within cells; or 0. Colonies, tiles and
/// organelles lie further off.
double rivalAmong(const std::vector<Rung>& rungs) {
  const auto other = std::ranges::find_if(rungs, [&best = rungs.front()](const Rung& rung) {
    const auto [small, large] = std::minmax(rung.found.diameter, best.found.diameter);
    return large > 2 * small && large < 4 * small && small >= narrowestKind && rung.found.count >= 3 &&
           rung.agreement > 0.7 && rung.merit > 0.7 * best.merit;
  });
  return other == rungs.end() ? 0 : other->found.diameter;
}

/// The diameter of many far smaller cells that lie between the rung's, which its own scale takes for specks; or 0.
double smallCellsBeside(Worker& worker, const Frame& weights, const CellPicture& picture, const Rung& rung) {
  const double widest = rung.found.diameter / kindsApart;
  if (widest < narrowestKind) return 0;
  const SizeTrial closer(worker, weights, picture, widest, rung.middle, 1.5 * trialSide, false);
  std::vector<FoundCell> small = closer.found.cells;
  const auto widthOf = [](const FoundCell& cell) { return diameterOfDisk(cell.area); };
  const auto large =
      static_cast<double>(std::erase_if(small, [&](const FoundCell& cell) { return widthOf(cell) > widest; }));
  std::erase_if(small, [&](const FoundCell& cell) { return widthOf(cell) < narrowestKind || cell.confidence < 0.8; });
  if (static_cast<double>(small.size()) < greater(large, 5.0)) return 0;
  // If the large cells have fallen apart, the small ones are their pieces.
  return large > 0 && Agreement(worker, closer, rung.trial).twins >= 0.7 * large ? diameterOf(small) : 0;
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

PictureSize chooseSize(Worker& worker, const Frame& weights, const CellPicture& picture, double likely) {
  const std::vector<Rung> rungs = soundRungs(worker, weights, picture, likely);
  if (rungs.empty()) return {};
  const Rung& best = rungs.front();
  PictureSize size{best.found};
  if (const double small = smallCellsBeside(worker, weights, picture, best); small > 0) {
    // The network finds both kinds at the size between them.
    size.diameter = std::sqrt(small * size.diameter);
    return size;
  }
  size.rival = rivalAmong(rungs);
  // A wider look refines the size.
  constexpr double farthest = 1.7;
  const double refined =
      diameterOf(SizeTrial(worker, weights, picture, size.diameter, best.middle, 1.5 * trialSide, false).found.cells);
  if (refined > size.diameter / farthest && refined < size.diameter * farthest) size.diameter = refined;
  return size;
}

std::optional<PictureSize> commonSize(const std::vector<PictureSize>& sizes, double likely) {
  const std::vector<SizeEstimate> ofCells = estimatesOfCells({sizes.begin(), sizes.end()});
  if (ofCells.empty()) return {};
  // Of two, the mean could fit neither.
  PictureSize common{ofCells.size() == 2 ? ofCells.front() : medianEstimateOf(ofCells)};
  constexpr double sameKind = 1.35;
  if (common.diameter > likely / sameKind && common.diameter < likely * sameKind) common.diameter = likely;
  std::vector<double> rivals;
  for (const PictureSize& own : sizes)
    if (own.rival > 0 && (own.rival > 2 * common.diameter || 2 * own.rival < common.diameter))
      rivals.push_back(own.rival);
  if (2 * rivals.size() > ofCells.size()) common.rival = rivals.front();
  return common;
}

std::vector<double> changingDiameters(const std::map<int, double>& sampled, int frameCount) {
  if (sampled.size() < 3) return {};
  const double first = sampled.begin()->second;
  const double change = std::log2(sampled.rbegin()->second / first);
  if (std::abs(change) < 1) return {};
  std::vector<double> diameters(sampled.begin()->first, first);
  for (auto from = sampled.begin(), to = std::next(from); to != sampled.end(); from = to++) {
    // A sudden step is from cells to their colonies or to their debris.
    const double share = std::log2(to->second / from->second) / change;
    if (share < -0.15 || share > 0.75) return {};
    for (int frame = from->first; frame < to->first; ++frame)
      diameters.push_back(std::lerp(from->second, to->second, 1.0 * (frame - from->first) / (to->first - from->first)));
  }
  diameters.resize(frameCount, sampled.rbegin()->second);
  return diameters;
}

}  // namespace cellreel
