#include "core/methods/learning/tensor_file.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "core/base/error.hpp"
#include "core/base/portable.hpp"

namespace cellreel {
namespace {

constexpr const char* cutShort = "It is damaged or cut short.";

const std::map<std::string_view, std::string>& modelFormatsByStage() {
  static const std::map<std::string_view, std::string> formats{{"find_cells", "cellreel-cells"},
                                                               {"classify_pixels", "cellreel-pixel-classes"},
                                                               {"classify_cells", "cellreel-cell-classes"}};
  return formats;
}

auto fromHeader(const auto& look) {
  try {
    return look();
  } catch (const Json::exception&) {
    throw InputError("It is damaged: its list of arrays is incomplete.");
  }
}

}  // namespace

TensorReader::TensorReader(std::string_view bytes) {
  u64 headerBytes = 0;
  if (bytes.size() > sizeof headerBytes) std::memcpy(&headerBytes, bytes.data(), sizeof headerBytes);
  if (headerBytes == 0 || bytes[sizeof headerBytes] != '{')
    throw InputError("It is no safetensors file. Models of other programs, such as Cellpose, cannot be used.");
  bytes.remove_prefix(sizeof headerBytes);
  if (headerBytes > bytes.size()) throw InputError(cutShort);
  header_ = parseJson(bytes.substr(0, headerBytes));
  data_ = bytes.substr(headerBytes);
}

void TensorReader::requireModelOf(std::string_view stage, int version) const {
  const auto owner =
      std::ranges::find(modelFormatsByStage(), fact("format"), [](const auto& entry) { return entry.second; });
  if (owner == modelFormatsByStage().end()) throw InputError("It is another program's model, not one of Cellreel's.");
  if (owner->first != stage) throw InputError(fmt::format("It is a model of {}, not of {}.", owner->first, stage));
  fromHeader([&] { requireVersion(header_.at("__metadata__"), version); });
}

std::string TensorReader::fact(const std::string& name, const std::string& otherwise) const {
  return fromHeader([&] { return header_.value("__metadata__", Json::object()).value(name, otherwise); });
}

int TensorReader::rowsOf(const std::string& name) const {
  return fromHeader([&] { return header_.at(name).at("shape").at(0).get<int>(); });
}

std::string_view TensorReader::bytesOf(const std::string& name, const std::string& type,
                                       const std::vector<int>& shape) const {
  return fromHeader([&] {
    const Json& entry = header_.at(name);
    const auto [first, end] = entry.at("data_offsets").get<std::array<u64, 2>>();
    if (entry.at("dtype") != type || entry.at("shape") != Json(shape))
      throw InputError(fmt::format("Its {} has another shape or type than it should.", name));
    double bytes = type == "F16" ? 2 : 4;
    for (const int length : shape) bytes *= length;
    if (first > end || end > data_.size() || static_cast<double>(end - first) != bytes) throw InputError(cutShort);
    return data_.substr(first, end - first);
  });
}

TensorWriter::TensorWriter(std::string_view stage, int version) {
  setFact("format", modelFormatsByStage().at(stage));
  setFact("version", std::to_string(version));
}

std::string TensorWriter::bytes() const {
  std::string text = jsonText(header_, -1);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const u64 headerBytes = text.size();
  return std::string(reinterpret_cast<const char*>(&headerBytes), sizeof headerBytes) + text + data_;
}

}  // namespace cellreel
