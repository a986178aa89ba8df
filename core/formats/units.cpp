#include "core/formats/units.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <regex>
#include <tuple>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

struct Spellings {
  std::string_view names;
  double factor;
};

std::optional<double> convert(std::optional<double> value, std::string_view unit,
                              std::initializer_list<Spellings> known) {
  if (!value || !std::isfinite(*value) || *value <= 0) return {};
  for (const auto& [names, factor] : known)
    if (std::ranges::count(split(names, " "), lowerCase(trimmed(unit))) > 0) return *value * factor;
  return {};
}

/// The number, and what follows it or else `usualUnit`.
std::pair<std::optional<double>, std::string_view> amountIn(std::string_view text, std::string_view usualUnit) {
  const std::size_t end = text.find_last_of("0123456789.") + 1;
  const std::string_view unit = trimmed(text.substr(end));
  return {parseNumber(text.substr(0, end)), unit.empty() ? usualUnit : unit};
}

}  // namespace

std::optional<double> toMicrometres(std::optional<double> value, std::string_view unit) {
  return convert(value, unit,
                 {{"um µm μm \\u00b5m \\u03bcm \xB5m micron microns micrometer micrometers micrometre", 1},
                  {"nm nanometer nanometers nanometre", 1e-3},
                  {"mm millimeter millimeters millimetre", 1e3},
                  {"cm centimeter centimeters centimetre", 1e4},
                  {"m meter meters metre", 1e6}});
}

std::optional<double> toSeconds(std::optional<double> value, std::string_view unit) {
  return convert(value, unit,
                 {{"s sec secs second seconds", 1},
                  {"ms msec millisecond milliseconds", 1e-3},
                  {"us µs μs \\u00b5s usec microsecond", 1e-6},
                  {"min mins minute minutes", 60},
                  {"h hr hrs hour hours", 3600},
                  {"d day days", 86400}});
}

std::optional<double> parseMicrometres(std::string_view text) {
  return std::apply(toMicrometres, amountIn(text, "um"));
}

std::optional<double> parseSeconds(std::string_view text) {
  return std::apply(toSeconds, amountIn(text, "s"));
}

double secondsOfStamp(const std::string& stamp) {
  static const std::regex form(R"((\d+)-(\d+)-(\d+)[T ](\d+):(\d+):([\d.]+)Z?(?:([-+])(\d\d):?(\d\d))?)");
  constexpr std::size_t longest = 60;
  const std::string text(trimmed(stamp).substr(0, longest));
  std::smatch parts;
  if (!std::regex_match(text, parts, form)) return NAN;
  const auto part = [&](int index) { return parseNumber(parts.str(index)).value_or(0); };
  const double zone = (parts[7] == "-" ? -1 : 1) * (60 * part(8) + part(9));
  return ((daysOfDate(part(1), part(2), part(3)) * 24 + part(4)) * 60 + part(5) - zone) * 60 + part(6);
}

double daysOfDate(double year, double month, double day) {
  const auto whole = [](double number) { return static_cast<int>(std::clamp(number, 1.0, 9999.0)); };
  const std::chrono::sys_days first = std::chrono::year(whole(year)) / whole(month) / 1;
  return static_cast<double>(first.time_since_epoch().count()) + day - 1;
}

}  // namespace cellreel
