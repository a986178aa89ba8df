#include <fmt/format.h>
#include <regex>

#include "core/base/text.hpp"
#include "core/methods/signals/expression.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

struct Formula {
  Expression expression;
  Column column;
};

/// A stage's id, or nothing, and a column.
std::pair<std::string, std::string> partAndColumnOf(const std::string& variable) {
  const std::size_t point = variable.rfind('.');
  if (point == std::string::npos) return {{}, variable};
  return {variable.substr(0, point), variable.substr(point + 1)};
}

std::string objectionToFormula(const Arguments& given) {
  static const std::regex plainName(R"([A-Za-z_]\w{0,63})");
  if (const std::string name = given.text("name"); !std::regex_match(name, plainName))
    return fmt::format("Its name '{}' must be up to 64 letters, digits and underscores, and start with no digit.",
                       name);
  try {
    const Expression checked(given.text("expression"));
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

std::vector<std::string> partsOfFormula(const Arguments& given) {
  const Expression expression(given.text("expression"));
  std::vector<std::string> ids;
  for (const std::string& variable : expression.variables()) ids.push_back(partAndColumnOf(variable).first);
  std::erase(ids, "");
  return ids;
}

Findings readFormula(const AnalysisRun& run) {
  const std::string name = run.arguments.text("name");
  const std::vector<Column>& offered = run.measures.columns;
  if (findColumn(offered, name) != nullptr)
    throw InputError(fmt::format("The table has a column '{}' already. Give the formula another name.", name));
  Formula formula{Expression(run.arguments.text("expression")), Column(name, replaced(name, "_", " ")).asUsual()};
  std::vector<ColumnUnit> units;
  for (const std::string& variable : formula.expression.variables()) {
    const Column* column = findColumn(offered, variable);
    if (column == nullptr)
      throw InputError(fmt::format("Its expression is wrong {}: there is no column '{}'. The columns are: {}.",
                                   formula.expression.placeOf(variable), variable, joined(namesOf(offered))));
    units.push_back(column->unit);
    formula.column.needsWholeCell = formula.column.needsWholeCell || column->needsWholeCell;
  }
  if (run.arguments.is("unit", "auto"))
    formula.column.unit = formula.expression.unitFrom(units);
  else if (!run.arguments.is("unit", "none"))
    formula.column.unit = {run.arguments.text("unit")};
  Findings findings;
  findings.keep(formula, 0);
  return findings;
}

ColumnLists formulaColumns(const AssaySetting& setting) {
  const auto formula = setting.findings.get<Formula>();
  return formula ? ColumnLists{.cells = {formula->column}, .frame = {formula->column}} : ColumnLists();
}

void fillFormula(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const Formula& formula = *run.findings.get<Formula>();
  std::vector<std::vector<double>> values;
  for (const std::string& variable : formula.expression.variables()) {
    const auto [part, column] = partAndColumnOf(variable);
    values.push_back(part.empty() ? columns.ofCells(column) : run.ofPart(part, column));
  }
  const std::vector<double> results = formula.expression.evaluate(values, run.scene.cells.count);
  columns.fill(formula.column.name, [&](int rank) { return results[rank - 1]; });
  columns.frame[formula.column.name] = columns.meanOf(formula.column.name);
}

}  // namespace

std::vector<StageType> formulaStages() {
  return {
      {.name = "formula",
       .title = "Formula",
       .family = "Assays",
       .help = "Adds a column that is worked out from others, also from those of a cell's other parts.",
       .definition = "The labels pass unchanged. The expression has the columns of the input's table, and as "
                     "`ID.COLUMN` those of earlier stages whose labels are parts of the same cells. A blank value "
                     "gives a blank. See [formulas](signals.md#formulas).",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters = {{"name", ParameterType::Text, "value", "Of the new column."},
                      {"expression", ParameterType::Expression, "1 - circularity",
                       "Columns, numbers, operators and functions."},
                      Parameter{"unit", ParameterType::Text, "auto", "Auto follows from the columns' units."}.orWords(
                          {"auto", "none"})},
       .analyses = {{"Reading the formula", Reading::FewFrames, {"name", "expression", "unit"}, always, readFormula}},
       .objection = objectionToFormula,
       .assays = {{.columns = formulaColumns, .measure = fillFormula, .usesAllChannels = true}},
       .ports = {.tables = true, .parts = partsOfFormula},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
