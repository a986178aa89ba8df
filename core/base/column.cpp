#include "core/base/column.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace cellreel {

TimeUnit TimeUnit::suiting(double longestS) {
  if (longestS < 120) return {};
  return longestS < 7200 ? TimeUnit{"min", 60} : TimeUnit{"h", 3600};
}

std::string ColumnUnit::text(const TimeUnit& time) const {
  if (timePower > 0) return inFrames ? "frames" : time.name;
  return timePower < 0 ? sign + "/" + (inFrames ? "frame" : time.name) : sign;
}

Column Column::asUsual(bool isUsual) const {
  Column marked = *this;
  marked.usual = isUsual;
  return marked;
}

Column Column::asTrace() const {
  Column copy = *this;
  copy.isTrace = true;
  return copy;
}

Column Column::ofWholeCells() const {
  Column marked = *this;
  marked.needsWholeCell = true;
  return marked;
}

Column Column::ofOutlines() const {
  Column marked = *this;
  marked.needsOutline = true;
  return marked;
}

Column Column::withWords(std::vector<std::string> all) const {
  Column worded = *this;
  worded.words = std::move(all);
  return worded;
}

std::string Column::wordOf(double value) const {
  return value >= 0 && value < static_cast<double>(words.size()) ? words[static_cast<std::size_t>(value)] : "";
}

Quantity Column::shownIn(const TimeUnit& time, bool millimetres) const {
  static const std::map<std::string, std::pair<std::string, double>> inMillimetres{
      {"µm", {"mm", 1e-3}}, {"µm²", {"mm²", 1e-6}}, {"µm³", {"mm³", 1e-9}}};
  ColumnUnit shown = unit;
  double factor = 1;
  if (millimetres && inMillimetres.contains(unit.sign)) std::tie(shown.sign, factor) = inMillimetres.at(unit.sign);
  if (!unit.inFrames) factor *= std::pow(time.seconds, -unit.timePower);
  const std::string sign = shown.text(time);
  return {sign.empty() ? title : title + ", " + sign, factor, sign};
}

std::vector<std::string> namesOf(const std::vector<Column>& columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  return names;
}

const Column* findColumn(const std::vector<Column>& columns, std::string_view name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

}  // namespace cellreel
