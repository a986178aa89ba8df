#include "core/methods/learning/model.hpp"

#include <opencv2/core.hpp>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/key.hpp"
#include "core/base/text.hpp"
#include "core/methods/learning/network.hpp"

namespace cellreel {
namespace {

constexpr const char* modelFormat = "cellreel-cells";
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

Frame weightsIn(const Json& header, std::string_view data) {
  Frame weights = Frame::onHost(weightsSize(), PixelType::F32);
  std::ranges::fill(weights.values<float>(), 0);
  for (const auto& [name, shape, places] : storedArrays()) {
    const Json& entry = header.at(name);
    const auto [first, end] = entry.at("data_offsets").get<std::array<u64, 2>>();
    if (entry.at("dtype") != "F16" || entry.at("shape") != Json(shape))
      throw InputError(fmt::format("Its {} has another shape or type than the network's.", name));
    if (first > end || end > data.size() || end - first != places.size() * sizeof(Half))
      throw InputError("It is damaged or cut short.");
    for (std::size_t index = 0; index < places.size(); ++index) {
      u16 bits = 0;
      std::memcpy(&bits, &data[first + index * sizeof bits], sizeof bits);
      const float value = Half::fromBits(bits);
      if (!std::isfinite(value)) throw InputError("It is damaged: a weight is no number.");
      weights.data<float>()[places[index]] = value;
    }
  }
  return weights;
}

}  // namespace

Model::Model(std::string ownName, const Frame& floats, double taughtDiameter)
    : name(std::move(ownName)), weights(Frame::onHost(floats.size(), PixelType::F32)), diameter(taughtDiameter) {
  std::ranges::transform(floats.values<float>(), weights.data<float>(),
                         [](float value) -> float { return Half(value); });
  checksum = fmt::format("{:016x}", Key::of({weights.data<char>(), weights.bytes()}).low);
}

Model decodeModel(std::string_view bytes) {
  u64 headerBytes = 0;
  if (bytes.size() > sizeof headerBytes) std::memcpy(&headerBytes, bytes.data(), sizeof headerBytes);
  if (headerBytes == 0 || bytes[sizeof headerBytes] != '{')
    throw InputError("It is no safetensors file. Models of other programs, such as Cellpose, cannot be used.");
  bytes.remove_prefix(sizeof headerBytes);
  if (headerBytes > bytes.size()) throw InputError("It is damaged or cut short.");
  try {
    const Json header = parseJson(bytes.substr(0, headerBytes));
    const Json facts = header.value("__metadata__", Json::object());
    if (facts.value("format", "") != modelFormat)
      throw InputError("It is another program's model, not one of Cellreel's.");
    requireVersion(facts, modelVersion);
    constexpr double widestCell = 1e4;
    const double diameter = parseNumber(facts.value("diameter", "0")).value_or(-1);
    if (diameter < 0 || diameter > widestCell) throw InputError("It is damaged: its diameter is none.");
    Model model(facts.value("name", ""), weightsIn(header, bytes.substr(headerBytes)), diameter);
    if (facts.value("checksum", model.checksum) != model.checksum)
      throw InputError("It is damaged: its weights do not match their checksum.");
    return model;
  } catch (const Json::exception&) {
    throw InputError("It is damaged: its list of layers is incomplete.");
  }
}

std::string encodeModel(const Model& model) {
  Json header{{"__metadata__",
               {{"format", modelFormat},
                {"version", std::to_string(modelVersion)},
                {"name", model.name},
                {"diameter", fmt::format("{}", model.diameter)},
                {"checksum", model.checksum}}}};
  std::vector<Half> halves;
  for (const auto& [name, shape, places] : storedArrays()) {
    const std::size_t first = halves.size() * sizeof(Half);
    for (const int place : places) halves.emplace_back(model.weights.data<float>()[place]);
    header[name] = {{"dtype", "F16"}, {"shape", shape}, {"data_offsets", {first, halves.size() * sizeof(Half)}}};
  }
  std::string text = jsonText(header, -1);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const u64 headerBytes = text.size();
  return std::string(reinterpret_cast<const char*>(&headerBytes), sizeof headerBytes) + text +
         std::string(reinterpret_cast<const char*>(halves.data()), halves.size() * sizeof(Half));
}

}  // namespace cellreel
