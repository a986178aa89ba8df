#include "core/results/quantity.hpp"

#include <map>

#include "core/base/text.hpp"

namespace cellreel {

TimeUnit TimeUnit::suiting(double longestS) {
  if (longestS < 120) return {"s", 1};
  return longestS < 7200 ? TimeUnit{"min", 60} : TimeUnit{"h", 3600};
}

Quantity quantityOf(const std::string& column, const TimeUnit& time) {
  static const std::map<std::string, std::string> signs{
      {"um2", "µm²"}, {"um", "µm"}, {"px2", "px²"}, {"px", "px"}, {"deg", "°"}, {"percent", "%"}, {"frames", "frames"}};
  const std::vector<std::string> words = split(column, "_");
  std::vector<std::string> name;
  std::string unit;
  double factor = 1;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (word == "per" && index + 2 == words.size()) {
      unit += "/" + (words.back() == "s" ? time.name : words.back());
      factor = words[++index] == "s" ? time.seconds : 1;
    } else if (word == "s" && index > 0) {
      unit = time.name;
      factor = 1 / time.seconds;
    } else if (signs.contains(word) && index > 0) {
      unit = signs.at(word);
    } else {
      name.push_back(word);
    }
  }
  const auto has = [&](const char* part) { return column.find(part) != std::string::npos; };
  if (has("_ch") && !has("ratio") && !has("pearson") && !has("manders") && !has("saturated") && !has("_count"))
    unit = "grey levels";
  return {joined(name, " ") + (unit.empty() ? "" : ", " + unit), factor};
}

}  // namespace cellreel
