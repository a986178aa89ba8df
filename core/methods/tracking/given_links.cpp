#include "core/methods/tracking/given_links.hpp"

#include <numeric>

namespace cellreel {
namespace {

/// By node. Of several in one cell, the nearest to its middle has it.
std::vector<Visit> cellsOfNodes(const TrackGraph& graph, const std::vector<std::size_t>& inOrder,
                                const MovieDetections& movie, const Framing& framing) {
  std::map<Visit, std::pair<double, std::size_t>> nearest;
  std::optional<DetectionIndex> index;
  for (int frame = -1; const std::size_t number : inOrder) {
    const TrackGraph::Node& node = graph.nodes[number];
    if (!movie.at(node.frame) || movie[node.frame]->cells.empty()) continue;
    if (std::exchange(frame, node.frame) != node.frame) index.emplace(movie[frame]->cells, framing.size);
    const Point place = framing.fromMovie(node.centre);
    if (insetOf(place, framing.size) < -1 || !index) continue;
    const Visit visit{frame, index->nearest(place)};
    const Detection& cell = movie[frame]->cells[visit.cell];
    const std::pair claim((cell.centre - place).length(), number);
    if (claim.first > cell.length() / 2 + 1) continue;
    auto& best = nearest.try_emplace(visit, claim).first->second;
    best = std::min(best, claim);
  }
  std::vector<Visit> visits(graph.nodes.size());
  for (const auto& [visit, claim] : nearest) visits[claim.second] = visit;
  return visits;
}

}  // namespace

GivenLinks::GivenLinks(const TrackGraph& graph, const MovieDetections& movie, const Framing& framing) {
  constexpr u32 highestNumber = 1'000'000;
  for (const auto& found : movie) links.byFrame.emplace_back(found ? found->cells.size() : 0);
  std::vector<std::size_t> inOrder(graph.nodes.size());
  std::iota(inOrder.begin(), inOrder.end(), 0);
  std::ranges::stable_sort(inOrder, {}, [&](std::size_t node) { return graph.nodes[node].frame; });
  const std::vector<Visit> visits = cellsOfNodes(graph, inOrder, movie, framing);

  // Of two cells that merge, the one listed first goes on.
  std::vector<const TrackGraph::Edge*> edgesInto(graph.nodes.size());
  for (const TrackGraph::Edge& edge : graph.edges)
    if (edgesInto[edge.to] == nullptr) edgesInto[edge.to] = &edge;
  std::vector<Visit> latest = visits;
  std::map<Visit, int> heirs;
  for (const std::size_t node : inOrder) {
    const Visit before = edgesInto[node] != nullptr ? latest[edgesInto[node]->from] : Visit();
    if (!visits[node]) {
      latest[node] = before;
      ++nodesWithoutCell;
      continue;
    }
    if (const u32 track = graph.nodes[node].track; track >= 1 && track <= highestNumber)
      claims.emplace_back(visits[node], track);
    if (!before) continue;
    links[visits[node]] = {before, false, static_cast<float>(edgesInto[node]->doubt)};
    ++heirs[before];
  }
  for (std::vector<Links::Link>& ofFrame : links.byFrame)
    for (Links::Link& link : ofFrame) link.daughter = link.before && heirs.at(link.before) > 1;
}

}  // namespace cellreel
