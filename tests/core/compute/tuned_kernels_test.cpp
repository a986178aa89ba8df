#include <hwy/targets.h>

#include "core/base/on_exit.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/cpu/kernels.hpp"
#include "core/methods/learning/model.hpp"
#include "core/methods/learning/network.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

/// The GPU runs an operation's own code, and the CPU's tuned kernel must give the same.
class TunedKernels : public testing::Test {
 protected:
  void withEachInstructionSet(const std::function<void()>& check) {
    const OnExit restoring([] { hwy::SetSupportedTargetsForTest(0); });
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      SCOPED_TRACE(hwy::TargetName(target));
      check();
    }
  }

  template <class Op>
  void expectTheSame(const Op& op, double tolerance) {
    const auto expected = op.run(worker_);
    withEachInstructionSet([&] {
      if constexpr (std::same_as<decltype(expected), const Frame>)
        EXPECT_TRUE(matches(worker_.run(op), expected, tolerance));
      else
        EXPECT_TRUE(matches(worker_.run(op).values, expected.values, tolerance));
    });
  }

  static Frame noise(Size size) { return randomFrame(size, PixelType::U16, 1, 3000); }
  static op::Tensor tensor(Size size, int channels) {
    const Frame values = noise({size.width * channels, 2 * size.height});
    return {makeFrame(values.size(), PixelType::F32, [&](int x, int y) { return values.floats()(x, y) / 3000; }), 2,
            size, channels};
  }

  Lane lane_{engines().cpu()};
  cpu::CpuWorker& worker_ = dynamic_cast<cpu::CpuWorker&>(lane_.worker());
};

TEST_F(TunedKernels, FlowAndWarping) {
  for (const Size size : {Size{131, 70}, Size{5, 3}, Size{1, 1}}) {
    const Frame grain = noise(size);
    const Frame first = gaussianBlur(worker_, grain, 2);
    // It tears in the middle, and leads out of the frame.
    const op::ShiftField tear{makeFrame({2 * divideUp(size.width, 8), divideUp(size.height, 8)}, PixelType::F32,
                                        [](int x, int y) { return x < 16 ? 0.7 : 0.3 * y - 2.2; }),
                              8};
    expectTheSame(op::WarpByShifts{grain, tear}, 0);
    const Frame second = worker_.run(op::WarpByShifts{first, tear});
    expectTheSame(op::RefineFlow{first, second, {}, 6}, 0);
    expectTheSame(op::RefineFlow{first, second, {tear.values, 4}, 12}, 0);
  }
}

TEST_F(TunedKernels, TheNetworksPlainLayers) {
  const Frame frame = noise({45, 30});
  const op::NetworkPlane own{frame.floats(), {}, 1500, 0.01F};
  const op::NetworkPlane scaled{frame.floats(), {.xx = 0.7F, .x0 = -0.15F, .yy = 0.7F}, 0, 0};
  expectTheSame(op::ToBlocks{own, {}, {2, 4, {48, 32}}}, 1e-5);
  expectTheSame(op::ToBlocks{scaled, own, {0, 0, {16, 32}}, 2}, 1e-5);
  expectTheSame(op::Pool{tensor({10, 6}, 32)}, 0);
  expectTheSame(op::AddEnlarged{tensor({5, 3}, 64), tensor({10, 6}, 64)}, 0);
  expectTheSame(op::AddEnlarged{tensor({144, 120}, 32), tensor({288, 240}, 32)}, 0);
}

TEST_F(TunedKernels, LayersInOnePassWithAConvolution) {
  const op::Convolve convolve{tensor({202, 166}, 32), loadModel("general").weights, networkLayers()[1]};
  const op::ConvolveAndPool pooling{convolve};
  const op::AddAndConvolve adding{tensor({101, 83}, 32), convolve};
  withEachInstructionSet([&] {
    EXPECT_TRUE(matches(worker_.run(pooling).pooled.values, pooling.run(worker_).pooled.values));
    EXPECT_TRUE(matches(worker_.run(adding).values, adding.run(worker_).values));
  });
}

TEST_F(TunedKernels, TheWayBackThroughThoseLayers) {
  // Few levels, so that many are 0 and many tie for the greatest.
  const op::Tensor input{
      worker_.run(op::Convert{randomFrame({320, 12}, PixelType::U16, 2, 3), PixelType::F32}), 2, {10, 6}, 32};
  const auto passing = [&] { return op::PassWhereActive{tensor({10, 6}, 32), input}; };
  const auto unpooling = [&] { return op::AddPoolGradient{tensor({5, 3}, 32), input, tensor({10, 6}, 32)}; };
  withEachInstructionSet([&] {
    EXPECT_TRUE(matches(worker_.run(passing()).values, passing().run(worker_).values));
    EXPECT_TRUE(matches(worker_.run(unpooling()).values, unpooling().run(worker_).values));
  });
}

TEST_F(TunedKernels, TheNetworkAndItsGradientsHardlyDependOnTheInstructionSet) {
  const op::Tensor input = tensor({48, 40}, 16);
  const Frame weights = loadModel("general").weights;
  Frame bestOutputs;
  Frame bestGradients;
  withEachInstructionSet([&] {
    const Frame outputs = runNetwork(worker_, weights, input).values;
    const Frame gradients = worker_.allocate(weightsSize(), PixelType::F32);
    worker_.clear(gradients);
    worker_.run(op::FindWeightGradients{input, tensor(input.size, 32), networkLayers().front(), gradients});
    if (!bestOutputs) std::tie(bestOutputs, bestGradients) = std::pair(outputs, gradients);
    EXPECT_TRUE(matches(outputs, bestOutputs, 0.005));
    EXPECT_TRUE(matches(gradients, bestGradients, 0.05));
  });
}

}  // namespace
}  // namespace cellreel::test
