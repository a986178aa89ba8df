#include "core/base/text.hpp"
#include "core/base/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace cellreel {
namespace {

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// Removes the leading digits from `text` and returns them without leading zeros.
std::string_view takeDigits(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string someOf(std::vector<std::string> names) {
  constexpr std::size_t mostNamed = 12;
  if (names.size() <= mostNamed) return joined(names);
  const std::size_t more = names.size() - mostNamed;
  names.resize(mostNamed);
  return fmt::format("{} and {} more", joined(names), more);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const auto piece = trimmed(text.substr(0, end)); !piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::optional<double> parseNumber(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<int> parseInteger(std::string_view text) {
  const auto value = parseNumber(text);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 2e9) return std::nullopt;
  return static_cast<int>(*value);
}

std::optional<std::size_t> parseBytes(std::string_view text) {
  const std::string spelled = lowerCase(trimmed(text));
  const std::size_t unitAt = spelled.find_first_of("kmgt");
  if (unitAt == std::string::npos) return std::nullopt;
  const std::string rest = spelled.substr(unitAt + 1);
  const auto amount = parseNumber(spelled.substr(0, unitAt));
  if (!amount || *amount <= 0 || *amount > 1e6 || (!rest.empty() && rest != "b" && rest != "ib")) return std::nullopt;
  const auto power = static_cast<int>(std::string_view("kmgt").find(spelled[unitAt])) + 1;
  return static_cast<std::size_t>(std::ldexp(*amount, 10 * power));
}

std::string formatBytes(std::size_t bytes) {
  const double megabytes = static_cast<double>(bytes) / (1 << 20);
  if (megabytes < 10) return fmt::format("{:.2g} MB", megabytes);
  return megabytes < 1024 ? fmt::format("{:.0f} MB", std::ceil(megabytes)) : fmt::format("{:.1f} GB", megabytes / 1024);
}

bool naturalLess(std::string_view a, std::string_view b) {
  const bool tieBreak = a < b;
  while (!a.empty() && !b.empty()) {
    if (isDigit(a.front()) && isDigit(b.front())) {
      const auto left = takeDigits(a);
      const auto right = takeDigits(b);
      if (left != right) return left.size() != right.size() ? left.size() < right.size() : left < right;
      continue;
    }
    if (lower(a.front()) != lower(b.front())) return lower(a.front()) < lower(b.front());
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  return a.empty() && b.empty() ? tieBreak : a.empty();
}

std::string validUtf8(std::string_view text) {
  return Json::parse(jsonText(text)).get<std::string>();
}

std::string csvText(std::string_view given) {
  const std::string text = validUtf8(given);
  if (text.find_first_of("=+-@\t\r") == 0) return csvText("'" + text);
  if (text.find_first_of(",\"\r\n") == std::string::npos) return std::string(text);
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string framesText(const std::set<int>& frames) {
  constexpr std::size_t mostRuns = 12;
  std::vector<std::string> runs;
  auto first = frames.begin();
  while (first != frames.end() && runs.size() < mostRuns) {
    int last = *first;
    while (frames.contains(last + 1)) ++last;
    runs.push_back(last > *first ? fmt::format("{} to {}", *first, last) : std::to_string(last));
    first = frames.upper_bound(last);
  }
  const std::string rest = first == frames.end() ? "" : fmt::format(" and {} more", std::distance(first, frames.end()));
  return (frames.size() == 1 ? "frame " : "frames ") + joined(runs) + rest;
}

}  // namespace cellreel
