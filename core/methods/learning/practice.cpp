#include "core/methods/learning/practice.hpp"

#include <numbers>
#include <opencv2/core.hpp>

#include "core/base/parallel.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/methods/learning/network.hpp"

namespace cellreel {
namespace {

constexpr int cropSide = 128;
constexpr int cropCount = 6;

/// Normalisation was folded into the weights, so their size differs widely between outputs, and so must their steps.
Frame stridesFor(const Frame& weights) {
  constexpr float biasStrides = 4;
  Frame strides = Frame::onHost(weights.size(), PixelType::F32);
  std::ranges::fill(strides.values<float>(), 0);
  for (const op::ConvolutionLayer& layer : networkLayers())
    for (int output = 0; output < layer.outputs; ++output) {
      double squares = 0;
      for (int place = layer.first + output; place < layer.firstBias(); place += layer.outputs)
        squares += std::pow(weights.data<float>()[place], 2);
      const auto size = static_cast<float>(std::sqrt(squares / (9 * layer.inputs)));
      for (int place = layer.first + output; place < layer.firstBias(); place += layer.outputs)
        strides.data<float>()[place] = size;
      strides.data<float>()[layer.firstBias() + output] = biasStrides * size;
    }
  return strides;
}

/// How one crop is taken from an exercise.
struct Cut {
  const Exercise* exercise = nullptr;
  Point centre;
  /// Where the crop's axes point in the exercise, as unit vectors.
  Point across;
  Point down;
  double step = 1;
  double gain = 1;
  double offset = 0;
  /// Fresh noise keeps the network from learning a few cells' noise by heart.
  double noise = 0;
  u32 seed = 0;
};

}  // namespace

/// Below each other, in host memory.
struct Practice::Crops {
  Frame cells;
  Frame nuclei;
  Frame targets;

  /// It takes the nearest pixel, since interpolation would smooth the noise that the network is to learn.
  void fill(int index, const Cut& cut) const {
    cv::RNG chance(cut.seed);
    for (int row = 0; row < cropSide; ++row)
      for (int column = 0; column < cropSide; ++column) {
        const Point at =
            cut.centre + (cut.across * (column - cropSide / 2.0) + cut.down * (row - cropSide / 2.0)) * cut.step;
        const auto x = static_cast<int>(std::floor(at.x + 0.5));
        const auto y = static_cast<int>(std::floor(at.y + 0.5));
        const int pixel = (index * cropSide + row) * cropSide + column;
        // Beyond the frame, the picture is mirrored, and unknown.
        const int shownX = mirrored(x, cut.exercise->size().width);
        const int shownY = mirrored(y, cut.exercise->size().height);
        cells.data<float>()[pixel] = static_cast<float>(
            cut.gain * (cut.exercise->cellsAt(shownX, shownY) + chance.gaussian(cut.noise)) + cut.offset);
        nuclei.data<float>()[pixel] = cut.exercise->nucleiAt(shownX, shownY);
        const op::Target target = cut.exercise->targetAt(x, y);
        const Point vector{target.x, target.y};
        targets.data<op::Target>()[pixel] = {target.foreground, static_cast<float>(vector.dot(cut.across)),
                                             static_cast<float>(vector.dot(cut.down)), target.weight};
      }
  }
};

Practice::Practice(Worker& worker, const Frame& start)
    : worker_(worker),
      trusted_(worker.upload(start)),
      weights_(worker.run(op::Combine{trusted_, {}})),
      strides_(worker.upload(stridesFor(start))),
      means_(zeros()),
      squares_(zeros()) {}

Frame Practice::zeros() const {
  Frame frame = worker_.allocate(weightsSize(), PixelType::F32);
  worker_.clear(frame);
  return frame;
}

Practice::Crops Practice::drawCrops(const std::vector<Exercise>& exercises) {
  const auto between = [&](double low, double high) { return std::lerp(low, high, chance_() / 4294967296.0); };
  std::size_t places = 0;
  for (const Exercise& exercise : exercises) places += exercise.places().size();

  std::vector<Cut> cuts(cropCount);
  for (Cut& cut : cuts) {
    std::size_t place = chance_() % places;
    for (cut.exercise = exercises.data(); place >= cut.exercise->places().size(); ++cut.exercise)
      place -= cut.exercise->places().size();
    constexpr double jitter = cropSide / 4.0;
    cut.centre = cut.exercise->places()[place] + Point{between(-jitter, jitter), between(-jitter, jitter)};
    const double angle = chance_() % 2 == 0 ? between(0, 2 * std::numbers::pi)
                                            : static_cast<double>(chance_() % 4) * std::numbers::pi / 2;
    cut.across = {std::cos(angle), std::sin(angle)};
    cut.down = Point{-cut.across.y, cut.across.x} * (chance_() % 2 == 0 ? 1 : -1);
    cut.step = std::exp(between(-0.2, 0.2));
    const double moreNoise = between(0, 0.9);
    cut.noise = moreNoise * cut.exercise->noise();
    cut.seed = chance_();
    cut.gain = std::exp(between(-0.3, 0.3)) / std::hypot(1, moreNoise);
    cut.offset = between(-0.05, 0.05);
  }

  const Size size{cropSide, cropCount * cropSide};
  Crops crops{worker_.allocateForUpload(size, PixelType::F32), worker_.allocateForUpload(size, PixelType::F32),
              worker_.allocateForUpload(
                  {static_cast<int>(sizeof(op::Target) / sizeof(float)) * size.width, size.height}, PixelType::F32)};
  parallelFor(cropCount, [&](int index) { crops.fill(index, cuts[index]); });
  return crops;
}

void Practice::step(const std::vector<Exercise>& exercises, double pace) {
  constexpr double fastestRate = 0.004;
  constexpr float unknownWeight = 0.04F;
  const Crops crops = drawCrops(exercises);
  // The GPU has worked on the step before while the crops were drawn.
  worker_.finish();
  const Frame cells = worker_.upload(crops.cells);
  const Frame nuclei = worker_.upload(crops.nuclei);
  const op::Tensor input =
      worker_.run(op::ToBlocks{{cells.floats(), {}}, {nuclei.floats(), {}}, {0, 0, cells.size()}, cropCount});

  NetworkTrace trace;
  const op::Tensor earlier = runNetwork(worker_, trusted_, input);
  const op::Tensor outputs = runNetwork(worker_, weights_, input, &trace);
  const op::Tensor gradient =
      worker_.run(op::FindLossGradient{outputs, earlier, worker_.upload(crops.targets), unknownWeight});
  worker_.run(op::AdamStep{weights_, backpropagate(worker_, weights_, trace, gradient), means_, squares_, strides_,
                           static_cast<float>(fastestRate * pace), ++steps_});
}

}  // namespace cellreel
