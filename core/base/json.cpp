#include "core/base/json.hpp"

#include <fmt/format.h>

#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {

Json parseJson(std::string_view text) {
  constexpr int deepest = 32;
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest) throw InputError(fmt::format("It nests more than {} levels deep.", deepest));
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed.get<std::string>()).second)
      throw InputError(fmt::format("{} is given twice.", parsed.dump()));
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::exception& error) {
    // The library's message starts with its own error code and may end with raw bytes.
    const std::string_view message = error.what();
    const std::string_view cause = message.substr(0, message.find("; last read")).substr(message.find(' ') + 1);
    throw InputError(fmt::format("It is not JSON in UTF-8 with straight quotes: {}.", cause));
  }
}

std::string jsonText(const Json& json, int indent) {
  return json.dump(indent, ' ', indent < 0, Json::error_handler_t::replace);
}

void requireVersion(const Json& json, int newest) {
  if (!json.contains("version")) return;
  const Json& given = json.at("version");
  const auto version = parseNumber(given.is_string() ? given.get<std::string>() : given.dump());
  if (!version || *version < 1)
    throw InputError(fmt::format("Its version must be a number from 1, not {}.", given.dump()));
  if (*version > newest)
    throw InputError(
        fmt::format("It has version {}, and this Cellreel reads up to {}. Update Cellreel.", *version, newest));
}

}  // namespace cellreel
