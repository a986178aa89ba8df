#include "core/formats/sequence/next_name.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

/// Takes the digits at the start of `text`, or else all before them.
std::string_view takeRun(std::string_view& text) {
  constexpr const char* digits = "0123456789";
  const std::size_t other = text.find_first_not_of(digits);
  const std::string_view run = text.substr(0, other > 0 ? other : text.find_first_of(digits));
  text.remove_prefix(run.size());
  return run;
}

}  // namespace

Path nameAfter(const Path& earlier, const Path& later) {
  const std::array<std::string, 2> names{earlier.string(), later.string()};
  std::string_view before = names[0];
  std::string_view after = names[1];
  std::string next;
  while (!before.empty() || !after.empty()) {
    const std::string_view was = takeRun(before);
    const std::string_view is = takeRun(after);
    const auto from = parseInteger(was);
    const auto to = parseInteger(is);
    if (was == is)
      next += is;
    else if (from && to && *to > *from)
      next += fmt::format("{:0{}}", 2LL * *to - *from, is.size());
    else
      return {};
  }
  return earlier == later ? Path() : Path(next);
}

}  // namespace cellreel
