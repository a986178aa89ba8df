#include "core/results/report/timeline.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/results/rates.hpp"

namespace cellreel {
namespace {

template <class T>
T upperMedianOf(std::vector<T> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void lendTimes(const std::vector<Site>& sites, const std::vector<int>& compared, std::vector<Table>& frames,
               Words& notices) {
  std::vector<std::tuple<std::size_t, double, int>> timed;
  for (const int site : compared)
    if (isTimed(frames[site])) timed.emplace_back(frames[site].rowCount(), frames[site].column("time_s").back(), site);
  const std::vector<double> usual = frames[std::get<int>(upperMedianOf(timed))].column("time_s");
  Words alike;
  Words unlike;
  for (const int site : compared) {
    if (isTimed(frames[site])) continue;
    const bool fits = frames[site].rowCount() == usual.size();
    if (fits) frames[site].fill("time_s", [&](std::size_t row) { return usual[row]; });
    (fits ? alike : unlike).push_back(sites[site].title());
  }
  if (!alike.empty())
    notices.push_back(
        fmt::format("These have no times but as many frames as the others, and are compared at the others' times: {}. "
                    "Their fitted rates are left out.",
                    someOf(alike)));
  if (!unlike.empty())
    notices.push_back(
        fmt::format("These have no times, and are left out: {}. Run the batch with their interval.", someOf(unlike)));
}

/// The time that half of the sites reach, and half of those of each group that is more than one aborted recording.
double commonEndOf(const Design& design, const std::vector<Course>& courses) {
  std::vector<double> all;
  std::vector<std::pair<double, std::size_t>> ofGroups;
  for (const Design::Group& group : design.groups) {
    std::vector<double> own;
    for (const Replicate& replicate : group.replicates)
      for (const int site : replicate.sites)
        if (!courses[site].times.empty()) own.push_back(courses[site].times.back());
    all.insert(all.end(), own.begin(), own.end());
    if (!own.empty()) ofGroups.emplace_back(upperMedianOf(own), group.replicates.size());
  }
  if (all.empty()) throw InputError("None of the movies with a condition has a frame.");
  const double usual = upperMedianOf(all);
  double end = usual;
  for (const auto& [own, replicates] : ofGroups)
    if (2 * own >= usual || (replicates > 1 && own > 0)) end = std::min(end, own);
  // The clocks of recordings that are meant to be alike differ a little.
  constexpr double nearly = 0.98;
  std::erase_if(all, [&](double own) { return own < std::min(end, nearly * end); });
  return std::ranges::min(all);
}

}  // namespace

Timeline::Timeline(const std::vector<Site>& sites, const Design& design, std::vector<Table>& frames) {
  std::vector<int> compared;
  for (const Design::Group& group : design.groups)
    for (const Replicate& replicate : group.replicates)
      compared.insert(compared.end(), replicate.sites.begin(), replicate.sites.end());
  const auto withTimes = std::ranges::count_if(compared, [&](int site) { return isTimed(frames[site]); });
  timed = 2 * withTimes >= std::ssize(compared);
  if (timed) lendTimes(sites, compared, frames, notices);
  if (!timed && withTimes > 0) notices.emplace_back("Most movies have no times, so all are compared frame by frame.");

  std::vector<Course> courses(frames.size());
  for (const int site : compared) courses[site] = courseOf(frames[site], "frame", timed);
  const double common = commonEndOf(design, courses);
  for (const Course& course : courses)
    if (!course.times.empty() && course.times.back() == common)
      times = std::max(times, course.times,
                       [](const auto& a, const auto& b) { return a.size() != b.size() ? a.size() < b.size() : a < b; });
  endIndex = times.size() - 1;
  const double halfAStep = endIndex > 0 ? (common - times[endIndex - 1]) / 2 : 0;
  std::ranges::copy_if(commonTimesOf(courses), std::back_inserter(times),
                       [&](double time) { return time > common + halfAStep; });
  if (timed) unit = TimeUnit::suiting(times.back());

  Words tooShort;
  for (const int site : compared)
    if (!courses[site].times.empty() && courses[site].times.back() < common - halfAStep / 5)
      tooShort.push_back(sites[site].title());
  if (!tooShort.empty())
    notices.push_back(
        fmt::format("These end before the comparison {}, and are left out of it: {}.", endText(), someOf(tooShort)));
  if (times.size() > endIndex + 1)
    notices.push_back(fmt::format("Some movies last longer than others, so all are compared {}.", endText()));
}

std::string Timeline::endText() const {
  return timed ? fmt::format("at {:.4g} {}", end() / unit.seconds, unit.name) : fmt::format("in frame {}", end());
}

}  // namespace cellreel
