#include "core/results/stored_columns.hpp"

#include <fmt/format.h>
#include <regex>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/formats/binary_file.hpp"

namespace cellreel {
namespace {

constexpr int storedColumnsVersion = 1;
constexpr std::array<std::string_view, 3> kindWords{"measure", "diagnostic", "identifier"};
using StoredList = std::vector<Column> StoredColumns::*;
constexpr std::array<std::pair<const char*, StoredList>, 4> storedLists{{{"cells", &StoredColumns::cells},
                                                                         {"frames", &StoredColumns::frames},
                                                                         {"tracks", &StoredColumns::tracks},
                                                                         {"rates", &StoredColumns::rates}}};

Json jsonOfColumn(const Column& column) {
  return {{"name", column.name},
          {"title", column.title},
          {"unit", column.unit.text()},
          {"kind", kindWords.at(static_cast<std::size_t>(column.kind))},
          {"sign", column.unit.sign},
          {"time_power", column.unit.timePower},
          {"in_frames", column.unit.inFrames},
          {"usual", column.usual},
          {"needs_whole_cell", column.needsWholeCell},
          {"trace", column.isTrace}};
}

Column columnFromJson(const Json& json) {
  const auto kind = std::ranges::find(kindWords, json.at("kind").get<std::string>()) - kindWords.begin();
  Column column(json.at("name"), json.at("title"), {json.at("sign"), json.at("time_power"), json.at("in_frames")},
                kind < std::ssize(kindWords) ? static_cast<ColumnKind>(kind) : ColumnKind::Diagnostic);
  column.usual = json.at("usual");
  column.needsWholeCell = json.at("needs_whole_cell");
  column.isTrace = json.value("trace", false);
  return column;
}

/// Versions up to 0.2.0 stored only names. They had a fixed set, in which users' words stand only at the start.
Column columnNamedByAnEarlierVersion(const std::string& name, StoredList list) {
  const auto is = [&](const char* form) { return std::regex_match(name, std::regex(form)); };
  static const std::regex form(
      "((?!class_).+?|class_.+?)(?:_(um2?|px2?|deg|percent))?(_closed)?(?:_per_(s|frame)|_(s|frames))?");
  static const std::map<std::string, std::string> signs{{"", ""},       {"um", "µm"}, {"um2", "µm²"},  {"px", "px"},
                                                        {"px2", "px²"}, {"deg", "°"}, {"percent", "%"}};
  std::smatch parts;
  if (!std::regex_match(name, parts, form)) return name;
  if (parts[5].matched && !is("(.+_)?time_(s|frames)")) return name;
  Column column(name, replaced(parts.str(1) + parts.str(3), "_", " "), {signs.at(parts.str(2))});
  if (parts[4].matched) column.unit = ColumnUnit::rate(column.unit.sign, parts.str(4) == "s");
  if (parts[5].matched) column.unit = ColumnUnit::duration(parts.str(5) == "s");
  if (name == "count") column.title = "cells per field";
  if (is("(ring_|corrected_)?(mean|sum|min|max|median|sd|background)_ch\\d+")) column.unit = ColumnUnit::grey();

  if (is("frame|time_s|label|parent|class|[xy]_(um|px)|(first|last)_frame")) column.kind = ColumnKind::Identifier;
  if (is("warning|touches_border|link_doubt|class_certainty|(jump|background|saturated)_.+") ||
      (list == &StoredColumns::rates && !is(".+_(doubling_time|per)_(s|frames?)")))
    column.kind = ColumnKind::Diagnostic;
  if (list == &StoredColumns::cells) {
    column.usual = is("area_...|.+_count");
    column.needsWholeCell = column.kind == ColumnKind::Measure && (is(".*sum_ch\\d+") || !is(".+_ch\\d+"));
  } else {
    column.usual =
        is("count|confluence_percent|mean_.+_count|ring_ratio_ch\\d+|class_.+_(count|percent)|"
           "flow_(speed_.+|order|correlation_length_.+)|wound_closure_percent|count_doubling_time_.+|"
           "wound_.+_closed_per_.+");
  }
  return column;
}

}  // namespace

Path StoredColumns::pathBeside(const Path& cells) {
  return cells.parent_path() / (cells.stem().string() + "-columns.json");
}

StoredColumns StoredColumns::readBeside(const Path& cells) {
  const Path path = pathBeside(cells);
  StoredColumns stored;
  if (!isThere(path)) return stored;
  try {
    const Json json = parseJson(readTextFile(path, "description of columns", maxMetadataBytes));
    requireVersion(json, storedColumnsVersion);
    for (const auto& [name, list] : storedLists)
      for (const Json& column : json.at(name)) (stored.*list).push_back(columnFromJson(column));
    stored.stimuli = json.value("stimuli", stored.stimuli);
    stored.fittedRates = json.value("fitted_rates", stored.fittedRates);
    stored.notices = json.value("notices", stored.notices);
    stored.fileEndings = json.value("file_endings", stored.fileEndings);
    stored.answer = answerFromJson(json.value("answer", Json::object()));
  } catch (const std::exception& error) {
    throw InputError(fmt::format("Cannot read {}, which describes the columns. {}", inQuotes(path), error.what()));
  }
  return stored;
}

std::string StoredColumns::json() const {
  Json json{{"version", storedColumnsVersion}};
  for (const auto& [name, list] : storedLists) {
    json[name] = Json::array();
    for (const Column& column : this->*list) json[name].push_back(jsonOfColumn(column));
  }
  json["stimuli"] = stimuli;
  json["fitted_rates"] = fittedRates;
  json["notices"] = notices;
  json["file_endings"] = fileEndings;
  json["answer"] = toJson(answer);
  return jsonText(json) + "\n";
}

StoredColumns StoredColumns::describing(const std::vector<std::string>& ofCells,
                                        const std::vector<std::string>& ofFrames,
                                        const std::vector<std::string>& ofRates) const {
  const bool ofAWound = std::ranges::count(ofFrames, "wound_closure_percent") > 0;
  const auto describe = [&](StoredList list, const std::vector<std::string>& names) {
    std::vector<Column> columns(names.size());
    std::ranges::transform(names, columns.begin(), [&](const std::string& name) {
      if (const Column* own = findColumn(this->*list, name)) return *own;
      const Column guessed = columnNamedByAnEarlierVersion(name, list);
      return guessed.asUsual(guessed.usual && (!ofAWound || name.starts_with("wound_")));
    });
    return columns;
  };
  return {describe(&StoredColumns::cells, ofCells),
          describe(&StoredColumns::frames, ofFrames),
          tracks,
          describe(&StoredColumns::rates, ofRates),
          stimuli,
          notices,
          answer};
}

void StoredColumns::add(const StoredColumns& more) {
  for (const auto& [name, list] : storedLists)
    for (const Column& column : more.*list)
      if (findColumn(this->*list, column.name) == nullptr) (this->*list).push_back(column);
  if (answer == Answer()) answer = more.answer;
  for (const double time : more.stimuli)
    if (std::ranges::count(stimuli, time) == 0) stimuli.push_back(time);
}

}  // namespace cellreel
