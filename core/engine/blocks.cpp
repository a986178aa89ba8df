#include "core/engine/blocks.hpp"

#include "core/compute/slices.hpp"

namespace cellreel {
namespace {

std::optional<int> slicesReachedBy(const Node& node) {
  if (node.source || node.stage->worksBySlice()) return 0;
  const auto& reach = node.stage->type->volumes.reach;
  if (!reach) return {};
  return static_cast<int>(std::ceil(reach(node.stage->arguments) / node.framing.size.zStep));
}

}  // namespace

Blocks::Blocks(const Plan& plan, const std::vector<int>& targets, int depth)
    : depth_(depth),
      reaches_(plan.nodes().size()),
      margins_(reaches_.size()),
      isWhole_(reaches_.size()),
      isSource_(reaches_.size()) {
  constexpr std::size_t tableBytes = std::size_t{2} << 20U;
  const std::vector<int> frames = plan.reaches(targets);
  for (const int target : targets) isWhole_[target] = true;
  std::size_t scratch = 0;
  for (auto index = std::ssize(frames) - 1; index >= 0; --index) {
    if (frames[index] < 0) continue;
    const Node& node = plan.nodes()[index];
    const std::optional<int> reach = reaches_[index] = slicesReachedBy(node);
    isSource_[index] = node.source.has_value();
    if (!reach) isWhole_[index] = true;
    if (isWhole_[index]) margins_[index] = 0;
    const int margin = margins_[index] + reach.value_or(0);
    const auto passOnTo = [&](int input) {
      margins_[input] = greater(margins_[input], margin);
      if (!reach) isWhole_[input] = true;
    };
    if (!node.source) passOnTo(node.input);
    for (const auto& [port, input] : node.named) passOnTo(input);

    const Size whole = node.framing.size;
    Size block = whole;
    if (reach) block.depth = lesser(whole.depth, depth + 2 * margin);
    const std::size_t blockBytes = block.pixels() * bytesPerPixel(node.type);
    bytes_ += lesser(2 * frames[index] + 1, plan.source().frameCount()) *
              (isWhole_[index] ? whole.pixels() * bytesPerPixel(node.type) : blockBytes);
    scratch = greater(scratch, node.scratchBytes(block) + (assembles(static_cast<int>(index)) ? blockBytes : 0));
  }
  bytes_ += scratch + tableBytes;
}

std::optional<Blocks> Blocks::fitting(const Plan& plan, const std::vector<int>& targets, std::size_t bytes) {
  // The other half is for a second lane, such as the window's measuring beside its view.
  bytes /= 2;
  if (!plan.source().isVolume() || plan.workingSetBytes(targets) <= bytes) return {};
  Blocks blocks(plan, targets, divideUp(plan.source().size().depth, 2));
  while (blocks.bytes_ > bytes && blocks.depth_ > 1) blocks = {plan, targets, blocks.depth_ / 2};
  return blocks.bytes_ < plan.workingSetBytes(targets) ? std::optional(blocks) : std::nullopt;
}

/// The nodes' slices in and around one block.
class Blocks::Block {
 public:
  Block(const Blocks& blocks, Worker& worker, const Plan& plan, const Helpers& helpers, int first)
      : blocks_(blocks), worker_(worker), plan_(plan), helpers_(helpers), first_(first) {}

  /// From the first slice that lies within `margin` of the block to the last.
  Frame slicesOf(int node, int frame, int margin) {
    frame = plan_.nodes()[node].frameFor(frame);
    const auto [first, count] = stretch(margin);
    if (const Frame whole = helpers_.wholeOf(node, frame)) return cellreel::slicesOf(worker_, whole, first, count);
    const int ownMargin = blocks_.margins_[node] + blocks_.reaches_[node].value_or(0);
    if (!made_.contains({node, frame})) made_[{node, frame}] = make(node, frame, ownMargin);
    return cellreel::slicesOf(worker_, made_.at({node, frame}), first - stretch(ownMargin).first, count);
  }

 private:
  std::pair<int, int> stretch(int margin) const {
    const int first = greater(0, first_ - margin);
    return {first, lesser(plan_.source().size().depth, first_ + blocks_.depth_ + margin) - first};
  }

  Frame make(int index, int frame, int margin) {
    const Node& node = plan_.nodes()[index];
    const auto [first, count] = stretch(margin);
    if (node.source) {
      const Size size = node.framing.size;
      const Frame host = worker_.allocateForUpload({size.width, size.height, count, size.zStep}, node.type);
      node.source->readSlices(frame, first, host);
      return worker_.upload(host);
    }
    StageRun run = helpers_.runOf(index, frame, [&](int input, int time) { return slicesOf(input, time, margin); });
    if (node.stage->included) run.included = worker_.upload(node.stage->included.slices(first, count));
    return node.stage->type->runOn(run);
  }

  const Blocks& blocks_;
  Worker& worker_;
  const Plan& plan_;
  const Helpers& helpers_;
  int first_;
  /// By node and frame.
  std::map<std::pair<int, int>, Frame> made_;
};

Frame Blocks::assemble(Worker& worker, const Plan& plan, int node, int frame, const Helpers& helpers) const {
  Frame whole = worker.allocate(plan.nodes()[node].framing.size, plan.nodes()[node].type);
  for (int first = 0; first < whole.depth(); first += depth_) {
    const Frame slices = Block(*this, worker, plan, helpers, first).slicesOf(node, frame, 0);
    worker.copy(slices, whole.slices(first, slices.depth()));
    // Otherwise the blocks that were read would pile up on their way to a GPU.
    worker.finish();
  }
  return whole;
}

}  // namespace cellreel
