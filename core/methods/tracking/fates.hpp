#pragma once

#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

/// A change that lasts this many frames is no wrong outline.
constexpr std::size_t framesToBeSure = 5;

/// The tracks that start out of nothing, away from the border. Each is likely the rest of one that seemed to end.
class LooseStarts {
 public:
  explicit LooseStarts(const Lineage& lineage);

  const std::vector<Visit>& all() const { return starts_; }
  /// The nearest that could be this cell again, from `earliest` frames after it on; nothing if there is none.
  Visit near(Visit visit, int earliest) const;

 private:
  const Lineage& lineage_;
  /// In the order of their frames.
  std::vector<Visit> starts_;
};

/// Sets each track's fate. `isDead` is as in `Links`.
void judgeFates(Lineage& lineage, const std::map<Visit, bool>& isDead);

}  // namespace cellreel
