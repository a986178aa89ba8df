#include "core/results/report/trace_sheet.hpp"

#include "core/base/statistics.hpp"

namespace cellreel {

TraceSheet::TraceSheet(const Table& cells, const std::string& name, const std::map<int, double>& timeOfFrame,
                       int mostSteps)
    : column(cells.described(name)) {
  const int together = divideUp(static_cast<int>(timeOfFrame.size()), mostSteps);
  joinsFrames = together > 1;
  for (int index = 0; const auto& [frame, time] : timeOfFrame) {
    if (index++ % together != 0) continue;
    frames.push_back(frame);
    times.push_back(time);
  }
  std::map<u32, std::vector<float>> byLabel;
  const auto [ofFrame, ofLabel, ofValue] =
      std::array{cells.indexOf("frame"), cells.indexOf("label"), cells.indexOf(name)};
  for (std::size_t row = 0; row < cells.rowCount(); ++row) {
    const auto step = std::ranges::upper_bound(frames, cells.at(row, ofFrame), std::less()) - frames.begin() - 1;
    if (step < 0 || !std::isfinite(cells.at(row, ofValue) + cells.at(row, ofLabel))) continue;
    float& value =
        byLabel.try_emplace(static_cast<u32>(cells.at(row, ofLabel)), frames.size(), NAN).first->second[step];
    value = std::fmax(value, static_cast<float>(cells.at(row, ofValue)));
  }
  for (auto& [label, values] : byLabel) rows.push_back({label, std::move(values)});
}

void TraceSheet::sortBy(const std::function<double(const Row&)>& valueOf) {
  std::map<u32, double> keys;
  for (const Row& row : rows) keys[row.label] = std::fmin(valueOf(row), HUGE_VAL);
  std::ranges::stable_sort(rows, {}, [&](const Row& row) { return keys.at(row.label); });
}

std::function<double(const TraceSheet::Row&)> TraceSheet::onset() const {
  return [range = usualRange()](const Row& row) -> double {
    float lowest = NAN;
    float highest = NAN;
    for (const float value : row.values)
      std::tie(lowest, highest) = std::pair(std::fmin(lowest, value), std::fmax(highest, value));
    if (!(highest - lowest > (range.second - range.first) / 4)) return NAN;
    return static_cast<double>(
        std::ranges::find_if(row.values, [&](float value) { return 2 * value >= lowest + highest; }) -
        row.values.begin());
  };
}

std::pair<double, double> TraceSheet::usualRange() const {
  std::vector<double> values;
  for (const Row& row : rows)
    std::ranges::copy_if(row.values, std::back_inserter(values), [](float value) { return std::isfinite(value); });
  const double low = quantile(values, 0.01);
  const double high = quantile(std::move(values), 0.999);
  return {low, high > low ? high : low + 1};
}

}  // namespace cellreel
