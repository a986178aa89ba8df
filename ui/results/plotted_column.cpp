#include "ui/results/plotted_column.hpp"

namespace cellreel::ui {

PlottedColumn::PlottedColumn(const Column& described, std::vector<double> ofRows, const Clock& clock,
                             bool isLogarithmic)
    : column(described.name),
      quantity(clock.quantityOf(described)),
      values(std::move(ofRows)),
      shares(values.size(), NAN),
      logarithmic(isLogarithmic) {
  whole = !logarithmic;
  double count = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || (logarithmic && value <= 0)) continue;
    lowest = lesser(lowest, value);
    highest = greater(highest, value);
    whole = whole && std::abs(value) < INT_MAX && value == static_cast<int>(value);
    ++count;
  }
  if (count == 0) return;

  const double first = shareOf(lowest);
  const double span = shareOf(highest) - first;
  const double wanted = clamped(std::ceil(1.5 * std::sqrt(count)), 12.0, 80.0);
  double step = span > 0 ? span / wanted : greater(1e-9, std::abs(first) / 10);
  if (whole) step = span <= 80 ? 1 : std::ceil(step);
  // An empty bin at each end leaves room to start a gate that is open to that side.
  bins = static_cast<int>(span / step) + 3;
  start = first - step - (whole ? 0.5 : step / 1000);
  length = bins * step;
  for (std::size_t row = 0; row < values.size(); ++row)
    if (values[row] >= lowest && values[row] <= highest) shares[row] = static_cast<float>(shareOf(values[row]));
}

double PlottedColumn::roundValueAt(double share) const {
  const double value = valueAt(share);
  const double decimals = -std::floor(std::log10(valueAt(share + 0.002) - value));
  const double power = std::pow(10, std::abs(decimals));
  return decimals > 0 ? std::round(value * power) / power : std::round(value / power) * power;
}

}  // namespace cellreel::ui
