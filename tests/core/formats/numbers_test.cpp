#include <fmt/format.h>
#include <gmock/gmock.h>
#include <random>

#include "core/base/csv.hpp"

namespace cellreel {
namespace {

TEST(NumbersInTables, HaveTwelveDigitsThatAreRoundedAsPrintfDoes) {
  std::vector<double> values{0.001, 0.1, -0.0, -7, 999.9999999996, 99999999999.96, 0.5000000000005, 1e-4, 1e12};
  std::mt19937 chance(1);
  for (int count = 0; count < 20'000; ++count)
    values.push_back((count % 2 == 0 ? 1 : -1) * std::pow(10, std::uniform_real_distribution(-6.0, 14.0)(chance)));
  for (const double value : values) ASSERT_EQ(numberText(value), fmt::format("{:.12g}", value));
}

}  // namespace
}  // namespace cellreel
