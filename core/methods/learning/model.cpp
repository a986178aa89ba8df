#include "core/methods/learning/model.hpp"

#include <fmt/ranges.h>
#include <charconv>
#include <opencv2/core.hpp>

#include "core/base/error.hpp"
#include "core/base/key.hpp"
#include "core/base/text.hpp"
#include "core/methods/learning/network.hpp"

namespace cellreel {
namespace {

constexpr const char* stageOfModels = "find_cells";
using Half = cv::float16_t;

/// One array of the file. It has PyTorch's order: by output, input and tap.
struct StoredArray {
  std::string name;
  std::vector<int> shape;
  /// Where each of its values lies among the network's weights.
  std::vector<int> places;
};

std::vector<StoredArray> storedArrays() {
  std::vector<StoredArray> arrays;
  for (int index = 0; const op::ConvolutionLayer& layer : networkLayers()) {
    StoredArray weight{fmt::format("layer{}.weight", index), {layer.outputs, layer.inputs, 3, 3}, {}};
    StoredArray bias{fmt::format("layer{}.bias", index++), {layer.outputs}, {}};
    for (int output = 0; output < layer.outputs; ++output) {
      bias.places.push_back(layer.firstBias() + output);
      for (int input = 0; input < layer.inputs; ++input)
        for (int tap = 0; tap < 9; ++tap)
          weight.places.push_back(layer.first + (tap * layer.inputs + input) * layer.outputs + output);
    }
    arrays.push_back(std::move(weight));
    arrays.push_back(std::move(bias));
  }
  return arrays;
}

Frame weightsIn(const TensorReader& file) {
  Frame weights = Frame::onHost(weightsSize(), PixelType::F32);
  std::ranges::fill(weights.values<float>(), 0);
  for (const auto& [name, shape, places] : storedArrays())
    for (std::size_t index = 0; const Half half : file.read<Half>(name, "F16", shape)) {
      const float value = half;
      if (!std::isfinite(value)) throw InputError("It is damaged: a weight is no number.");
      weights.data<float>()[places[index++]] = value;
    }
  return weights;
}

/// Two hexadecimal digits for each pixel. The model works without it, so no flaw in it is an error.
Frame pictureIn(const TensorReader& file) {
  std::string digits;
  try {
    digits = file.fact("picture");
  } catch (const InputError&) {
    return {};
  }
  if (digits.size() != 2 * modelPictureSize.pixels()) return {};
  Frame picture = Frame::onHost(modelPictureSize, PixelType::U8);
  for (const char* next = digits.data(); u8 & value : picture.values<u8>()) {
    if (std::from_chars(next, next + 2, value, 16).ptr != next + 2) return {};
    next += 2;
  }
  return picture;
}

ModelCard cardIn(const TensorReader& file) {
  file.requireModelOf(stageOfModels, modelVersion);
  return {plainModelName(file.fact("name")), pictureIn(file)};
}

}  // namespace

std::string plainModelName(std::string_view text, std::size_t mostLetters) {
  std::string name;
  std::size_t letters = 0;
  for (const char byte : validUtf8(trimmed(text))) {
    const auto code = static_cast<u8>(byte);
    const bool startsLetter = (code & 0xC0U) != 0x80U;
    if (startsLetter && ++letters > mostLetters) break;
    name += code < ' ' || code == 0x7F ? ' ' : byte;
  }
  return std::string(trimmed(name));
}

ModelCard decodeModelCard(std::string_view bytes) {
  return cardIn(TensorReader(bytes));
}

Model::Model(std::string ownName, const Frame& floats, double taughtDiameter)
    : name(std::move(ownName)), weights(Frame::onHost(floats.size(), PixelType::F32)), diameter(taughtDiameter) {
  std::ranges::transform(floats.values<float>(), weights.data<float>(),
                         [](float value) -> float { return Half(value); });
  checksum = fmt::format("{:016x}", Key::of({weights.data<char>(), weights.bytes()}).low);
}

Model decodeModel(std::string_view bytes) {
  const TensorReader file(bytes);
  const ModelCard card = cardIn(file);
  constexpr double widestCell = 1e4;
  const double diameter = parseNumber(file.fact("diameter", "0")).value_or(-1);
  if (diameter < 0 || diameter > widestCell) throw InputError("It is damaged: its diameter is none.");
  Model model(card.name, weightsIn(file), diameter);
  model.picture = card.picture;
  model.seesDepth = file.fact("sees", "slices") == "depth";
  if (file.fact("checksum", model.checksum) != model.checksum)
    throw InputError("It is damaged: its weights do not match their checksum.");
  return model;
}

std::string encodeModel(const Model& model) {
  TensorWriter file(stageOfModels, modelVersion);
  file.setFact("name", model.name);
  file.setFact("diameter", fmt::format("{}", model.diameter));
  file.setFact("checksum", model.checksum);
  if (model.seesDepth) file.setFact("sees", "depth");
  if (model.picture) file.setFact("picture", fmt::format("{:02x}", fmt::join(model.picture.values<u8>(), "")));
  for (const auto& [name, shape, places] : storedArrays()) {
    std::vector<Half> halves(places.size());
    std::ranges::transform(places, halves.begin(), [&](int place) { return Half(model.weights.data<float>()[place]); });
    file.add(name, "F16", shape, halves);
  }
  return file.bytes();
}

}  // namespace cellreel
