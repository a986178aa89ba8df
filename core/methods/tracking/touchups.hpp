#pragma once

#include "core/compute/ops/logic_ops.hpp"
#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

/// What tracking changes in one frame's labels.
class Touchups {
 public:
  /// Pieces are joined, flecks are dropped, and lacking cells are filled in. The cells keep their own labels.
  static Touchups keepingLabels(const Lineage& lineage, int frame);
  /// The same, with the tracks' numbers.
  static Touchups numbering(const Lineage& lineage, int frame);

  Frame appliedTo(Worker& worker, const Frame& labels) const;
  Key key() const;

 private:
  void addOval(const Detection& cell, u32 number);

  std::vector<op::NewNumber> numbers_;
  std::vector<op::Oval> ovals_;
  /// For the labels that tracking has not seen.
  u32 offset_ = 0;
};

}  // namespace cellreel
