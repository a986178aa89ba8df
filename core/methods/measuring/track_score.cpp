#include "core/methods/measuring/track_score.hpp"

#include <algorithm>

namespace cellreel {
namespace {

/// A frame and a label.
using Vertex = std::pair<int, u32>;

/// The tracks of one side, as far as the compared frames hold them.
struct ScoredGraph {
  struct Edge {
    Vertex from;
    bool fromParent = false;
  };

  explicit ScoredGraph(const TrackScore::Parents& listed) : parents(listed) {}

  void add(int frame, u32 label) {
    const bool starts = first.try_emplace(label, frame).second;
    const u32 source = starts && parents.contains(label) ? parents.at(label) : label;
    if (last.contains(source)) edgeTo[{frame, label}] = {{last.at(source), source}, starts};
    if (starts && last.contains(source)) daughters[source].push_back(label);
    last[label] = frame;
  }

  const TrackScore::Parents& parents;
  std::map<u32, int> first;
  std::map<u32, int> last;
  std::map<Vertex, Edge> edgeTo;
  std::map<u32, std::vector<u32>> daughters;
};

/// The weighted number of changes that make the true graph of the found one.
double costOfEdges(const ScoredGraph& found, const ScoredGraph& truth, const std::map<Vertex, Vertex>& trueOf) {
  constexpr double costToAdd = 1.5;
  double cost = costToAdd * static_cast<double>(truth.edgeTo.size());
  for (const auto& [to, edge] : found.edgeTo) {
    if (!trueOf.contains(to) || !trueOf.contains(edge.from)) continue;
    const auto own = truth.edgeTo.find(trueOf.at(to));
    const bool exists = own != truth.edgeTo.end() && own->second.from == trueOf.at(edge.from);
    if (exists) cost -= costToAdd;
    if (!exists || own->second.fromParent != edge.fromParent) ++cost;
  }
  return cost;
}

/// The true mother whose division this one is, or 0.
u32 trueMotherOf(u32 mother, const ScoredGraph& found, const ScoredGraph& truth,
                 const std::map<Vertex, Vertex>& trueOf) {
  const auto trueLabelsNear = [&](int frame, u32 label) {
    std::set<u32> labels;
    for (int other = frame - 2; other <= frame + 2; ++other)
      if (trueOf.contains({other, label})) labels.insert(trueOf.at({other, label}).second);
    return labels;
  };
  const int frame = found.last.at(mother);
  for (const u32 candidate : trueLabelsNear(frame, mother)) {
    if (!truth.daughters.contains(candidate) || std::abs(truth.last.at(candidate) - frame) > 1) continue;
    std::set<u32> seen;
    for (const u32 daughter : found.daughters.at(mother)) seen.merge(trueLabelsNear(frame + 1, daughter));
    if (std::ranges::count_if(truth.daughters.at(candidate), [&](u32 label) { return seen.contains(label); }) >= 2)
      return candidate;
  }
  return 0;
}

}  // namespace

TrackScore::TrackScore(const std::vector<Matching>& frames, const Parents& listedFound, const Parents& listedTrue) {
  constexpr double costOfAMiss = 10;
  constexpr double costToSplit = 5;
  ScoredGraph found(listedFound);
  ScoredGraph truth(listedTrue);
  // Only for the found objects that cover exactly one true one.
  std::map<Vertex, Vertex> trueOf;
  double cost = 0;
  double vertices = 0;
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    std::map<u32, std::vector<u32>> covered;
    for (const auto& [label, match] : frames[frame].foundByTrue) {
      truth.add(frame, label);
      covered[match].push_back(label);
      ++vertices;
    }
    cost += costOfAMiss * static_cast<double>(covered[0].size());
    for (const u32 label : frames[frame].found) {
      found.add(frame, label);
      const std::vector<u32>& own = covered[label];
      cost += own.empty() ? 1 : costToSplit * static_cast<double>(own.size() - 1);
      if (own.size() == 1) trueOf[{frame, label}] = {frame, own.front()};
    }
  }
  cost += costOfEdges(found, truth, trueOf);
  const double fromNothing = costOfAMiss * vertices + costOfEdges(ScoredGraph(listedFound), truth, {});
  tra = fromNothing > 0 ? greater(0.0, 1 - cost / fromNothing) : 0;

  const auto onlyResumes = [](const auto& family) { return family.second.size() < 2; };
  std::erase_if(found.daughters, onlyResumes);
  std::erase_if(truth.daughters, onlyResumes);
  std::set<u32> matched;
  for (const auto& [mother, daughters] : found.daughters) matched.insert(trueMotherOf(mother, found, truth, trueOf));
  matched.erase(0);
  trueDivisions = static_cast<int>(truth.daughters.size());
  foundDivisions = static_cast<int>(found.daughters.size());
  matchedDivisions = static_cast<int>(matched.size());
}

}  // namespace cellreel
