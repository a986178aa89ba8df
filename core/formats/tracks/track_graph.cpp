#include "core/formats/tracks/track_graph.hpp"

#include <numbers>

#include "core/base/disk.hpp"
#include "core/base/error.hpp"
#include "core/formats/ctc_tracks.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/roi/roi.hpp"
#include "core/formats/source.hpp"

namespace cellreel {
namespace {

TrackGraph readChallengeFolder(const Path& folder, const MovieInfo& over) {
  const auto parents = readParents(folder);
  if (!parents) failToRead(folder, "it is no GEFF, and has neither man_track.txt nor res_track.txt");
  const Source masks(openMovie(folder.string(), {.asLabels = true}),
                     {{}, over.isVolume ? std::optional(Selection::volume) : std::nullopt});
  if (masks.size().slice() != over.size)
    failToRead(folder, fmt::format("its masks are {} × {} pixels, and the movie is {} × {}", masks.size().width,
                                   masks.size().height, over.size.width, over.size.height));
  TrackGraph graph;
  std::map<u32, std::size_t> latest;
  for (int time = 0; time < masks.frameCount(); ++time) {
    if (!masks.has(time)) continue;
    const Frame frame = masks.read(time);
    const auto labels = frame.floats();
    std::map<u32, std::pair<Point, double>> sums;
    for (int y = 0; y < frame.size().rows(); ++y)
      for (int x = 0; x < frame.width(); ++x)
        if (const float label = labels(x, y); label >= 1) {
          auto& [places, area] = sums[static_cast<u32>(lesser(label, 1e9F))];
          places = places + Point{1.0 * x, 1.0 * (y % frame.height()), 1.0 * frame.size().sliceOfRow(y)};
          ++area;
        }
    for (const auto& [label, sum] : sums) {
      graph.nodes.push_back({.frame = time,
                             .centre = sum.first * (1 / sum.second),
                             .radius = diameterOfDisk(sum.second) / 2,
                             .track = label});
      const auto before = latest.find(latest.contains(label) || !parents->contains(label) ? label : parents->at(label));
      if (before != latest.end() && graph.nodes[before->second].frame < time)
        graph.addEdge(folder, before->second, graph.nodes.size() - 1);
      latest[label] = graph.nodes.size() - 1;
    }
  }
  return graph;
}

class TrackMovie final : public Movie {
 public:
  TrackMovie(const Path& path, const MovieInfo& over) : byFrame_(over.frames) {
    info_.size = over.size;
    info_.frames = over.frames;
    info_.sampleType = SampleType::UInt32;
    info_.files = {path};
    for (TrackGraph::Node& node : readTrackGraph(path, over).nodes) byFrame_[node.frame].push_back(std::move(node));
  }

  void read(Plane plane, const Frame& frame) const override {
    std::ranges::fill(frame.values<float>(), 0);
    const std::vector<TrackGraph::Node>& nodes = byFrame_.at(plane.time);
    for (float label = 0; const TrackGraph::Node& node : nodes) fillRoi(roiOf(node), ++label, frame.view<float>());
    // Each keeps its middle where disks overlap.
    for (float label = 1; const TrackGraph::Node& node : nodes) {
      const auto [x, y] =
          std::array{static_cast<int>(std::lround(node.centre.x)), static_cast<int>(std::lround(node.centre.y))};
      if (node.outline.size() < 3 && frame.size().contains(x, y)) frame.view<float>()(x, y) = label;
      ++label;
    }
  }

 private:
  static Roi roiOf(const TrackGraph::Node& node) {
    constexpr int corners = 24;
    constexpr double radiusOfAPoint = 2;
    std::vector<Point> ring = node.outline;
    for (int corner = 0; node.outline.size() < 3 && corner < corners; ++corner) {
      const double angle = 2 * std::numbers::pi * corner / corners;
      ring.push_back(Point{std::cos(angle), std::sin(angle)} * (node.radius > 0 ? node.radius : radiusOfAPoint));
    }
    for (Point& corner : ring) corner = corner + node.centre + roiAreaOffset;
    Roi roi;
    roi.rings = {ring};
    return roi;
  }

  std::vector<std::vector<TrackGraph::Node>> byFrame_;
};

}  // namespace

void TrackGraph::addEdge(const Path& source, std::size_t first, std::size_t second, double doubt) {
  if (nodes[first].frame == nodes[second].frame)
    failToRead(source, fmt::format("it links two points within frame {}", nodes[first].frame));
  if (nodes[first].frame > nodes[second].frame) std::swap(first, second);
  edges.push_back({first, second, doubt >= 0 && doubt <= 1 ? doubt : 0});
}

bool isTrackFile(const Path& path) {
  return isFolder(path) ? geffIn(path).has_value() : extensionOf(path) == ".xml" && extensionOf(path.stem()) != ".ome";
}

TrackGraph readTrackGraph(const Path& path, const MovieInfo& over) {
  const std::optional<Path> geff = geffIn(path);
  TrackGraph graph = geff             ? readGeff(*geff, over)
                     : isFolder(path) ? readChallengeFolder(trackedFolderOf(path), over)
                                      : readTrackMate(path, over);
  const double longest = greater(over.size.width, over.size.height);
  std::size_t outside = 0;
  for (const TrackGraph::Node& node : graph.nodes) {
    if (node.frame < 0 || node.frame >= over.frames)
      failToRead(path, fmt::format("it has a point in frame {}, and the movie has frames 0 to {}", node.frame,
                                   over.frames - 1));
    const auto isSane = [&](Point point) { return point.length() < 100 * longest; };
    if (!isSane(node.centre) || !(node.radius < longest) || !std::ranges::all_of(node.outline, isSane))
      failToRead(path,
                 fmt::format("a point in frame {} lies far outside the movie, or is no number. Check the pixel size",
                             node.frame));
    outside +=
        node.centre.x < -1 || node.centre.y < -1 || node.centre.x > over.size.width || node.centre.y > over.size.height
            ? 1
            : 0;
  }
  if (10 * outside > graph.nodes.size())
    failToRead(path, fmt::format("{} of its {} points lie outside the movie. Check the pixel size", outside,
                                 graph.nodes.size()));
  return graph;
}

std::shared_ptr<const Movie> openTrackMovie(const Path& path, const MovieInfo& over) {
  if (over.isVolume) failToRead(path, "tracks alone give flat cells. For volumes, give a recipe or labels with them");
  return std::make_shared<TrackMovie>(path, over);
}

}  // namespace cellreel
