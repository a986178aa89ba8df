#pragma once

#include "core/base/point.hpp"
#include "core/formats/movie.hpp"

// Tracks as other programs exchange them: a node for each cell in each frame, and an edge for each link.
namespace cellreel {

constexpr std::size_t mostTrackNodes = 20'000'000;

struct TrackGraph {
  /// In the movie's pixels and slices.
  struct Node {
    int frame = 0;
    Point centre{};
    double radius = 0;
    /// 0 where they are not known.
    u32 track = 0;
    u32 family = 0;
    /// From the centre; it may be lacking.
    std::vector<Point> outline{};
  };
  /// By index, and forward in time.
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    double doubt = 0;
  };

  /// Turns it forward in time. Throws, naming `source`, if both ends lie in one frame.
  void addEdge(const Path& source, std::size_t first, std::size_t second, double doubt = 0);

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

/// By its name or its description: TrackMate's XML, or GEFF.
bool isTrackFile(const Path& path);
/// Those, or a Cell Tracking Challenge folder. Throws unless it fits the movie.
TrackGraph readTrackGraph(const Path& path, const MovieInfo& over);
/// Labels with the nodes' outlines, or with disks.
std::shared_ptr<const Movie> openTrackMovie(const Path& path, const MovieInfo& over);

TrackGraph readTrackMate(const Path& path, const MovieInfo& over);
void writeTrackMate(const TrackGraph& graph, const MovieInfo& movie, const PendingFile& file);

/// The folder itself, or the one within it that holds a GEFF; nothing if there is none.
std::optional<Path> geffIn(const Path& folder);
TrackGraph readGeff(const Path& folder, const MovieInfo& over);
void writeGeff(const TrackGraph& graph, const MovieInfo& movie, const PendingFile& folder);

}  // namespace cellreel
