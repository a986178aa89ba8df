#include "core/methods/tracking/touchups.hpp"

namespace cellreel {

Touchups Touchups::keepingLabels(const Lineage& lineage, int frame) {
  Touchups touchups;
  const auto& found = lineage.detections.at(frame);
  if (!found) return touchups;
  for (std::size_t index = 0; const Detection& cell : found->cells) {
    if (lineage.ids[frame][index++] == 0) touchups.numbers_.push_back({cell.label, 0});
    if (cell.filledIn) touchups.addOval(cell, cell.label);
  }
  for (const auto& [piece, whole] : found->pieces)
    touchups.numbers_.push_back({piece, lineage.numberOf(frame, whole) == 0 ? 0 : whole});
  std::ranges::sort(touchups.numbers_, {}, &op::NewNumber::from);
  return touchups;
}

Touchups Touchups::numbering(const Lineage& lineage, int frame) {
  Touchups touchups;
  touchups.offset_ = static_cast<u32>(lineage.tracks.size());
  const Detections& found = *lineage.detections.at(frame);
  for (std::size_t index = 0; const Detection& cell : found.cells)
    if (const u32 number = lineage.ids[frame][index++]; cell.filledIn)
      touchups.addOval(cell, number);
    else
      touchups.numbers_.push_back({cell.label, number});
  for (const auto& [piece, whole] : found.pieces) touchups.numbers_.push_back({piece, lineage.numberOf(frame, whole)});
  std::ranges::sort(touchups.numbers_, {}, &op::NewNumber::from);
  return touchups;
}

void Touchups::addOval(const Detection& cell, u32 number) {
  const double angle = std::atan2(cell.stretch.y, cell.stretch.x) / 2;
  const double length = cell.length() / 2;
  ovals_.push_back(
      {.x = static_cast<float>(cell.centre.x),
       .y = static_cast<float>(cell.centre.y),
       .z = cell.zStep > 0 ? static_cast<float>(cell.centre.z / cell.zStep) : 0,
       .cosine = static_cast<float>(std::cos(angle)),
       .sine = static_cast<float>(std::sin(angle)),
       .length = static_cast<float>(length),
       .width = static_cast<float>(length * std::exp(-cell.stretch.length())),
       .thickness = cell.zStep > 0 ? greater(0.6F, static_cast<float>(cell.diameter() / 2 / cell.zStep)) : 1,
       .label = number});
}

Frame Touchups::appliedTo(Worker& worker, const Frame& labels) const {
  if (numbers_.empty() && ovals_.empty() && offset_ == 0) return labels;
  const Frame renumbered = worker.run(op::Renumber{labels, numbers_, offset_});
  return ovals_.empty() ? renumbered : worker.run(op::PaintOvals{renumbered, ovals_});
}

Key Touchups::key() const {
  Key key;
  for (const auto [from, to] : numbers_) key = keyOf(key, from, to);
  for (const op::Oval& oval : ovals_)
    key = keyOf(key, oval.label, oval.x, oval.y, oval.z, oval.length, oval.width, oval.cosine);
  return key;
}

}  // namespace cellreel
