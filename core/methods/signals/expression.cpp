#include "core/methods/signals/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>
#include <numbers>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr std::size_t longestExpression = 1000;

class ColumnParser : public mu::Parser {
 public:
  explicit ColumnParser(const std::string& text) {
    // A point joins a stage's id to one of its columns.
    DefineNameChars("0123456789_.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    ClearConst();
    DefineConst("pi", std::numbers::pi);
    SetExpr(text);
  }
};

/// As it comes from a spreadsheet, from Python or from a paper. Each sign keeps its place.
std::string withPlainSigns(std::string text) {
  if (text.starts_with('=')) text[0] = ' ';
  for (const auto& [typed, plain] :
       {std::pair{"**", "^ "}, {"−", "-"}, {"–", "-"}, {"×", "*"}, {"·", "*"}, {"÷", "/"}, {"\u00A0", " "}})
    text = replaced(text, typed, plain);
  return text;
}

[[noreturn]] void refuseExpression(const std::string& text, std::size_t place, const std::string& cause) {
  if (place >= text.size()) throw InputError(fmt::format("Its expression is wrong at its end: {}.", cause));
  throw InputError(fmt::format("Its expression is wrong at character {}, '{}': {}.", place + 1,
                               validUtf8(trimmed(text.substr(place, 12))), cause));
}

std::string causeOf(const mu::ParserError& error) {
  switch (error.GetCode()) {
    case mu::ecMISSING_PARENS:
      return "a bracket is not closed";
    case mu::ecUNEXPECTED_PARENS:
      return "this bracket closes none, or follows what is no function";
    case mu::ecTOO_FEW_PARAMS:
    case mu::ecTOO_MANY_PARAMS:
      return "the function takes another number of values";
    case mu::ecUNEXPECTED_EOF:
    case mu::ecEMPTY_EXPRESSION:
      return "a value is missing";
    case mu::ecUNEXPECTED_VAL:
    case mu::ecUNEXPECTED_VAR:
    case mu::ecUNEXPECTED_FUN:
      return "an operator, such as * or /, is missing before this";
    default:
      return "this cannot stand here";
  }
}

/// "µm²" is µm to the power of 2.
std::pair<std::string, int> baseOfSign(const std::string& sign) {
  const std::string_view squared = "²";
  return sign.ends_with(squared) ? std::pair(sign.substr(0, sign.size() - squared.size()), 2) : std::pair(sign, 1);
}

std::string withPower(const std::string& base, int power) {
  constexpr std::array raised{"", "²", "³", "⁴"};
  return power <= std::ssize(raised) ? base + raised.at(power - 1) : fmt::format("{}^{}", base, power);
}

}  // namespace

Expression::Expression(const std::string& text) : text_(withPlainSigns(text)) {
  if (text_.size() > longestExpression)
    throw InputError(fmt::format("Its expression has more than {} characters.", longestExpression));
  static const std::regex assignment("(^|[^<>=!])=(?!=)");
  if (std::smatch match; std::regex_search(text_, match, assignment))
    refuseExpression(text_, match.position() + match.length() - 1,
                     "write == to compare, and no name before the formula");
  if (const auto odd =
          std::ranges::find_if(text_, [](unsigned char sign) { return sign < ' ' || sign > '~' || sign == '"'; });
      odd != text_.end())
    refuseExpression(text_, odd - text_.begin(), "no column's name has this sign");
  try {
    ColumnParser parser(text_);
    for (const auto& [name, address] : parser.GetUsedVar()) variables_.push_back(name);
    double any = 1;
    for (const std::string& name : variables_) parser.DefineVar(name, &any);
    int results = 0;
    parser.Eval(results);
    if (results > 1) refuseExpression(text_, text_.rfind(','), "write numbers with a decimal point");
  } catch (const mu::ParserError& error) {
    refuseExpression(text_, static_cast<std::size_t>(error.GetPos()), causeOf(error));
  }
}

std::string Expression::placeOf(const std::string& variable) const {
  std::smatch match;
  std::regex_search(text_, match, std::regex(R"((^|[^\w.]))" + replaced(variable, ".", R"(\.)") + R"((?![\w.]))"));
  return fmt::format("at character {}", match.empty() ? 1 : match.position() + match.length(1) + 1);
}

std::vector<double> Expression::evaluate(const std::vector<std::vector<double>>& columns, std::size_t rows) const {
  ColumnParser parser(text_);
  std::vector<double> own(variables_.size());
  for (std::size_t index = 0; index < own.size(); ++index) parser.DefineVar(variables_[index], &own[index]);
  std::vector<double> results(rows, NAN);
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::transform(columns, own.begin(), [&](const auto& column) { return column[row]; });
    if (!std::ranges::all_of(own, [](double value) { return std::isfinite(value); })) continue;
    if (const double result = parser.Eval(); std::isfinite(result)) results[row] = result;
  }
  return results;
}

// If all lengths double and the result grows fourfold, it is an area. So no rule is needed for any operator.
ColumnUnit Expression::unitFrom(const std::vector<ColumnUnit>& units) const {
  const auto powerOf = [&](const auto& powerIn) {
    std::vector<std::vector<double>> columns;
    for (const ColumnUnit& unit : units) {
      const double first = 2 + std::sqrt(2 + static_cast<double>(columns.size()));
      const double second = 40 / first;
      const double factor = std::pow(2, powerIn(unit));
      columns.push_back({first, first * factor, second, second * factor});
    }
    const std::vector<double> results = evaluate(columns, 4);
    const double power = std::log2(results[1] / results[0]);
    const bool fits =
        std::abs(power - std::round(power)) < 1e-6 && std::abs(std::log2(results[3] / results[2]) - power) < 1e-6;
    return fits ? static_cast<int>(std::round(power)) : 0;
  };
  std::map<std::string, int> powers;
  for (const ColumnUnit& own : units)
    if (const std::string base = baseOfSign(own.sign).first; !base.empty())
      powers[base] = powerOf([&](const ColumnUnit& unit) {
        return baseOfSign(unit.sign).first == base ? baseOfSign(unit.sign).second : 0;
      });
  std::vector<std::string> above;
  std::string below;
  for (const auto& [base, power] : powers)
    if (power > 0)
      above.push_back(withPower(base, power));
    else if (power < 0)
      below += fmt::format("/{}", withPower(base, -power));
  const int ofTime = powerOf([](const ColumnUnit& unit) { return unit.timePower; });
  return {(above.empty() && !below.empty() ? "1" : joined(above, " ")) + below, std::abs(ofTime) == 1 ? ofTime : 0,
          std::ranges::any_of(units, &ColumnUnit::inFrames)};
}

std::vector<std::string> Expression::functionNames() {
  const mu::Parser parser;
  std::vector<std::string> names;
  for (const auto& [name, function] : parser.GetFunDef()) names.push_back(name);
  return names;
}

}  // namespace cellreel
