#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/compute/frame.hpp"

namespace cellreel {

/// The id by which a stage names the movie itself.
constexpr std::string_view sourceId = "source";

/// The name of the main input of every stage.
constexpr const char* inputPort = "input";

using Value = std::variant<bool, double, std::string>;

/// As a user would type it.
std::string textOf(const Value& value);

/// A stage's values, by parameter name.
struct Arguments {
  std::map<std::string, Value> values;

  double number(const std::string& name) const { return std::get<double>(values.at(name)); }
  int integer(const std::string& name) const { return static_cast<int>(number(name)); }
  bool flag(const std::string& name) const { return std::get<bool>(values.at(name)); }
  std::string text(const std::string& name) const { return textOf(values.at(name)); }
  /// For a number that may be a word such as "off".
  double numberOr(const std::string& name, double otherwise) const {
    return std::holds_alternative<double>(values.at(name)) ? number(name) : otherwise;
  }
  bool is(const std::string& name, std::string_view word) const { return text(name) == word; }
  bool operator==(const Arguments&) const = default;
};

enum class ParameterType {
  Integer,
  Number,
  Flag,
  Choice,
  Stage,
  Grid,
  Channel,
  File,
  Column,
  Polygon,
  Matrix,
  Class,
  Text,
  Expression,
  Times
};
enum class Unit { None, Pixels, SquarePixels, Grey, Frames };

std::string nameOf(ParameterType type);
std::string nameOf(Unit unit);

/// The bound of parameters in grey values, whose useful range depends on the movie.
constexpr double anyGrey = 1e30;

/// A small matrix, typed as "0 1 0 / 1 1 1 / 0 1 0".
struct Grid {
  static constexpr int maxSide = 31;
  int width = 0;
  int height = 0;
  std::vector<double> cells;
};

std::optional<Grid> parseMatrix(std::string_view text);
/// A matrix with odd sides that is not all zeros.
std::optional<Grid> parseGrid(std::string_view text);
std::string textOf(const Grid& grid);

struct Parameter {
  std::string name;
  ParameterType type = ParameterType::Number;
  Value fallback;
  std::string help;
  Unit unit = Unit::None;
  double least = 0;
  double most = 0;
  /// The choices, or the words that may stand in place of a number or a stage's id.
  std::vector<std::string> words{};
  /// The parameter matters only while `governor` has one of `governorWords`.
  std::string governor{};
  std::vector<std::string> governorWords{};
  /// What the stage that it names may give; by default the kind of the input.
  std::vector<Kind> kinds{};
  /// The file that it names is copied along when its recipe or project is saved.
  bool travels = false;
  /// What people see. Empty for the name with spaces.
  std::string ownTitle{};
  /// The window folds it away while it has its default.
  bool isRare = false;

  static Parameter integer(std::string name, int fallback, int least, int most, Unit unit, std::string help);
  /// A whole number, or the word that is its default.
  static Parameter integer(std::string name, std::string word, int least, int most, Unit unit, std::string help);
  static Parameter number(std::string name, Value fallback, double least, double most, Unit unit, std::string help);
  static Parameter flag(std::string name, bool fallback, std::string help);
  /// The first choice is the default.
  static Parameter choice(std::string name, std::vector<std::string> choices, std::string help);
  /// An earlier stage's id, "source", or the word that is its default.
  static Parameter stage(std::string name, std::string fallback, std::vector<Kind> kinds, std::string help);
  static Parameter grid(std::string name, std::string fallback, std::string help);
  /// A channel's number or name; the first channel by default.
  static Parameter channel(std::string name, std::string help);
  /// A path, in which "{movie}" and "{position}" stand for the movie's.
  static Parameter file(std::string name, std::string fallback, std::string help);
  /// "model": a file that travels, or one of the words, of which the first is the default.
  static Parameter model(const std::vector<std::string>& words, std::string help);
  /// A column of the input's table, or the word that is its default.
  static Parameter column(std::string name, std::string help, const std::string& word = "none");
  /// As `parsePolygon` reads it, or "none".
  static Parameter polygon(std::string name, std::string help);

  /// As `parseMatrix` reads it, or the word that is its default.
  static Parameter matrix(std::string name, const std::string& word, std::string help);

  Parameter orWords(std::vector<std::string> allowed) const;
  Parameter onlyWhen(std::string other, std::vector<std::string> allowed) const;

  Parameter called(std::string title) const;
  Parameter rarely() const;

  std::string title() const;
  bool isNumeric() const { return type == ParameterType::Integer || type == ParameterType::Number; }
  bool scalesWithCells() const { return unit == Unit::Pixels || unit == Unit::SquarePixels; }
  /// Its value is a stage's id or a path, and not one of its words.
  bool namesOne(ParameterType ofType, const Arguments& arguments) const;
  bool appliesTo(const Arguments& arguments) const;
  /// "a whole number from 0 to 15"
  std::string expectation() const;
  /// The value in its one stored form, or nothing if it is not allowed.
  std::optional<Value> accept(const Value& value) const;
  /// A share of a cell's diameter, and of its area or volume, in this parameter's unit and range.
  double fromCells(double share, double diameterPx, bool ofVolumes = false) const;
};

/// The 0.2 of "0.2 cell".
std::optional<double> cellShareOf(const Value& value);

}  // namespace cellreel
