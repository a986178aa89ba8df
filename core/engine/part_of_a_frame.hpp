#pragma once

#include "core/engine/lane.hpp"

namespace cellreel {

/// Runs the stages that are not cached yet on one rectangle of a flat frame, as if that were all of it. The result is
/// only for a first look, since a stage that judges by the whole frame, as a threshold does, judges by the part.
class PartOfAFrame {
 public:
  /// `seen` lies in the movie's pixels. Nothing if the part is not much less work than the plan's whole result.
  static std::optional<PartOfAFrame> around(Lane& lane, const Plan& plan, const Framing& seen, int frame);

  const Framing& framing() const { return framing_; }
  /// Of a node that has the framing of the plan's result.
  Frame frameOf(int node, int frame);

 private:
  PartOfAFrame(Lane& lane, const Plan& plan, const Framing& part)
      : lane_(lane), plan_(plan), part_(part), framing_(plan.framing().then(part)) {}

  bool runsOnThePart(int node, int frame) const;
  Frame cut(const Frame& whole) const;

  Lane& lane_;
  const Plan& plan_;
  /// In the pixels of the plan's result, and in the movie's.
  Framing part_;
  Framing framing_;
  /// By node and frame.
  std::map<std::pair<int, int>, Frame> made_;
};

}  // namespace cellreel
