#include "core/formats/selection.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {

int parseChannel(std::string_view text) {
  if (lowerCase(trimmed(text)) == "luminance") return Selection::luminance;
  if (const auto index = parseInteger(text); index && *index >= 0) return *index;
  throw InputError(fmt::format("The channel must be a number from 0 or 'luminance', not '{}'.", text));
}

int parseZ(std::string_view text) {
  const std::string word = lowerCase(trimmed(text));
  if (word == "max") return Selection::maxProjection;
  if (word == "volume") return Selection::volume;
  if (word == "mean") return Selection::meanProjection;
  if (const auto index = parseInteger(text); index && *index >= 0) return *index;
  throw InputError(fmt::format("z must be a number from 0, 'max', 'mean' or 'volume', not '{}'.", text));
}

std::string channelText(int channel) {
  return channel == Selection::luminance ? "luminance" : std::to_string(channel);
}

std::string zText(int z) {
  if (z >= 0) return std::to_string(z);
  if (z == Selection::volume) return "volume";
  return z == Selection::maxProjection ? "max" : "mean";
}

}  // namespace cellreel
