#include "core/methods/signals/shading.hpp"

#include <numbers>
#include <opencv2/core.hpp>
#include <set>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

cv::Mat1f floatsIn(const Frame& frame) {
  return {frame.height(), frame.width(), frame.data<float>()};
}

void addFramesOf(const Source& source, int most, std::vector<Frame>& frames) {
  const int count = lesser(most, source.frameCount());
  for (int index = 0; index < count; ++index)
    if (const int frame = (2 * index + 1) * source.frameCount() / (2 * count); source.has(frame))
      frames.push_back(source.read(frame));
}

std::vector<op::BlockSample> blocksOf(Worker& worker, const Frame& frame) {
  return worker.readTable<op::BlockSample>(worker.run(op::SampleBlocks{worker.upload(frame), {}}));
}

/// Shaded medium is even at many levels, so the line through its noise leads to the offset more surely than cells do.
std::optional<double> offsetFromShadedMedium(Worker& worker, const std::vector<Frame>& frames) {
  std::vector<cv::Vec2d> levelsAndVariances;
  for (const Frame& frame : frames) {
    const std::vector<op::BlockSample> blocks = blocksOf(worker, frame);
    const std::optional<Floor> floor = floorOf(blocks, frame.size());
    if (!floor || !floor->isPlain()) continue;
    const std::vector<double> levels = floor->field.atBlocks(op::BlockGrid(frame.size()));
    for (std::size_t block = 0; block < blocks.size(); ++block)
      if (blocks[block].pixels > 1 && std::abs(blocks[block].mean - levels[block]) < 2 * floor->spread)
        levelsAndVariances.emplace_back(levels[block], blocks[block].variance);
  }
  constexpr std::size_t fewestBlocks = 100;
  if (levelsAndVariances.size() < fewestBlocks) return {};
  cv::Mat1d sums;
  cv::Mat1d means;
  cv::calcCovarMatrix(cv::Mat(levelsAndVariances).reshape(1), sums, means, cv::COVAR_NORMAL | cv::COVAR_ROWS);
  const double gain = sums(0, 1) / sums(0, 0);
  const double gainError = std::sqrt((sums(1, 1) / sums(0, 0) - gain * gain) / std::ssize(levelsAndVariances));
  const double offset = means(0) - means(1) / gain;
  constexpr double mostError = 0.06;
  return gainError < mostError * gain && offset > -means(0) / 2 ? std::optional(greater(0.0, offset)) : std::nullopt;
}

}  // namespace

std::vector<Frame> framesAcross(const Source& source) {
  constexpr int mostFrames = 24;
  const int positions = source.info().positions;
  std::set<int> chosen;
  // Steps of the golden ratio spread over a plate's rows and columns alike.
  for (int step = 0; positions > 1 && std::ssize(chosen) < lesser(mostFrames, positions); ++step)
    chosen.insert(static_cast<int>(std::fmod(step * std::numbers::phi, 1) * positions));
  std::vector<Frame> frames;
  for (const int position : chosen) try {
      if (const auto other = source.atPosition(position); other && other->size() == source.size())
        addFramesOf(*other, mostFrames / static_cast<int>(chosen.size()), frames);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): that position's own turn reports it
    } catch (const IoError&) {     // NOLINT(bugprone-empty-catch)
    }
  if (frames.empty()) addFramesOf(source, mostFrames, frames);
  return frames;
}

Frame meanFrameOf(const Source& reference) {
  constexpr int mostFrames = 100;
  Frame mean = Frame::onHost(reference.size(), PixelType::F32);
  floatsIn(mean) = 0;
  const int count = lesser(mostFrames, reference.frameCount());
  for (int frame = 0; frame < count; ++frame) {
    const Frame own = reference.read(frame);
    const FloatView values = own.floats();
    floatsIn(mean).forEach([&](float& sum, const int* place) {
      sum += (values(place[1], place[0]) - sum) / static_cast<float>(frame + 1);
    });
  }
  return mean;
}

std::optional<double> cameraOffsetOf(Worker& worker, const std::vector<Frame>& frames) {
  if (const auto ofMedium = offsetFromShadedMedium(worker, frames)) return ofMedium;
  constexpr std::size_t mostFrames = 5;
  std::vector<double> offsets;
  for (std::size_t index = 0; index < frames.size(); index += 1 + frames.size() / (mostFrames + 1))
    if (const auto own = cameraOffsetOf(worker, worker.upload(frames[index]))) offsets.push_back(*own);
  return offsets.empty() ? std::nullopt : std::optional(median(offsets));
}

Frame sharedBackgroundOf(Worker& worker, const std::vector<Frame>& frames) {
  if (frames.empty()) return {};
  std::vector<std::vector<op::BlockSample>> samples;
  samples.reserve(frames.size());
  for (const Frame& frame : frames) samples.push_back(blocksOf(worker, frame));
  // Cells come and go, and the light stays.
  std::vector<op::BlockSample> usual(samples.front().size());
  for (std::size_t block = 0; block < usual.size(); ++block) {
    const auto middle = samples.begin() + (std::ssize(samples) - 1) / 2;
    std::ranges::nth_element(samples, middle, {}, [&](const auto& own) { return own[block].mean; });
    usual[block] = (*middle)[block];
  }
  const Size size = frames.front().size();
  const std::optional<Floor> floor = floorOf(usual, size);
  // In many positions, even cells that cover everything add up to an even picture.
  constexpr double mostScatter = 0.05;
  if (!floor) return {};
  const bool isEven = floor->share > 0.6 && floor->spread < mostScatter * floor->level;
  if (!isEven && !floor->isPlain()) return {};
  return keptOnHost(worker, floor->field.drawn(worker, size));
}

Frame gainsThatEven(const Frame& flat, const Frame& dark) {
  const cv::Mat1f light = floatsIn(flat) - floatsIn(dark);
  const double mean = cv::mean(light)[0];
  // Where next to no light arrives, more gain would show only noise.
  const double faintest = mean / 20;
  if (!(mean > 0) || 2 * static_cast<std::size_t>(cv::countNonZero(light < faintest)) > flat.size().pixels()) return {};
  Frame gains = Frame::onHost(flat.size(), PixelType::F32);
  cv::divide(mean, cv::max(light, faintest), floatsIn(gains));
  return gains;
}

}  // namespace cellreel
