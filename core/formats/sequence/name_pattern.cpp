#include "core/formats/sequence/name_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/units.hpp"

namespace cellreel {
namespace {

constexpr std::string_view freeText = "[^/]*?";

std::string_view expressionOf(const std::string& word) {
  static const std::vector<std::string> texts = split("position title channel name any", " ");
  static const std::vector<std::string> numbers =
      split("row column wellnumber field c action z t number ms minutes hours days month year", " ");
  if (std::ranges::count(numbers, word) > 0) return "[0-9]+";
  if (std::ranges::count(texts, word) > 0) return freeText;
  if (word == "well") return "[A-Z]{1,2}(?: - |_)?[0-9]{1,2}";
  if (word == "guid") return "[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}";
  throw InputError(
      fmt::format("A pattern has no word {{{}}}. It takes {{well}}, {{field}}, {{position}}, {{c}}, "
                  "{{channel}}, {{z}}, {{t}}, {{name}} and {{any}}, among others.",
                  word));
}

/// The key is "b3" for "B03" and for "B - 03".
void addWell(FrameName& name, const std::string& text) {
  const std::string letters = text.substr(0, text.find_first_of(" _0123456789"));
  const std::string digits = text.substr(text.find_first_of("0123456789"));
  addToKey(name.position, lowerCase(letters) + withoutLeadingZeros(digits));
  const auto row = rowNamed(letters);
  name.place.well = row ? Well::at(*row + 1, std::stoi(digits)) : std::nullopt;
}

/// From the parts of a date or of an elapsed time; nothing if there are none.
std::optional<double> secondsIn(std::map<std::string, double> parts) {
  if (parts.empty()) return {};
  if (parts.contains("year")) parts["days"] = daysOfDate(parts["year"], parts["month"], parts["days"]);
  return ((parts["days"] * 24 + parts["hours"]) * 60 + parts["minutes"]) * 60 + parts["ms"] / 1000;
}

}  // namespace

NamePattern::NamePattern(std::string_view pattern) {
  // Each further stretch of free text multiplies the time that a name takes to match.
  constexpr int mostFreeTexts = 4;
  constexpr std::size_t longest = 250;
  const auto fail = [&](const char* cause) {
    throw InputError(fmt::format("The pattern '{:.80}' {}.", pattern, cause));
  };
  if (pattern.size() > longest) fail("has over 250 characters");
  std::string expression;
  std::string letters;
  int freeTexts = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char letter = pattern[at];
    if (letter == '{') {
      const std::size_t end = pattern.find('}', at);
      if (end == std::string_view::npos) fail("has a { without its }");
      slots_.push_back({lowerCase(trimmed(pattern.substr(at + 1, end - at - 1))), lowerCase(letters)});
      expression += fmt::format("({})", expressionOf(slots_.back().word));
      if (expressionOf(slots_.back().word) == freeText && ++freeTexts > mostFreeTexts)
        fail("has over four stretches of free text");
      at = end;
    } else if (letter == '[' || letter == ']') {
      expression += letter == '[' ? "(?:" : ")?";
    } else {
      expression += std::string_view("\\^$.|?*+()}").find(letter) == std::string_view::npos ? std::string{letter}
                                                                                            : std::string{'\\', letter};
    }
    letters += letter;
    if (std::isalpha(static_cast<unsigned char>(letter)) == 0) letters.clear();
  }
  try {
    expression_ = std::regex(expression, std::regex::icase);
  } catch (const std::regex_error&) {
    fail("has a square bracket without its partner");
  }
}

std::optional<FrameName> NamePattern::read(const std::string& name) const {
  std::smatch match;
  if (!std::regex_match(name, match, expression_)) return {};
  FrameName found;
  std::map<std::string, double> clock;
  int row = 0;
  int column = 0;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const auto& [word, prefix] = slots_[index];
    const std::string text = match[index + 1];
    if (text.empty()) continue;
    if (word == "well") addWell(found, text);
    if (word == "row" || word == "column" || word == "wellnumber" || word == "field")
      addToKey(found.position, prefix + withoutLeadingZeros(text));
    if (word == "row") row = parseInteger(text).value_or(0);
    if (word == "column") column = parseInteger(text).value_or(0);
    if (word == "wellnumber") found.wellNumber = parseInteger(text);
    if (word == "field") addToKey(found.place.field, withoutLeadingZeros(text));
    if (word == "title") found.place.name = text;
    if (word == "action") found.action = withoutLeadingZeros(text);
    if (word == "position") addToKey(found.position, text);
    if (word == "name") addToKey(found.pattern, lowerCase(text));
    if (word == "c") addToKey(found.channel, withoutLeadingZeros(text));
    if (word == "channel") addToKey(found.channelName, text);
    if (word == "z") addToKey(found.slice, withoutLeadingZeros(text));
    if (word == "t") addToKey(found.time, withoutLeadingZeros(text));
    if (std::ranges::count(std::array{"ms", "minutes", "hours", "days", "month", "year"}, word) > 0)
      clock[word] = parseNumber(text).value_or(0);
  }
  if (!found.place.well) found.place.well = Well::at(row, column);
  if (found.channel.empty()) found.channel = found.channelName;
  found.timeS = secondsIn(clock);
  found.timeIsAClock = found.time.empty() && found.timeS;
  if (found.timeIsAClock) found.time = fmt::format("{:.0f}", 1000 * *found.timeS);
  return found;
}

const std::vector<InstrumentLayout>& instrumentLayouts() {
  static const std::vector<InstrumentLayout> layouts{
      {"Micro-Manager", NamePattern("[{title}/]img_channel{c}_position{field}_time{t}_z{z}")},
      {"Micro-Manager", NamePattern("[{position}/]img_{t}_{channel}_{z}")},
      {"Operetta", NamePattern("[Images/]r{row}c{column}f{field}p{z}-ch{c}sk{t}[fk{number}fl{number}]")},
      {"Operetta", NamePattern("[images/][r{number}c{number}/]r{row}c{column}f{field}p{z}-ch{c}t{t}")},
      {"Incucyte", NamePattern("[{channel}/][{name}_]{well}_{field}_[{year}y{month}m]{days}d[_]{hours}h{minutes}m")},
      {"IN Cell", NamePattern("{well}(fld {field}[[-] wv {channel}][[-] z {z}][[-] time {t}[ - {ms}[ ]ms]])")},
      {"IN Cell", NamePattern("{well}_f{field}_c{c}_x{any}_m{channel}_z{z}_t{t}")},
      {"Yokogawa", NamePattern("[Image/]{name}_{well}_T{t}F{field}L{number}A{action}Z{z}C{c}")},
      {"Yokogawa", NamePattern("[Image/]W{wellnumber}F{field}T{t}Z{z}C{c}")},
      {"EVOS", NamePattern("{name}_p{t}_[z{z}_]{number}_{well}f{field}d{c}")},
      {"EVOS", NamePattern("{name}_p{t}_z{z}_{well}f{field}d{c}")},
      {"Cytation", NamePattern("[{any}/]{well}[ROI{field}]_[-]{number}_{c}_{field}[Z{z}]_{channel}_[-]{t}")},
      {"Cytation", NamePattern("[{any}/]{well}_{field}[Z{z}]_{channel}_{number}_{t}_[{number}]")},
      {"ImageXpress", NamePattern("TimePoint_{t}/[ZStep_{z}/]{name}_{well}[_s{field}][_w{c}][{guid}]")},
      {"ImageXpress", NamePattern("[ZStep_{z}/]{name}_{well}[_s{field}][_w{c}]{guid}")},
      {"ImageXpress", NamePattern("[ZStep_{z}/]{name}_{well}_s{field}[_w{c}]")},
      {"ImageXpress", NamePattern("ZStep_{z}/{name}_{well}[_w{c}]")}};
  return layouts;
}

}  // namespace cellreel
