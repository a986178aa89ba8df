#include <blosc.h>
#include <fmt/format.h>
#include <numeric>

#include "core/base/json.hpp"
#include "core/formats/tracks/track_graph.hpp"

namespace cellreel {
namespace {

/// Zarr of version 2, which the most programs read.
class GeffWriter {
 public:
  explicit GeffWriter(const PendingFile& folder) : folder_(folder) {}

  void addGroup(const Path& name) const { folder_.writeMember(name / ".zgroup", jsonText({{"zarr_format", 2}})); }

  /// `width` is that of its rows, or 0 for a list.
  template <class T>
  void addArray(const Path& name, std::vector<T> values, std::size_t width = 0) const {
    constexpr std::size_t mostRows = 1U << 20U;
    constexpr int level = 5;
    const std::size_t rows = values.size() / greater<std::size_t>(width, 1);
    const std::size_t chunkRows = clamped<std::size_t>(rows, 1, mostRows);
    const std::size_t length = chunkRows * greater<std::size_t>(width, 1);
    const auto shapeOf = [&](std::size_t count) {
      return width == 0 ? Json::array({count}) : Json::array({count, width});
    };
    folder_.writeMember(
        name / ".zarray",
        jsonText(
            {{"zarr_format", 2},
             {"shape", shapeOf(rows)},
             {"chunks", shapeOf(chunkRows)},
             {"dtype", fmt::format("<{}{}", typeOf<T>().front(), sizeof(T))},
             {"compressor", {{"id", "blosc"}, {"cname", "lz4"}, {"clevel", level}, {"shuffle", 1}, {"blocksize", 0}}},
             {"fill_value", 0},
             {"order", "C"},
             {"filters", nullptr}}));
    values.resize((rows + chunkRows - 1) / chunkRows * length);
    for (std::size_t chunk = 0; chunk * length < values.size(); ++chunk) {
      std::string packed(length * sizeof(T) + BLOSC_MAX_OVERHEAD, '\0');
      packed.resize(blosc_compress_ctx(level, BLOSC_SHUFFLE, sizeof(T), length * sizeof(T), &values[chunk * length],
                                       packed.data(), packed.size(), "lz4", 0, 1));
      folder_.writeMember(name / fmt::format("{}{}", chunk, width == 0 ? "" : ".0"), packed);
    }
  }

  /// `kind` is "node" or "edge".
  template <class T>
  Path declare(const std::string& kind, const std::string& name, bool variesInLength = false) {
    properties[kind][name] = {{"identifier", name}, {"dtype", typeOf<T>()}, {"varlength", variesInLength}};
    const Path group = Path(kind + "s") / "props" / name;
    addGroup(group);
    return group;
  }

  template <class T>
  void addProperty(const std::string& kind, const std::string& name, const auto& items, const auto& valueOf) {
    std::vector<T> values;
    values.reserve(items.size());
    for (const auto& item : items) values.push_back(static_cast<T>(std::invoke(valueOf, item)));
    addArray(declare<T>(kind, name) / "values", std::move(values));
  }

  Json properties;

 private:
  template <class T>
  static std::string typeOf() {
    return fmt::format("{}{}",
                       std::is_floating_point_v<T> ? "float"
                       : std::is_signed_v<T>       ? "int"
                                                   : "uint",
                       8 * sizeof(T));
  }

  const PendingFile& folder_;
};

void addOutlines(GeffWriter& writer, const TrackGraph& graph) {
  std::vector<u64> stretches;
  std::vector<float> data;
  for (const TrackGraph::Node& node : graph.nodes) {
    stretches.insert(stretches.end(), {data.size(), node.outline.size(), 2});
    for (const Point corner : node.outline)
      data.insert(data.end(), {static_cast<float>(corner.y), static_cast<float>(corner.x)});
  }
  const Path group = writer.declare<float>("node", "outline", true);
  writer.addArray(group / "values", std::move(stretches), 3);
  writer.addArray(group / "data", std::move(data));
}

Json axesOf(const MovieInfo& movie) {
  const auto axis = [](const char* name, const char* type, const char* unit, double scale, const char* scaledUnit) {
    Json json{{"name", name}, {"type", type}, {"unit", unit}};
    if (scale > 0) json.update({{"scale", scale}, {"scaled_unit", scaledUnit}});
    return json;
  };
  const Calibration& calibration = movie.calibration;
  const double width = calibration.pixelSizeUm.value_or(0);
  Json axes = Json::array({axis("t", "time", "frame", calibration.frameIntervalS.value_or(0), "second")});
  if (movie.isVolume) axes.push_back(axis("z", "space", "pixel", calibration.zStepUm.value_or(0), "micrometer"));
  axes.push_back(axis("y", "space", "pixel", width * calibration.pixelAspect, "micrometer"));
  axes.push_back(axis("x", "space", "pixel", width, "micrometer"));
  return axes;
}

}  // namespace

void writeGeff(const TrackGraph& graph, const MovieInfo& movie, const PendingFile& folder) {
  using Node = TrackGraph::Node;
  GeffWriter writer(folder);
  for (const char* group : {"", "nodes", "nodes/props", "edges", "edges/props"}) writer.addGroup(group);
  std::vector<u64> ids(graph.nodes.size());
  std::iota(ids.begin(), ids.end(), 0);
  writer.addArray("nodes/ids", std::move(ids));
  std::vector<u64> ends;
  for (const TrackGraph::Edge& edge : graph.edges) ends.insert(ends.end(), {edge.from, edge.to});
  writer.addArray("edges/ids", std::move(ends), 2);
  writer.addProperty<i64>("node", "t", graph.nodes, &Node::frame);
  if (movie.isVolume)
    writer.addProperty<double>("node", "z", graph.nodes, [](const Node& node) { return node.centre.z; });
  writer.addProperty<double>("node", "y", graph.nodes, [](const Node& node) { return node.centre.y; });
  writer.addProperty<double>("node", "x", graph.nodes, [](const Node& node) { return node.centre.x; });
  writer.addProperty<double>("node", "radius", graph.nodes, &Node::radius);
  writer.addProperty<i64>("node", "label", graph.nodes, &Node::track);
  writer.addProperty<i64>("node", "family", graph.nodes, &Node::family);
  writer.addProperty<double>("edge", "link_doubt", graph.edges, &TrackGraph::Edge::doubt);
  if (!movie.isVolume) addOutlines(writer, graph);
  Json about{{"geff_version", "1.3"},
             {"directed", true},
             {"axes", axesOf(movie)},
             {"node_props_metadata", writer.properties["node"]},
             {"edge_props_metadata", writer.properties["edge"]},
             {"sphere", "radius"},

             {"track_node_props", {{"tracklet", "label"}, {"lineage", "family"}}},
             {"extra", {{"program", "Cellreel " CELLREEL_VERSION}}}};
  if (!movie.isVolume) about["polygon"] = "outline";
  folder.writeMember(".zattrs", jsonText({{"geff", about}}));
}

}  // namespace cellreel
