#include "core/methods/classifying/pixel_classes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/compute/blur.hpp"
#include "core/compute/ops/pixel_feature_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {
namespace {

constexpr std::array<double, op::FilterBank::scaleCount> bankSigmas{0.7, 1.6, 3.5, 7.0, 14.0, 28.0};

/// Holds the frames that its bank reads.
struct FilteredFrame {
  FilteredFrame(Worker& worker, const Frame& frame) {
    for (const double sigma : bankSigmas) blurred.push_back(wideBlur(worker, frame, sigma));
    const Frame detail = worker.run(op::Combine{blurred[0], blurred[1]});
    const Frame squares = worker.run(op::Multiply{detail, detail});
    for (std::size_t index = 0; const double sigma : bankSigmas) {
      bank.scales[index] = {blurred[index].view<const float>(),
                            details.emplace_back(wideBlur(worker, squares, sigma)).view<const float>(),
                            static_cast<int>(std::ceil(sigma / 2))};
      ++index;
    }
  }

  std::vector<Frame> blurred;
  std::vector<Frame> details;
  op::FilterBank bank;
};

}  // namespace

const std::vector<std::string>& pixelFeatureNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const double sigma : bankSigmas)
      for (const char* name : {"value", "slope", "higher_curvature", "lower_curvature", "texture", "difference"})
        all.push_back(fmt::format("{}_{}", name, sigma));
    return all;
  }();
  return names;
}

std::vector<float> featuresAt(Worker& worker, const Frame& frame, const std::vector<op::Pixel>& pixels) {
  const FilteredFrame filtered(worker, frame);
  return worker.readTable<float>(worker.run(op::ReadFeatures{filtered.bank, worker.uploadTable(pixels)}));
}

void growForest(Worker& worker, Classifier& classifier) {
  constexpr int mostExamples = 20000;
  while (classifier.exampleCount() > mostExamples) {
    std::array<int, op::mostClasses> counts{};
    for (const int each : classifier.classes) ++counts.at(each);
    const auto largest = std::ranges::max_element(counts) - counts.begin();
    classifier.dropWhere(
        [&](int example) { return classifier.classes[example] == largest && mixBits(example) % 4 == 0; });
  }
  classifier.forest =
      worker.run(op::GrowForest{worker.uploadTable(classifier.values), worker.uploadTable(classifier.classes)});
}

Frame maskOfClass(Worker& worker, const Classifier& classifier, const Frame& frame, int wanted) {
  const FilteredFrame filtered(worker, frame);
  return worker.run(op::MarkClass{filtered.bank, worker.uploadTable(classifier.forest), wanted});
}

}  // namespace cellreel
