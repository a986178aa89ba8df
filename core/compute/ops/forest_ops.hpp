#pragma once

#include "core/compute/worker.hpp"

// A random forest whose cuts are drawn at random too, and the best of them kept (Geurts, Ernst and Wehenkel, 2006).
// Chance comes from hashes, so both backends grow the same trees from the same examples.
namespace cellreel::op {

constexpr int mostClasses = 8;
constexpr int treeCount = 48;

/// A forest lists its roots first.
struct TreeNode {
  int feature = 0;
  /// Values up to this go to the node `next`, and higher ones to the one after it.
  float cut = 0;
  /// For a leaf, its class with all bits inverted.
  int next = -1;
};

/// The class with the most votes.
CELLREEL_PORTABLE inline int voteOf(const TreeNode* forest, const float* features) {
  int votes[mostClasses]{};
  for (int tree = 0; tree < treeCount; ++tree) {
    TreeNode node = forest[tree];
    while (node.next >= 0) node = forest[node.next + (features[node.feature] > node.cut ? 1 : 0)];
    if (2 * ++votes[~node.next] > treeCount) return ~node.next;
  }
  int best = 0;
  for (int other = 1; other < mostClasses; ++other) best = votes[other] > votes[best] ? other : best;
  return best;
}

/// Trees that grow side by side, one level at a time.
struct Saplings {
  static constexpr int mostNodes = 2047;
  static constexpr int cutsTried = 24;

  struct Span {
    int first = 0;
    int end = 0;
  };
  struct Bud {
    TreeNode node;
    /// Its examples in the tree's order, and where they part.
    Span examples;
    int middle = 0;
  };
  struct Cut {
    int feature = 0;
    float at = 0;
    /// Rises as Gini's impurity falls; 0 for a cut that parts nothing.
    float purity = 0;
  };

  /// A row of features for each example.
  View<const float> values;
  const int* classes = nullptr;
  /// These have a row for each tree.
  View<int> orders;
  View<Bud> buds;
  View<Cut> cuts;
  /// For each tree, the buds of the level that grows now.
  Span* levels = nullptr;

  /// Between two examples of different classes.
  CELLREEL_PORTABLE Cut tryCut(int tree, int bud, int attempt) const {
    constexpr int mostJudges = 1024;
    const int* examples = orders.row(tree) + buds(bud, tree).examples.first;
    const int count = buds(bud, tree).examples.end - buds(bud, tree).examples.first;
    const u64 chance = mixBits((static_cast<u64>(tree) * mostNodes + bud) * cutsTried + attempt + 1);
    const int one = examples[(chance >> 8U) % count];
    const auto start = static_cast<int>(mixBits(chance) % count);
    int other = one;
    for (int step = 0; step < count && classes[other] == classes[one]; ++step) other = examples[(start + step) % count];
    if (classes[other] == classes[one]) return {};

    Cut cut{static_cast<int>((chance >> 40U) % values.size.width), 0, 0};
    const float share = (static_cast<float>(chance & 0xFFU) + 0.5F) / 256;
    cut.at = values(cut.feature, one) + share * (values(cut.feature, other) - values(cut.feature, one));
    int tallies[2][mostClasses]{};
    for (int index = 0; index < count; index += count / mostJudges + 1)
      ++tallies[values(cut.feature, examples[index]) > cut.at ? 1 : 0][classes[examples[index]]];
    for (const auto& side : tallies) {
      int total = 0;
      int squares = 0;
      for (const int tally : side) {
        total += tally;
        squares += tally * tally;
      }
      if (total == 0) return {};
      cut.purity += static_cast<float>(squares) / static_cast<float>(total);
    }
    return cut;
  }

  /// Makes the bud a leaf, and parts its examples by the best cut in case that there is room for branches.
  CELLREEL_PORTABLE void part(int tree, int index, int firstCut) const {
    Cut best;
    for (int attempt = firstCut; attempt < firstCut + cutsTried; ++attempt)
      best = cuts(attempt, tree).purity > best.purity ? cuts(attempt, tree) : best;
    Bud& bud = buds(index, tree);
    int* order = orders.row(tree);
    int tallies[mostClasses]{};
    int commonest = 0;
    int middle = bud.examples.first;
    for (int place = bud.examples.first; place < bud.examples.end; ++place) {
      const int example = order[place];
      if (++tallies[classes[example]] > tallies[commonest]) commonest = classes[example];
      if (best.purity == 0 || values(best.feature, example) > best.at) continue;
      order[place] = order[middle];
      order[middle++] = example;
    }
    bud.node = {best.feature, best.at, ~commonest};
    bud.middle = middle;
  }

  CELLREEL_PORTABLE void branch(int tree) const {
    Span next{levels[tree].end, levels[tree].end};
    for (int index = levels[tree].first; index < levels[tree].end && next.end + 2 <= mostNodes; ++index) {
      Bud& bud = buds(index, tree);
      if (bud.middle == bud.examples.first) continue;
      bud.node.next = next.end;
      buds(next.end++, tree).examples = {bud.examples.first, bud.middle};
      buds(next.end++, tree).examples = {bud.middle, bud.examples.end};
    }
    levels[tree] = next;
  }
};

struct GrowForest {
  using Result = std::vector<TreeNode>;
  /// Tables: the finite features of each example in turn, and its class from 0.
  Frame values;
  Frame classes;

  /// Breadth first, without the unused buds.
  static Result joined(const std::vector<Saplings::Bud>& buds) {
    std::vector<int> places(treeCount);
    for (int tree = 0; tree < treeCount; ++tree) places[tree] = tree * Saplings::mostNodes;
    Result forest;
    while (forest.size() < places.size()) {
      const int place = places[forest.size()];
      TreeNode& node = forest.emplace_back(buds[place].node);
      if (node.next < 0) continue;
      const int first = place / Saplings::mostNodes * Saplings::mostNodes + node.next;
      node.next = static_cast<int>(places.size());
      places.insert(places.end(), {first, first + 1});
    }
    return forest;
  }

  template <class W>
  Result run(W& worker) const {
    const int count = classes.width();
    const Size cutRows{(Saplings::mostNodes + 1) / 2 * Saplings::cutsTried, treeCount};
    const Frame orders = worker.allocate({count, treeCount}, PixelType::U32);
    const Frame buds = worker.template allocateTable<Saplings::Bud>(Saplings::mostNodes * treeCount);
    const Frame cuts = worker.template allocateUnsetTable<Saplings::Cut>(static_cast<int>(cutRows.pixels()));
    const Frame levels = worker.template allocateTable<Saplings::Span>(treeCount);
    const Saplings trees{{values.data<const float>(), {values.width() / count, count}},
                         classes.data<const int>(),
                         orders.view<int>(),
                         {buds.data<Saplings::Bud>(), {Saplings::mostNodes, treeCount}},
                         {cuts.data<Saplings::Cut>(), cutRows},
                         levels.data<Saplings::Span>()};
    worker.forEachPixel(orders.size(), [=] CELLREEL_PORTABLE(int example, int tree) {
      trees.orders(example, tree) = example;
      if (example > 0) return;
      trees.buds(0, tree).examples = {0, count};
      trees.levels[tree] = {0, 1};
    });
    for (int widest = 1; widest > 0;) {
      worker.forEachPixel({widest * Saplings::cutsTried, treeCount}, [=] CELLREEL_PORTABLE(int slot, int tree) {
        if (const int bud = trees.levels[tree].first + slot / Saplings::cutsTried; bud < trees.levels[tree].end)
          trees.cuts(slot, tree) = trees.tryCut(tree, bud, slot % Saplings::cutsTried);
      });
      worker.forEachPixel({widest, treeCount}, [=] CELLREEL_PORTABLE(int slot, int tree) {
        if (const int bud = trees.levels[tree].first + slot; bud < trees.levels[tree].end)
          trees.part(tree, bud, slot * Saplings::cutsTried);
      });
      worker.forEachPixel({treeCount, 1}, [=] CELLREEL_PORTABLE(int tree, int) { trees.branch(tree); });
      widest = 0;
      for (const Saplings::Span level : worker.template readTable<Saplings::Span>(levels))
        widest = greater(widest, level.end - level.first);
    }
    return joined(worker.template readTable<Saplings::Bud>(buds));
  }
};

}  // namespace cellreel::op
