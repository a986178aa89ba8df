#include "core/methods/signals/moments.hpp"

#include <fmt/format.h>
#include <map>
#include <regex>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {

std::optional<std::vector<Moment>> parseMoments(std::string_view text) {
  constexpr std::size_t longestText = 20 * mostMoments;
  static const std::regex decimalComma(R"(\d,\d(?!\d))");
  static const std::regex one(
      R"([\s,;\[]{0,9}(frames?)?\s{0,9}([\d.]{1,24})\s{0,9}(ms|sec|s|min|h|frames?(?!\s{0,9}\d))?[\s,;\]]{0,9})");
  static const std::map<std::string, double> seconds{{"ms", 0.001}, {"s", 1}, {"sec", 1}, {"min", 60}, {"h", 3600}};
  const std::string words = lowerCase(text.substr(0, longestText));
  if (text.size() > longestText || std::regex_search(words, decimalComma)) return {};
  std::vector<Moment> moments;
  std::smatch match;
  for (auto next = words.begin(); next != words.end(); next = match[0].second) {
    if (!std::regex_search(next, words.end(), match, one, std::regex_constants::match_continuous)) return {};
    const auto amount = parseNumber(match.str(2));
    if (!amount || moments.size() == mostMoments) return {};
    if (seconds.contains(match.str(3)))
      moments.push_back({*amount * seconds.at(match.str(3)), Moment::Counts::Seconds});
    else
      moments.push_back(
          {*amount, match[1].matched || match[3].matched ? Moment::Counts::Frames : Moment::Counts::AsTheMovie});
  }
  return moments.empty() ? std::nullopt : std::optional(moments);
}

std::vector<double> timesOf(const std::vector<Moment>& moments, const MovieInfo& movie) {
  const bool timed = movie.timeOf(0).has_value();
  const double end = movie.timeOf(movie.frames - 1).value_or(movie.frames - 1);
  std::set<double> times;
  for (const auto [amount, counts] : moments) {
    if (counts == Moment::Counts::Seconds && !timed)
      throw InputError("The movie has no times. Enter its frame interval, or give the stimulus as a frame.");
    const bool inFrames = counts == Moment::Counts::Frames || !timed;
    if (amount > (inFrames ? movie.frames - 1 : end * (1 + 1e-6)))
      throw InputError(
          inFrames ? fmt::format("The stimulus at frame {} lies after the last frame, {}.", amount, movie.frames - 1)
                   : fmt::format("The stimulus at {} s lies after the movie's end at {:.6g} s.", amount, end));
    times.insert(inFrames ? movie.timeOf(static_cast<int>(amount)).value_or(amount) : amount);
  }
  return {times.begin(), times.end()};
}

}  // namespace cellreel
