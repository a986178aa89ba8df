#include "core/methods/learning/network.hpp"

#include <opencv2/core.hpp>

#include "core/methods/learning/model.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

/// Small whole numbers, which half precision and the sums hold exactly.
double wholeNumberAt(int index, int seed) {
  const u32 scrambled = static_cast<u32>(index) * static_cast<u32>(index + 31 * seed) * 2654435761U;
  return (scrambled >> 16U) % 3 - 1.0;
}

/// A tensor in plain numbers, with zeros beyond each image.
struct PlainTensor {
  int count;
  Size size;
  int channels;
  int seed;

  double at(int image, int x, int y, int channel) const {
    return size.contains(x, y) ? wholeNumberAt(((image * size.height + y) * size.width + x) * channels + channel, seed)
                               : 0;
  }
};

class Convolution : public OnBackend {
 protected:
  static op::Tensor upload(Worker& worker, const PlainTensor& plain) {
    const bool halves = GetParam() == BackendKind::Gpu;
    const Frame values = makeFrame({plain.size.width * plain.channels, plain.count * plain.size.height},
                                   halves ? PixelType::U16 : PixelType::F32, [&](int column, int row) -> double {
                                     const double value = plain.at(row / plain.size.height, column / plain.channels,
                                                                   row % plain.size.height, column % plain.channels);
                                     return halves ? cv::float16_t(static_cast<float>(value)).bits() : value;
                                   });
    return {worker.upload(values), plain.count, plain.size, plain.channels};
  }

  static Frame floatsOf(Worker& worker, const op::Tensor& tensor) {
    Frame values = worker.download(tensor.values);
    if (values.type() == PixelType::F32) return values;
    return makeFrame(values.size(), PixelType::F32, [&](int x, int y) {
      return static_cast<float>(cv::float16_t::fromBits(values.view<u16>()(x, y)));
    });
  }

  static double weightOf(const op::ConvolutionLayer& layer, int tap, int input, int output) {
    return wholeNumberAt(layer.first + (tap * layer.inputs + input) * layer.outputs + output, 0);
  }

  static Frame weights() {
    return makeFrame(weightsSize(), PixelType::F32,
                     [](int x, int y) { return wholeNumberAt(y * weightsSize().width + x, 0); });
  }

  /// Each width of input and output, on images that fill no tile. The last is large enough for the CPU's larger tiles.
  static std::vector<std::pair<op::ConvolutionLayer, Size>> cases() {
    const auto& layers = networkLayers();
    return {{layers[0], {19, 35}}, {layers[2], {17, 5}},  {layers[6], {3, 2}},  {layers[7], {1, 1}},
            {layers[9], {5, 6}},   {layers[14], {34, 9}}, {layers[0], {47, 42}}};
  }
};
CELLREEL_ON_BOTH_BACKENDS(Convolution);

TEST_P(Convolution, ForwardIsThePlainSum) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  for (const auto& [layer, size] : cases()) {
    const PlainTensor input{2, size, layer.inputs, 1};
    const op::Convolve convolve{upload(worker, input), worker.upload(weights()), layer, op::Convolve::Mode::Rectified};
    const auto plainSum = [&](int column, int row) {
      const int output = column % layer.outputs;
      double sum = wholeNumberAt(layer.firstBias() + output, 0);
      for (int tap = 0; tap < 9; ++tap)
        for (int channel = 0; channel < layer.inputs; ++channel)
          sum +=
              weightOf(layer, tap, channel, output) * input.at(row / size.height, column / layer.outputs + tap % 3 - 1,
                                                               row % size.height + tap / 3 - 1, channel);
      return greater(sum, 0.0);
    };
    EXPECT_TRUE(matches(floatsOf(worker, worker.run(convolve)), plainSum, 0.02)) << layer.inputs;
  }
}

TEST_P(Convolution, WithPoolingOrAnEnlargedInputIsTheSameAsOneAfterTheOther) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  for (const auto& [layer, half] : cases()) {
    const op::Tensor coarse = upload(worker, {2, half, layer.inputs, 3});
    op::Convolve convolve{upload(worker, {2, {2 * half.width, 2 * half.height}, layer.inputs, 1}),
                          worker.upload(weights()), layer, op::Convolve::Mode::Plain};
    const op::FineAndPooled both = worker.run(op::ConvolveAndPool{convolve});
    EXPECT_TRUE(matches(floatsOf(worker, both.fine), floatsOf(worker, worker.run(convolve)))) << layer.inputs;
    EXPECT_TRUE(matches(floatsOf(worker, both.pooled), floatsOf(worker, worker.run(op::Pool{both.fine}))))
        << layer.inputs;
    const op::Tensor ofSum = worker.run(op::AddAndConvolve{coarse, convolve});
    convolve.input = worker.run(op::AddEnlarged{coarse, convolve.input});
    EXPECT_TRUE(matches(floatsOf(worker, ofSum), floatsOf(worker, worker.run(convolve)))) << layer.inputs;
  }
}

TEST_P(Convolution, TheNetworkThatMayRoundStaysCloseToTheOneThatIsTaught) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  const Frame learnt = worker.upload(loadModel("general").weights);
  const op::Tensor input = upload(worker, {2, {152, 40}, 16, 1});
  NetworkTrace trace;
  const Frame exact = floatsOf(worker, runNetwork(worker, learnt, input, &trace));
  const double largest = cv::norm(cv::Mat(exact.size().height, exact.size().width, CV_32F, exact.data()), cv::NORM_INF);
  EXPECT_TRUE(matches(floatsOf(worker, runNetwork(worker, learnt, input)), exact, 0.02 * largest));
}

TEST_P(Convolution, BackwardIsThePlainSum) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  for (const auto& [layer, size] : cases()) {
    const PlainTensor gradient{2, size, layer.outputs, 2};
    const op::Convolve back{upload(worker, gradient), worker.upload(weights()), layer, op::Convolve::Mode::Backward};
    const auto plainSum = [&](int column, int row) {
      double sum = 0;
      for (int tap = 0; tap < 9; ++tap)
        for (int output = 0; output < layer.outputs; ++output)
          sum += weightOf(layer, tap, column % layer.inputs, output) *
                 gradient.at(row / size.height, column / layer.inputs + 1 - tap % 3, row % size.height + 1 - tap / 3,
                             output);
      return sum;
    };
    EXPECT_TRUE(matches(floatsOf(worker, worker.run(back)), plainSum, 0.02)) << layer.inputs;
  }
}

double plainGradient(const PlainTensor& input, const PlainTensor& gradient, int place) {
  const int output = place % gradient.channels;
  const int channel = place / gradient.channels % input.channels;
  const int tap = place / gradient.channels / input.channels;
  const bool isBias = tap == 9;
  double sum = 0;
  for (int image = 0; image < input.count; ++image)
    for (int y = 0; y < input.size.height; ++y)
      for (int x = 0; x < input.size.width; ++x)
        sum += gradient.at(image, x, y, output) *
               (isBias ? 1 : input.at(image, x + tap % 3 - 1, y + tap / 3 - 1, channel));
  return sum;
}

TEST_P(Convolution, WeightGradientsAreThePlainSums) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  for (const auto& [layer, size] : cases()) {
    const PlainTensor input{2, size, layer.inputs, 1};
    const PlainTensor gradient{2, size, layer.outputs, 2};
    const Frame gradients = worker.allocate(weightsSize(), PixelType::F32);
    worker.clear(gradients);
    worker.run(op::FindWeightGradients{upload(worker, input), upload(worker, gradient), layer, gradients});
    const auto plainSum = [&](int x, int y) {
      const int place = y * weightsSize().width + x;
      return place >= layer.first && place < layer.end() ? plainGradient(input, gradient, place - layer.first) : 0;
    };
    EXPECT_TRUE(matches(worker.download(gradients), plainSum, 0.05)) << layer.inputs;
  }
}

TEST(Models, TheFixedNameKeepsItsWeights) {
  EXPECT_EQ(loadModel("general-1").identity(), "general-1 57d33d2875d9b8e7");
}

TEST(Models, AFileGivesBackTheModel) {
  const Model taught("taught from <b>ü", loadModel("general").weights, 17);
  const Model read = decodeModel(encodeModel(taught));
  EXPECT_EQ(read.identity(), taught.identity());
  EXPECT_EQ(read.diameter, 17);
  EXPECT_TRUE(matches(read.weights, taught.weights));
}

}  // namespace
}  // namespace cellreel::test
