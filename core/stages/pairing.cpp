#include "core/stages/pairing.hpp"

#include <set>

#include "core/base/disk.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/overlap.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

/// One lies mostly within the other, or around it, as a cytoplasm does that leaves out its nucleus.
bool belongTogether(const op::ShapeSums& own, const op::ShapeSums& partner, u32 shared, Size frame) {
  const double radius = diameterIn(frame, static_cast<double>(greater(own.area, partner.area))) / 2;
  return 2 * u64{shared} >= lesser(own.area, partner.area) ||
         (centreIn(frame, own) - centreIn(frame, partner)).length() < radius;
}

Frame takePartnersNumbers(const StageRun& run) {
  constexpr double touching = 2;
  const op::Cells cells = run(op::IndexCells{run.input()});
  const op::Cells partners = run(op::IndexCells{run.named.at(partnersPort)});
  const std::vector<op::ShapeSums> own = shapesOf(run.worker, cells);
  const std::vector<op::ShapeSums> theirs = shapesOf(run.worker, partners);
  std::vector<Overlap> overlaps =
      overlapsOf(run.worker, partners.covering(run.worker, run(op::GrowLabels{partners.labels, touching})), cells);
  const auto sameNumber = [&](const Overlap& each) {
    return own[each.later + 1].label == theirs[each.earlier + 1].label;
  };
  std::erase_if(overlaps, [&](const Overlap& each) {
    return !belongTogether(own[each.later + 1], theirs[each.earlier + 1], each.pixels, run.input().size());
  });
  // Files that already agree keep their numbers.
  std::ranges::stable_sort(overlaps, std::greater(),
                           [&](const Overlap& each) { return std::pair(sameNumber(each), each.pixels); });

  std::vector<u32> numbers(own.size());
  std::set<u32> given;
  for (const Overlap& each : overlaps)
    if (const u32 number = theirs[each.earlier + 1].label; numbers[each.later + 1] == 0 && given.insert(number).second)
      numbers[each.later + 1] = number;
  u32 highest = greater(own.back().label, theirs.back().label);
  for (std::size_t rank = 1; rank < own.size(); ++rank)
    if (numbers[rank] == 0)
      numbers[rank] =
          std::ranges::binary_search(theirs, own[rank].label, {}, &op::ShapeSums::label) ? ++highest : own[rank].label;
  return run(op::Relabel{cells, run.worker.uploadTable(numbers)});
}

}  // namespace

const StageType& pairing() {
  static const StageType type = unlistedStep("pairing", takePartnersNumbers);
  return type;
}

}  // namespace cellreel::stages
