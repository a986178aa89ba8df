#include <unordered_map>

#include "core/base/text.hpp"
#include "core/formats/tracks/track_graph.hpp"
#include "core/formats/units.hpp"
#include "core/formats/zarr/zarr_array.hpp"

namespace cellreel {
namespace {

LooseJson geffAttributesOf(const Path& folder) {
  if (!isFolder(folder)) return {};
  const LooseJson third = LooseJson::inFile(folder / "zarr.json");
  return (third ? third["attributes"] : LooseJson::inFile(folder / ".zattrs"))["geff"];
}

class GeffReader {
 public:
  GeffReader(const Path& folder, const MovieInfo& over)
      : folder_(folder), over_(over), about_(geffAttributesOf(folder)), ids_(valuesIn("nodes/ids")) {
    graph_.nodes.resize(ids_.size());
    for (const LooseJson& axis : about_["axes"].items()) {
      const std::string name = axis["name"].text();
      const std::string type = axis["type"].text();
      if (type == "time" || (type.empty() && lowerCase(name) == "t"))
        time_ = axis;
      else if (type != "channel")
        space_.push_back(axis);
    }
    if (!time_ || space_.size() < 2) failToRead(folder, "it does not name an axis of time and two of space");
  }

  TrackGraph read() {
    readFrames();
    readPlaces();
    const std::string tracks = about_["track_node_props"]["tracklet"].text();
    for (std::size_t node = 0; const double track : has(tracks) ? property(tracks) : std::vector<double>())
      graph_.nodes[node++].track = track >= 1 && track < 1e9 ? static_cast<u32>(track) : 0;
    readEdges();
    return std::move(graph_);
  }

 private:
  std::vector<double> valuesIn(const Path& array) const {
    return ZarrArray(folder_ / array, 1).allValues(20 * mostTrackNodes);
  }

  bool has(const std::string& name) const {
    return !name.empty() && name.find('/') == std::string::npos && name != ".." &&
           isFolder(folder_ / "nodes/props" / name);
  }

  std::vector<double> property(const std::string& name, std::size_t width = 1) const {
    if (!has(name)) failToRead(folder_, fmt::format("its nodes lack '{:.40}'", name));
    std::vector<double> values = valuesIn(Path("nodes/props") / name / "values");
    if (values.size() != width * ids_.size())
      failToRead(folder_, fmt::format("'{:.40}' does not have a value for each node", name));
    return values;
  }

  /// By name, or else by the usual order, in which x comes last.
  std::size_t placeOfAxis(char letter) const {
    for (std::size_t index = 0; index < space_.size(); ++index)
      if (const std::string name = lowerCase(space_[index]["name"].text());
          name == std::string(1, letter) || name.ends_with(std::string{'_', letter}))
        return index;
    return space_.size() - (1 + letter - 'x');
  }

  void readFrames() {
    const auto counted = std::ranges::find_if(frameNames, [&](const char* name) { return has(name); });
    const double unitS = counted == frameNames.end() ? toSeconds(1, time_["unit"].text()).value_or(0) : 0;
    if (unitS > 0 && !over_.timeOf(0))
      failToRead(folder_, "its points have times, and the movie has none. Give its interval");
    const std::vector<double> times = over_.timesOrFrames();
    for (std::size_t node = 0; double value : property(counted == frameNames.end() ? time_["name"].text() : *counted)) {
      if (unitS > 0 && times.size() > 1) {
        const auto later = std::lower_bound(times.begin() + 1, times.end() - 1, value * unitS) - times.begin();
        value = static_cast<double>(later) - (times[later] - value * unitS) / (times[later] - times[later - 1]);
      }
      const bool isAFrame = std::abs(value - std::round(value)) < 0.3 && std::abs(value) < maxPlanes;
      if (!isAFrame) failToRead(folder_, "its times are not those of the movie's frames");
      graph_.nodes[node++].frame = static_cast<int>(std::lround(value));
    }
  }

  /// The file's units in a pixel's width, height and z step.
  Point pixel() const {
    const auto unitUm = toMicrometres(1, space_[placeOfAxis('x')]["unit"].text());
    if (!unitUm) return {1, 1, 1};
    if (!over_.calibration.pixelSizeUm)
      failToRead(folder_, "its places are lengths, and the movie has no pixel size. Give one");
    return Point{1, over_.calibration.pixelAspect, over_.calibration.zStepInPixels().value_or(1)} *
           (*over_.calibration.pixelSizeUm / *unitUm);
  }

  void readPlaces() {
    const Point size = pixel();
    const std::vector<double> xs = property(space_[placeOfAxis('x')]["name"].text());
    const std::vector<double> ys = property(space_[placeOfAxis('y')]["name"].text());
    if (over_.isVolume && space_.size() < 3) failToRead(folder_, "its points have no z, and the cells are volumes");
    const std::vector<double> zs =
        over_.isVolume ? property(space_[placeOfAxis('z')]["name"].text()) : std::vector<double>(xs.size());
    // TrackMate's converter names neither its radii nor its outlines.
    const std::string sphere = about_["sphere"] ? about_["sphere"].text() : "RADIUS";
    const std::string polygon = about_["polygon"] ? about_["polygon"].text() : "ROI_coords";
    const std::vector<double> radii = has(sphere) ? property(sphere) : std::vector<double>(xs.size());
    for (std::size_t index = 0; TrackGraph::Node & node : graph_.nodes) {
      node.centre = {xs[index] / size.x, ys[index] / size.y, zs[index] / size.z};
      node.radius = radii[index++] / size.x;
    }
    if (has(polygon) && isFolder(folder_ / "nodes/props" / polygon / "data")) readOutlines(polygon, size);
  }

  void readOutlines(const std::string& name, Point size) {
    const std::vector<double> stretches = property(name, 3);
    const std::vector<double> data = valuesIn(Path("nodes/props") / name / "data");
    const std::size_t x = placeOfAxis('x') < placeOfAxis('y') ? 0 : 1;
    double used = 0;
    for (std::size_t node = 0; node < ids_.size(); ++node) {
      const auto [first, corners, width] =
          std::array{stretches[3 * node], stretches[3 * node + 1], stretches[3 * node + 2]};
      if (width != 2 || !(corners >= 1)) continue;
      used += 2 * corners;
      const bool fits = first >= 0 && greater(used, first + 2 * corners) <= static_cast<double>(data.size());
      if (!fits) failToRead(folder_, "its outlines are damaged");
      for (std::size_t corner = 0, at = static_cast<std::size_t>(first); corner < static_cast<std::size_t>(corners);
           ++corner, at += 2)
        graph_.nodes[node].outline.push_back({data[at + x] / size.x, data[at + 1 - x] / size.y});
    }
  }

  void readEdges() {
    std::unordered_map<double, std::size_t> indices;
    for (const double id : ids_)
      if (!indices.emplace(id, indices.size()).second) failToRead(folder_, fmt::format("it has the node {} twice", id));
    const std::vector<double> ends = valuesIn("edges/ids");
    const Path ofDoubts = "edges/props/link_doubt/values";
    std::vector<double> doubts = isFolder(folder_ / ofDoubts) ? valuesIn(ofDoubts) : std::vector<double>();
    doubts.resize(ends.size() / 2);
    for (std::size_t edge = 0; edge < doubts.size(); ++edge) {
      if (!indices.contains(ends[2 * edge]) || !indices.contains(ends[2 * edge + 1]))
        failToRead(folder_, "an edge leads to a node that it lacks");
      graph_.addEdge(folder_, indices.at(ends[2 * edge]), indices.at(ends[2 * edge + 1]), doubts[edge]);
    }
  }

  static constexpr std::array frameNames{"FRAME", "frame"};
  const Path& folder_;
  const MovieInfo& over_;
  LooseJson about_;
  std::vector<double> ids_;
  LooseJson time_;
  std::vector<LooseJson> space_;
  TrackGraph graph_;
};

}  // namespace

std::optional<Path> geffIn(const Path& folder) {
  if (geffAttributesOf(folder)) return folder;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
    if (entry.is_directory(ignored) && isFolder(entry.path() / "nodes") && geffAttributesOf(entry.path()))
      return entry.path();
  return {};
}

TrackGraph readGeff(const Path& folder, const MovieInfo& over) {
  return GeffReader(folder, over).read();
}

}  // namespace cellreel
