#include "core/engine/recipe/answer.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace cellreel {
namespace {

void fieldsOfAnswer(Answer& answer, const auto& field) {
  field("title", answer.title);
  field("question", answer.question);
  field("order", answer.order);
  field("with_tracks", answer.withTracks);
  field("needs_pixel_size", answer.needsPixelSize);
  field("needs_interval", answer.needsInterval);
  field("channels", answer.channels);
  field("measures", answer.measures);
  field("figures", answer.figures);
}

}  // namespace

Answer answerFromJson(const Json& json) {
  if (!json.is_object()) throw InputError(R"(Its answer must be an object, as in {"title": "Growth"}.)");
  Answer answer;
  for (const auto& entry : json.items()) {
    bool isKnown = false;
    fieldsOfAnswer(answer, [&]<class Field>(const char* name, Field& field) {
      if (entry.key() != name) return;
      isKnown = true;
      try {
        field = entry.value().template get<Field>();
      } catch (const Json::exception&) {
        throw InputError(fmt::format("Its answer's '{}' has the wrong type.", name));
      }
    });
    if (!isKnown) throw InputError(fmt::format("'{}' is not a part of an answer.", entry.key()));
  }
  return answer;
}

Json toJson(const Answer& answer) {
  Json json = Json::object();
  Answer copy = answer;
  fieldsOfAnswer(copy, [&]<class Field>(const char* name, const Field& field) {
    if (field != Field()) json[name] = field;
  });
  return json;
}

std::size_t rankAmong(const Words& patterns, const std::string& name) {
  const auto fits = [&](std::string_view pattern) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) return name == pattern;
    return name.size() + 1 >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
           name.ends_with(pattern.substr(star + 1));
  };
  return std::ranges::find_if(patterns, fits) - patterns.begin();
}

}  // namespace cellreel
