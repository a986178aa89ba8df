#include "core/methods/statistics/dose_response.hpp"

#include <cminpack.h>
#include <fmt/format.h>
#include <array>
#include <opencv2/core.hpp>
#include <set>

#include "core/methods/statistics/comparison.hpp"

namespace cellreel {
namespace {

/// The start, the end, and the logarithms of the EC50 and of the slope.
using CurveValues = std::array<double, 4>;
constexpr int curveValueCount = 4;

DoseCurve curveOf(const double* values) {
  return {values[0], values[1], std::exp(values[2]), std::exp(values[3])};
}

double squaredErrorOf(const DoseCurve& curve, const std::vector<Point>& points) {
  double sum = 0;
  for (const auto [dose, response, unused] : points) sum += std::pow(curve.at(dose) - response, 2);
  return sum;
}

/// By Levenberg and Marquardt's method.
CurveValues improved(CurveValues values, std::vector<Point>& points) {
  const auto residuals = [](void* given, int count, int /*values*/, const double* tried, double* errors, int /*flag*/) {
    const Point* all = static_cast<const Point*>(given);
    for (int index = 0; index < count; ++index) errors[index] = curveOf(tried).at(all[index].x) - all[index].y;
    return 0;
  };
  const auto count = static_cast<int>(points.size());
  std::vector<double> errors(count);
  std::vector<double> work((count + 5) * curveValueCount + count);
  std::array<int, curveValueCount> pivots{};
  lmdif1(residuals, points.data(), count, curveValueCount, values.data(), errors.data(), 1e-12, pivots.data(),
         work.data(), static_cast<int>(work.size()));
  return values;
}

/// That of the logarithm of the EC50, for errors with a variance of 1. NaN if the points do not fix it.
double varianceOfMidpoint(const DoseCurve& curve, const std::vector<Point>& points) {
  cv::Matx44d information = cv::Matx44d::zeros();
  for (const auto [dose, response, unused] : points) {
    const double left = dose > 0 ? 1 / (1 + std::pow(dose / curve.ec50, curve.hill)) : 1;
    const double bend = (curve.start - curve.end) * left * (1 - left) * curve.hill;
    const cv::Vec4d slopes(left, 1 - left, bend, dose > 0 ? -bend * std::log(dose / curve.ec50) : 0);
    information += slopes * slopes.t();
  }
  bool invertible = false;
  const double variance = information.inv(cv::DECOMP_CHOLESKY, &invertible)(2, 2);
  return invertible ? variance : NAN;
}

}  // namespace

DoseFit fitDoseResponse(std::vector<Point> points) {
  constexpr std::size_t fewestDoses = 5;
  constexpr std::size_t fewestPoints = 7;
  constexpr double leastRSquared = 0.7;
  constexpr double widestInterval = 100;
  std::erase_if(points, [](Point point) { return !std::isfinite(point.x + point.y) || point.x < 0; });
  std::set<double> doses;
  std::vector<double> responses;
  for (const auto [dose, response, unused] : points) {
    doses.insert(dose);
    responses.push_back(response);
  }
  if (doses.size() < fewestDoses || points.size() < fewestPoints)
    return {.refusal = fmt::format("A fit needs {} doses and {} values, and has {} and {}.", fewestDoses, fewestPoints,
                                   doses.size(), points.size())};
  doses.erase(0);
  const Estimate all(responses);
  if (all.sd == 0) return {.refusal = "All responses are the same."};

  // In these units the numerical derivatives are equally good for any measure, and no value starts at 0.
  const auto [lowest, highest] = std::ranges::minmax(responses);
  const double range = highest - lowest;
  const double offset = lowest - range;
  const double doseUnit = *doses.begin() / 10;
  for (Point& point : points) point = {point.x / doseUnit, (point.y - offset) / range};
  DoseCurve best;
  double leastError = HUGE_VAL;
  for (const double dose : doses)
    for (const double start : {1, 2}) {
      const DoseCurve tried = curveOf(improved({start, 3 - start, std::log(dose / doseUnit), 0.1}, points).data());
      if (const double error = squaredErrorOf(tried, points); error < leastError)
        std::tie(best, leastError) = std::pair(tried, error);
    }

  const double degrees = all.n - curveValueCount;
  const double rSquared = 1 - leastError * range * range / (all.sd * all.sd * (all.n - 1));
  const double factor =
      std::exp(studentsMargin(degrees) * std::sqrt(varianceOfMidpoint(best, points) * leastError / degrees));
  const DoseCurve curve{best.start * range + offset, best.end * range + offset, best.ec50 * doseUnit, best.hill};
  if (rSquared < leastRSquared)
    return {.refusal = fmt::format("The fit is poor: R² is {:.2f}, and must be {} or more.", rSquared, leastRSquared)};
  if (curve.ec50 < *doses.begin() || curve.ec50 > *doses.rbegin())
    return {.refusal = "The curve's middle lies outside the doses tested."};
  if (!(factor * factor <= widestInterval))
    return {.refusal = "The doses do not fix the curve's middle to within a factor of 100."};
  return {curve, curve.ec50 / factor, curve.ec50 * factor, rSquared};
}

}  // namespace cellreel
