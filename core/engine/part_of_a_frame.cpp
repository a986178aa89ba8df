#include "core/engine/part_of_a_frame.hpp"

#include "core/compute/ops/volume_ops.hpp"

namespace cellreel {

std::optional<PartOfAFrame> PartOfAFrame::around(Lane& lane, const Plan& plan, const Framing& seen, int frame) {
  // Most filters reach less far, and the network's grain divides it.
  constexpr int margin = 64;
  const Framing whole = plan.framing();
  const Point first = whole.fromMovie(seen.toMovie({0, 0}));
  const Point last = whole.fromMovie(seen.toMovie({seen.size.width - 1.0, seen.size.height - 1.0}));
  const auto stretch = [](double from, double to, int length) {
    const int begin = static_cast<int>(clamped<double>(from - margin, 0, length)) / 16 * 16;
    return std::pair(begin, static_cast<int>(clamped<double>(to + 1 + margin, 0, length)) - begin);
  };
  const auto [left, width] = stretch(first.x, last.x, whole.size.width);
  const auto [top, height] = stretch(first.y, last.y, whole.size.height);
  const Size size{width, height};
  if (whole.size.isVolume() || lesser(width, height) <= 0 || 2 * size.pixels() > whole.size.pixels()) return {};
  PartOfAFrame part(lane, plan, {size, {1.0 * left, 1.0 * top}});
  return part.runsOnThePart(plan.output(), frame) ? std::optional(std::move(part)) : std::nullopt;
}

bool PartOfAFrame::runsOnThePart(int node, int frame) const {
  const Node& own = plan_.nodes()[node];
  if (own.source || own.held || own.stage->measured) return false;
  const StageType& type = *own.stage->type;
  const bool knowsPlaces = type.geometry.motion || type.geometry.reframe || type.ports.firstStep != nullptr ||
                           (own.stage->findings.hasProduct() && !type.reuse.anywhereInTheFrame);
  return !knowsPlaces && !lane_.engine().cache().find<Frame>(own.key.at(frame));
}

Frame PartOfAFrame::cut(const Frame& whole) const {
  return lane_.worker().run(
      op::CutBox{whole, part_.size, static_cast<int>(part_.corner.x), static_cast<int>(part_.corner.y)});
}

Frame PartOfAFrame::frameOf(int node, int frame) {
  if (const auto known = made_.find({node, frame}); known != made_.end()) return known->second;
  if (!runsOnThePart(node, frame)) return made_[{node, frame}] = cut(lane_.frameOf(plan_, node, frame));
  const Node& own = plan_.nodes()[node];
  StageRun run =
      runOfNode(lane_.worker(), plan_, own, frame, [this](int input, int time) { return frameOf(input, time); });
  if (own.stage->included) run.included = cut(lane_.worker().upload(own.stage->included));
  return made_[{node, frame}] = own.stage->type->runOn(run);
}

}  // namespace cellreel
