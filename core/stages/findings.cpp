#include "core/stages/findings.hpp"

namespace cellreel {

Findings Findings::of(const std::string& name, double value) {
  Findings findings;
  findings.values[name] = value;
  return findings;
}

std::optional<double> Findings::at(const std::string& name, int frame) const {
  const auto found = series.find(name);
  return found == series.end() ? std::nullopt : std::optional(found->second.at(frame));
}

void Findings::add(const Findings& more) {
  for (const auto& [name, value] : more.values) values[name] = value;
  series.insert(more.series.begin(), more.series.end());
  notices.insert(notices.end(), more.notices.begin(), more.notices.end());
  if (!more.model.empty()) model = more.model;
  if (!more.product_.has_value()) return;
  product_ = more.product_;
  productBytes_ = more.productBytes_;
}

std::size_t Findings::bytes() const {
  std::size_t total = productBytes_;
  for (const auto& [name, numbers] : series) total += numbers.size() * sizeof(double);
  return total;
}

}  // namespace cellreel
