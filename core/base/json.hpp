#pragma once

#include <nlohmann/json.hpp>

namespace cellreel {

using Json = nlohmann::ordered_json;

/// Allows comments. Refuses a key given twice, since either value could be the one meant.
Json parseJson(std::string_view text);

/// With `indent` -1, one line of ASCII.
std::string jsonText(const Json& json, int indent = 2);

/// Throws unless "version" is absent or at most `newest`.
void requireVersion(const Json& json, int newest);

template <class T>
Json jsonOrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace cellreel
