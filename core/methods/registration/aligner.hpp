#pragma once

#include <optional>

#include "core/compute/ops/similarity_ops.hpp"
#include "core/methods/registration/phase_correlation.hpp"

namespace cellreel {

enum class AlignmentModel { Translation, Rigid, Affine };

struct AlignmentSettings {
  bool byPhaseAlone = false;
  AlignmentModel model = AlignmentModel::Translation;
  /// The part of the reference that is compared. It lies inside the frame.
  int left = 0;
  int top = 0;
  Size region;
};

/// Finds the transform between two frames, from coarse to fine.
class Aligner {
 public:
  static constexpr int smallestSide = 16;

  /// A frame without its uneven light, at full size and then halved again and again.
  struct Pyramid {
    std::vector<Frame> levels;
    std::vector<op::BinnedImage> binned;
    /// By level, once it has served as a reference.
    mutable std::map<int, Spectrum> spectra;
  };

  Aligner(Worker& worker, AlignmentSettings settings);

  Pyramid prepare(const Frame& frame) const;

  /// Nothing if no transform stands out from its neighbours, as with an empty frame.
  std::optional<Transform> align(const Pyramid& reference, const Pyramid& moving, const Transform& guess) const;
  /// From 0 up: how much the two tell of each other, once the transform is undone.
  double likenessOf(const Pyramid& reference, const Pyramid& moving, const Transform& transform) const;

 private:
  /// What is compared at one level.
  struct Pair {
    int level = 0;
    Frame samples;
    op::BinnedImage moving;
  };

  Pair pairAt(int level, const Pyramid& reference, const Pyramid& moving) const;
  std::vector<double> rate(const Pair& pair, const std::vector<Transform>& trials) const;
  Transform correlate(int level, const Pyramid& reference, const Pyramid& moving, const Transform& guess) const;
  Transform bestStart(const Pair& pair, const std::vector<Transform>& guesses) const;
  Transform climb(const Pair& pair, Transform transform) const;
  bool standsOut(const Pair& pair, const Transform& transform) const;
  Transform nudge(int axis, double pixels) const;

  Worker& worker_;
  AlignmentSettings settings_;
  Point centre_;
  int coarsest_ = 0;
};

}  // namespace cellreel
