#include "core/results/summary.hpp"

#include <fmt/format.h>

namespace cellreel {
void TrackCensus::add(int frame, const Table& cells) {
  const std::vector<double> labels = cells.column("label");
  labelsByFrame_[frame].assign(labels.begin(), labels.end());
}

}  // namespace cellreel
