#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cellreel {

/// Nothing unless the value is positive and the unit is one that microscope software writes.
std::optional<double> toMicrometres(std::optional<double> value, std::string_view unit);
std::optional<double> toSeconds(std::optional<double> value, std::string_view unit);

/// A number above 0 as a user types it, with a unit after it or else in micrometres or seconds.
std::optional<double> parseMicrometres(std::string_view text);
std::optional<double> parseSeconds(std::string_view text);

/// Since 1970, from "2024-02-29 13:05:01.250" or "2024-02-29T13:05:01+01:00". NaN for anything else.
double secondsOfStamp(const std::string& stamp);
/// Since 1970. Any numbers give some count, as files may hold any.
double daysOfDate(double year, double month, double day);

}  // namespace cellreel
