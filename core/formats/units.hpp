#pragma once

#include <optional>
#include <string_view>

namespace cellreel {

/// Nothing unless the value is positive and the unit is one that microscope software writes.
std::optional<double> toMicrometres(std::optional<double> value, std::string_view unit);
std::optional<double> toSeconds(std::optional<double> value, std::string_view unit);

}  // namespace cellreel
