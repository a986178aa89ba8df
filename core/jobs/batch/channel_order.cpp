#include "core/jobs/batch/channel_order.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.hpp"

namespace cellreel {

Words usualChannelsOf(const std::vector<Words>& movies) {
  if (movies.empty()) return {};
  return std::ranges::max(movies, {}, [&](const Words& names) { return std::ranges::count(movies, names); });
}

ChannelOrder::ChannelOrder(const Words& own, const Words& usual) {
  const auto countIn = [](const Words& list) {
    return [&list](const std::string& name) { return std::ranges::count(list, lowerCase(name), lowerCase); };
  };
  const auto inOwn = countIn(own);
  const auto inUsual = countIn(usual);
  const auto isRepeated = [&](const std::string& name) { return inOwn(name) > 1 || inUsual(name) > 1; };
  if (std::ranges::none_of(own, inUsual) || std::ranges::any_of(own + usual, isRepeated)) return;

  Words told;
  for (std::size_t channel = 0; const std::string& name : usual) {
    // "EGFP" in the place of "GFP" is more likely the same channel than another.
    const bool standsIn = inOwn(name) == 0 && channel < own.size() && inUsual(own[channel]) == 0;
    names.push_back(standsIn ? own[channel] : name);
    if (standsIn) told.push_back(fmt::format("Its channel '{}' is taken as the others' '{}'.", names.back(), name));
    ++channel;
  }
  for (const std::string& name : own)
    if (countIn(names)(name) == 0) names.push_back(name);
  while (inOwn(names.back()) == 0) names.pop_back();
  if (std::ranges::equal(names, own, {}, lowerCase, lowerCase))
    names.clear();
  else
    told.push_back(fmt::format("Its channels are numbered as the others' are: {}.", joined(names)));
  notice = joined(told, " ");
}

}  // namespace cellreel
