#include "core/stages/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include "core/base/disk.hpp"
#include "core/base/text.hpp"
#include "core/methods/measuring/gate.hpp"
#include "core/methods/signals/moments.hpp"

namespace cellreel {
namespace {

constexpr double largestCellShare = 1000;
constexpr double largestGridValue = 1e6;

std::optional<Value> acceptFlag(const std::string& word) {
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return {};
}

}  // namespace

std::string textOf(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string nameOf(ParameterType type) {
  constexpr std::array names{"integer", "number",  "flag",   "choice", "stage", "grid",       "channel", "file",
                             "column",  "polygon", "matrix", "class",  "text",  "expression", "times"};
  return names.at(static_cast<std::size_t>(type));
}

std::string nameOf(Unit unit) {
  constexpr std::array names{"", "px", "px²", "grey", "frames"};
  return names.at(static_cast<std::size_t>(unit));
}

std::optional<Grid> parseMatrix(std::string_view text) {
  Grid grid;
  for (const std::string& row : split(text, "/;\n")) {
    const auto cells = split(row, " \t");
    if (grid.height++ > 0 && std::ssize(cells) != grid.width) return {};
    grid.width = static_cast<int>(cells.size());
    for (const std::string& cell : cells) {
      // A comma may part numbers, but inside one it could be a decimal mark.
      const auto number = parseNumber(cell.ends_with(',') ? cell.substr(0, cell.size() - 1) : cell);
      if (!number || std::abs(*number) > largestGridValue) return {};
      grid.cells.push_back(*number);
    }
  }
  if (grid.cells.empty() || std::max(grid.width, grid.height) > Grid::maxSide) return {};
  return grid;
}

std::optional<Grid> parseGrid(std::string_view text) {
  auto grid = parseMatrix(text);
  const bool odd = grid && grid->width % 2 == 1 && grid->height % 2 == 1;
  if (!odd || std::ranges::all_of(grid->cells, [](double cell) { return cell == 0; })) return {};
  return grid;
}

std::string textOf(const Grid& grid) {
  std::vector<std::string> rows;
  for (auto row = grid.cells.begin(); row != grid.cells.end(); row += grid.width)
    rows.push_back(fmt::format("{}", fmt::join(row, row + grid.width, " ")));
  return joined(rows, " / ");
}

std::optional<double> cellShareOf(const Value& value) {
  const std::string text = lowerCase(trimmed(textOf(value)));
  for (const std::string_view suffix : {"cell", "cells"})
    if (text.ends_with(suffix)) return parseNumber(text.substr(0, text.size() - suffix.size()));
  return {};
}

Parameter Parameter::integer(std::string name, int fallback, int least, int most, Unit unit, std::string help) {
  return {std::move(name), ParameterType::Integer, 1.0 * fallback, std::move(help), unit, 1.0 * least, 1.0 * most};
}

Parameter Parameter::integer(std::string name, std::string word, int least, int most, Unit unit, std::string help) {
  Parameter parameter = number(std::move(name), std::move(word), least, most, unit, std::move(help));
  parameter.type = ParameterType::Integer;
  return parameter;
}

Parameter Parameter::number(std::string name, Value fallback, double least, double most, Unit unit, std::string help) {
  Parameter parameter{std::move(name), ParameterType::Number, std::move(fallback), std::move(help), unit, least, most};
  if (const auto* word = std::get_if<std::string>(&parameter.fallback)) parameter.words = {*word};
  return parameter;
}

Parameter Parameter::flag(std::string name, bool fallback, std::string help) {
  return {std::move(name), ParameterType::Flag, fallback, std::move(help)};
}

Parameter Parameter::choice(std::string name, std::vector<std::string> choices, std::string help) {
  const Parameter parameter{std::move(name), ParameterType::Choice, choices.front(), std::move(help)};
  return parameter.orWords(std::move(choices));
}

Parameter Parameter::stage(std::string name, std::string fallback, std::vector<Kind> kinds, std::string help) {
  Parameter parameter{std::move(name), ParameterType::Stage, fallback, std::move(help)};
  if (fallback != sourceId) parameter.words = {std::move(fallback)};
  parameter.kinds = std::move(kinds);
  return parameter;
}

Parameter Parameter::grid(std::string name, std::string fallback, std::string help) {
  return {std::move(name), ParameterType::Grid, std::move(fallback), std::move(help)};
}

Parameter Parameter::channel(std::string name, std::string help) {
  return {std::move(name), ParameterType::Channel, 0.0, std::move(help)};
}

Parameter Parameter::file(std::string name, std::string fallback, std::string help) {
  return {std::move(name), ParameterType::File, std::move(fallback), std::move(help)};
}

Parameter Parameter::model(const std::vector<std::string>& words, std::string help) {
  Parameter parameter = file("model", words.front(), std::move(help));
  parameter.travels = true;
  return parameter.orWords(words);
}

Parameter Parameter::column(std::string name, std::string help, const std::string& word) {
  return Parameter{std::move(name), ParameterType::Column, word, std::move(help)}.orWords({word});
}

Parameter Parameter::polygon(std::string name, std::string help) {
  return Parameter{std::move(name), ParameterType::Polygon, "none", std::move(help)}.orWords({"none"});
}

Parameter Parameter::matrix(std::string name, const std::string& word, std::string help) {
  return Parameter{std::move(name), ParameterType::Matrix, word, std::move(help)}.orWords({word});
}

Parameter Parameter::orWords(std::vector<std::string> allowed) const {
  Parameter copy = *this;
  copy.words = std::move(allowed);
  return copy;
}

Parameter Parameter::called(std::string title) const {
  Parameter copy = *this;
  copy.ownTitle = std::move(title);
  return copy;
}

Parameter Parameter::rarely() const {
  Parameter copy = *this;
  copy.isRare = true;
  return copy;
}

std::string Parameter::title() const {
  return ownTitle.empty() ? replaced(name, "_", " ") : ownTitle;
}

Parameter Parameter::onlyWhen(std::string other, std::vector<std::string> allowed) const {
  Parameter copy = *this;
  copy.governor = std::move(other);
  copy.governorWords = std::move(allowed);
  return copy;
}

bool Parameter::namesOne(ParameterType ofType, const Arguments& arguments) const {
  if (type != ofType || !appliesTo(arguments)) return false;
  const std::string text = arguments.text(name);
  return std::ranges::none_of(words, [&](const std::string& word) {
    // A word such as "cellpose:NAME" stands for all that begin as it does.
    return word.ends_with(":NAME") ? text.starts_with(word.substr(0, word.find(':') + 1)) : text == word;
  });
}

bool Parameter::appliesTo(const Arguments& arguments) const {
  return governor.empty() || std::ranges::count(governorWords, arguments.text(governor)) > 0;
}

std::string Parameter::expectation() const {
  if (type == ParameterType::Flag) return "true or false";
  if (type == ParameterType::Choice) return "one of " + joined(words);
  if (type == ParameterType::Grid)
    return fmt::format("rows of numbers such as 0 1 0 / 1 1 1 / 0 1 0, not all zero, with odd sides up to {}",
                       Grid::maxSide);
  std::string text = type == ParameterType::Integer ? "a whole number" : "a number";
  if (type == ParameterType::Stage)
    text = words.empty() ? "an earlier stage's id or source" : "an earlier stage's id, source";
  else if (type == ParameterType::Channel)
    text = "a channel's name, its number from 0";
  else if (type == ParameterType::File)
    text = "a path";
  else if (type == ParameterType::Column)
    text = "a column's name";
  else if (type == ParameterType::Text)
    text = "a text";
  else if (type == ParameterType::Expression)
    text = "arithmetic on columns, such as sum_ch1 / sum_ch0";
  else if (type == ParameterType::Times)
    text = "times with decimal points, such as 30 90.5, 2 min or frame 12,";
  else if (type == ParameterType::Class)
    text = "a class's name, or its number from 1";
  else if (type == ParameterType::Matrix)
    text = fmt::format("rows of one length such as 1 0.2 0 / 0.1 1 0.4, with sides up to {},", Grid::maxSide);
  else if (type == ParameterType::Polygon)
    text = fmt::format("3 to {} corners, such as 0 0 / 10 0 / 5 8,", mostGateCorners);
  else if (most < anyGrey)
    text += fmt::format(" from {} to {}", least, most);
  else if (least > -anyGrey)
    text += fmt::format(" from {}", least);
  return words.empty() ? text : text + " or " + joined(words, " or ");
}

std::optional<Value> Parameter::accept(const Value& value) const {
  std::string text(trimmed(textOf(value)));
  std::string word = lowerCase(text);
  if (std::ranges::count(words, word) > 0) return word;

  if (type == ParameterType::Flag) return acceptFlag(word);
  if (type == ParameterType::Choice || text.empty()) return {};
  if (type == ParameterType::Stage || type == ParameterType::File || type == ParameterType::Column ||
      type == ParameterType::Text || type == ParameterType::Expression)
    return text;
  if (type == ParameterType::Times) return parseMoments(text) ? std::optional<Value>(text) : std::nullopt;
  if (type == ParameterType::Polygon) {
    const auto corners = parsePolygon(text);
    return corners ? std::optional<Value>(textOf(*corners)) : std::nullopt;
  }
  if (type == ParameterType::Channel || type == ParameterType::Class) {
    const auto number = parseInteger(text);
    if (!number) return text;
    return *number >= 0 ? std::optional<Value>(1.0 * *number) : std::nullopt;
  }
  if (type == ParameterType::Grid || type == ParameterType::Matrix) {
    const auto parsed = type == ParameterType::Grid ? parseGrid(text) : parseMatrix(text);
    return parsed ? std::optional<Value>(textOf(*parsed)) : std::nullopt;
  }
  if (const auto share = cellShareOf(value); share && scalesWithCells() && *share >= 0 && *share <= largestCellShare)
    return fmt::format("{} cell", *share);
  const auto amount = parseNumber(text);
  if (!amount || *amount < least || *amount > most ||
      (type == ParameterType::Integer && *amount != std::round(*amount)))
    return {};
  return *amount;
}

double Parameter::fromCells(double share, double diameterPx, bool ofVolumes) const {
  const double size = ofVolumes ? volumeOfBall(diameterPx) : areaOfDisk(diameterPx);
  const double amount = share * (unit == Unit::Pixels ? diameterPx : size);
  return std::clamp(type == ParameterType::Integer ? std::round(amount) : amount, least, most);
}

}  // namespace cellreel
