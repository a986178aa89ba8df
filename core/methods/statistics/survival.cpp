#include "core/methods/statistics/survival.hpp"

#include <map>

namespace cellreel {

std::vector<double> percentSurviving(const std::vector<Lifetime>& lives, const std::vector<double>& times) {
  struct Moment {
    double starts = 0;
    double ends = 0;
    double events = 0;
  };
  std::map<double, Moment> moments;
  for (const auto& [start, end, hasEvent] : lives) {
    ++moments[start].starts;
    ++moments[end].ends;
    moments[end].events += hasEvent ? 1 : 0;
  }
  std::vector<double> curve;
  double percent = 100;
  double atRisk = 0;
  for (auto moment = moments.begin(); const double time : times) {
    // Differences of recorded times are rounded.
    for (; moment != moments.end() && moment->first <= time * (1 + 1e-9); ++moment) {
      atRisk += moment->second.starts;
      if (moment->second.events > 0) percent *= 1 - moment->second.events / atRisk;
      atRisk -= moment->second.ends;
    }
    curve.push_back(percent);
  }
  return curve;
}

}  // namespace cellreel
