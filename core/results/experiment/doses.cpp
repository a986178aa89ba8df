#include "core/results/experiment/doses.hpp"

#include <fmt/format.h>
#include <map>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/results/experiment/headings.hpp"

namespace cellreel {
namespace {

/// The factor of a unit's prefix, and the rest of it.
std::pair<double, std::string> prefixOf(const std::string& written) {
  const std::string unit = replaced(replaced(lowerCase(written), " ", ""), "mol/l", "m");
  for (const auto& [prefix, factor] :
       {std::pair<std::string, double>{"p", 1e-12}, {"n", 1e-9}, {"u", 1e-6}, {"µ", 1e-6}, {"μ", 1e-6}, {"m", 1e-3}})
    if (unit.size() > prefix.size() && unit.starts_with(prefix) && !unit.starts_with("u/"))
      return {factor, unit.substr(prefix.size())};
  return {1, unit};
}

/// The digits and signs that a dose starts with.
std::string numberPartOf(const std::string& dose) {
  std::string number = dose.substr(0, dose.find_first_not_of("0123456789.,"));
  while (!number.empty() && (number.back() == ',' || number.back() == '.')) number.pop_back();
  return number;
}

/// As in "1,500".
bool isAmbiguous(const std::string& number) {
  static const std::regex form(R"([1-9]\d{0,2}[.,]\d{3})");
  return std::regex_match(number, form);
}

/// The decimal sign that a number's own form proves, or 0.
char decimalSignOf(const std::string& number) {
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string::npos || isAmbiguous(number)) return 0;
  if (std::ranges::count(number, number[last]) == 1) return number[last];
  return number[last] == ',' ? '.' : ',';
}

}  // namespace

Dose doseIn(const std::string& text, const std::string& otherwise) {
  static const std::regex form(R"((\d*\.?\d+(?:[eE][-+]?\d+)?) ?([^\d.,].*)?)");
  std::smatch parts;
  if (!std::regex_match(text, parts, form)) return {};
  return {parseNumber(parts.str(1)).value_or(NAN), parts.length(2) > 0 ? parts.str(2) : otherwise};
}

bool holdsDoses(const std::string& heading, const Words& values) {
  const Topic topic = topicOf(heading);
  return topic == Topic::Dose || (topic == Topic::Unknown && std::ranges::any_of(values, [](const std::string& value) {
                                    const std::size_t digits = numberPartOf(value).size();
                                    return digits > 0 && isUnitOfDose(std::string(trimmed(value.substr(digits))));
                                  }));
}

void convertToCommonUnits(std::vector<Dose>& doses) {
  std::map<std::string, std::map<double, std::multiset<std::string>>> spellings;
  for (const Dose& dose : doses)
    if (const auto [factor, base] = prefixOf(dose.unit); dose.amount > 0) spellings[base][factor].insert(dose.unit);
  for (Dose& dose : doses) {
    const auto [factor, base] = prefixOf(dose.unit);
    if (!(dose.amount > 0)) continue;
    const auto& [commonFactor, names] =
        *std::ranges::max_element(spellings[base], {}, [](const auto& entry) { return entry.second.size(); });
    // Twelve digits make 0.1 µM and 100 nM the same.
    dose = {parseNumber(numberText(dose.amount * factor / commonFactor)).value_or(NAN), *names.rbegin()};
  }
}

Words withDecimalPoints(Words doses, NumberStyle style) {
  static const std::regex spaced("(\\d)(?: |\u202F|\u2009|'|’)(?=\\d{3}(?!\\d))");
  for (std::string& dose : doses) dose = std::regex_replace(dose, spaced, "$1");
  std::set<char> proven;
  bool hasWholeNumbers = false;
  for (const std::string& dose : doses) {
    const std::string number = numberPartOf(dose);
    if (const char sign = decimalSignOf(number); sign != 0) proven.insert(sign);
    hasWholeNumbers = hasWholeNumbers || parseInteger(number) > 0;
  }
  const auto partsThousands = [&](const std::string& number) {
    const char sign = number[number.size() - 4];
    if (sign == '.' && style == NumberStyle::Workbook) return false;
    if (proven.size() == 1) return !proven.contains(sign);
    if (sign == '.' && (style == NumberStyle::PartedByCommas || !proven.empty())) return false;
    // Whoever writes 100 would write 1,5 and not 1,500 for one and a half.
    if (proven.empty() && hasWholeNumbers && number.ends_with('0')) return true;
    if (sign == '.' || (proven.empty() && style == NumberStyle::PartedBySemicolons)) return false;
    throw InputError(fmt::format(
        "The comma in the dose '{}' could part thousands or decimals. Write it with a point or without.", number));
  };
  for (std::string& dose : doses) {
    const std::string number = numberPartOf(dose);
    char decimal = decimalSignOf(number);
    if (isAmbiguous(number) && !partsThousands(number)) decimal = number[number.size() - 4];
    std::string plain = number;
    std::erase_if(plain, [&](char sign) { return (sign == '.' || sign == ',') && sign != decimal; });
    dose = replaced(plain, ",", ".") + dose.substr(number.size());
  }
  return doses;
}

}  // namespace cellreel
