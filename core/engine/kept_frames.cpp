#include "core/engine/kept_frames.hpp"

#include "core/compute/ops/run_ops.hpp"

namespace cellreel {
namespace {

/// One of the two.
struct KeptFrame {
  Frame whole;
  op::Runs runs;

  std::size_t bytes() const { return whole.bytes() + runs.table.bytes(); }
};

/// Memory must not grow with the length of a movie.
constexpr int mostKeptSources = 400;

Key keyOfKept(const Node& node) {
  return keyOf("kept", node.key);
}

}  // namespace

void keepForNextPass(Cache& cache, Worker& worker, const Plan& plan, int frame, const std::map<int, Frame>& byNode) {
  // Each kind has a share of its own, so that large frames do not crowd out the labels, which cost more to make again.
  std::map<Key, KeptFrame> sources;
  std::map<Key, KeptFrame> labels;
  for (const auto& [index, pixels] : byNode) {
    const Node& node = plan.nodes()[index];
    if (node.source && frame < mostKeptSources)
      sources[keyOfKept(node).at(frame)].whole = pixels;
    else if (pixels.kind() == Kind::Labels)
      labels[keyOfKept(node).at(frame)].runs = worker.run(op::ListRuns{pixels}).forPainting();
  }
  worker.finish();
  for (const auto* kind : {&sources, &labels}) {
    std::size_t bytes = 0;
    for (const auto& [key, kept] : *kind) bytes += kept.bytes();
    if ((frame + 1) * bytes > cache.usage().roomBytes / 3) continue;
    for (const auto& [key, kept] : *kind) cache.keep(key, std::make_shared<const KeptFrame>(kept), kept.bytes());
  }
}

Frame findKept(Cache& cache, Worker& worker, const Node& node, int frame, std::shared_ptr<const void>& holder) {
  if (!node.source && kindOf(node.type) != Kind::Labels) return {};
  const auto kept = cache.find<KeptFrame>(keyOfKept(node).at(frame));
  if (!kept) return {};
  holder = kept;
  return kept->whole ? kept->whole : worker.run(op::PaintRuns{kept->runs});
}

void forgetKept(Cache& cache, const Plan& plan) {
  for (const Node& node : plan.nodes()) cache.forget(keyOfKept(node));
}

}  // namespace cellreel
