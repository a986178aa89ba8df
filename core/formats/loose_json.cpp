#include "core/formats/loose_json.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/formats/binary_file.hpp"

namespace cellreel {
namespace {

/// Stops at the first thing that would make a tree too deep or too large, before one is built.
struct JsonLimits final : nlohmann::json::json_sax_t {
  static constexpr int deepest = 32;
  static constexpr int mostValues = 2'000'000;
  int depth = 0;
  int values = 0;

  bool counted() { return ++values <= mostValues; }
  bool null() override { return counted(); }
  bool boolean(bool /*value*/) override { return counted(); }
  bool number_integer(number_integer_t /*value*/) override { return counted(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return counted(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return counted(); }
  bool string(string_t& /*value*/) override { return counted(); }
  bool binary(binary_t& /*value*/) override { return counted(); }
  bool key(string_t& /*name*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return ++depth <= deepest && counted(); }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_object() override { return --depth >= 0; }
  bool end_array() override { return end_object(); }
  bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }
};

}  // namespace

LooseJson::LooseJson(const Path& source, std::string_view text) {
  if (JsonLimits limits; !nlohmann::json::sax_parse(text, &limits))
    failToRead(source, fmt::format("its JSON is damaged, or has more than {} levels or {} values", JsonLimits::deepest,
                                   JsonLimits::mostValues));
  json_ = std::make_shared<nlohmann::json>(nlohmann::json::parse(text));
}

LooseJson LooseJson::inFile(const Path& path) {
  return isFile(path) ? LooseJson(path, readTextFile(path, "metadata file", maxMetadataBytes)) : LooseJson();
}

LooseJson LooseJson::partAt(const nlohmann::json& part) const {
  LooseJson loose;
  loose.json_ = {json_, &part};
  return loose;
}

LooseJson LooseJson::operator[](const std::string& key) const {
  return json_ && json_->contains(key) ? partAt(json_->at(key)) : LooseJson();
}

LooseJson LooseJson::operator[](int index) const {
  return json_ && json_->is_array() && index >= 0 && index < std::ssize(*json_) ? partAt(json_->at(index))
                                                                                : LooseJson();
}

std::vector<LooseJson> LooseJson::items() const {
  std::vector<LooseJson> parts;
  if (json_ && json_->is_array())
    for (const nlohmann::json& part : *json_) parts.push_back(partAt(part));
  return parts;
}

std::optional<double> LooseJson::number() const {
  return json_ && json_->is_number() ? json_->get<double>() : parseNumber(text());
}

std::vector<std::string> LooseJson::keys() const {
  std::vector<std::string> names;
  if (json_ && json_->is_object())
    for (const auto& item : json_->items()) names.push_back(item.key());
  return names;
}

}  // namespace cellreel
