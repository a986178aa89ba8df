#include <fmt/ostream.h>
#include <fstream>
#include <set>

#include "core/base/text.hpp"
#include "core/formats/tracks/track_graph.hpp"
#include "core/formats/units.hpp"
#include "core/formats/xml.hpp"

namespace cellreel {
namespace {

/// Its z is 0 unless the movie is read as volumes.
Point shapeOfAPixel(const MovieInfo& movie) {
  return {1, movie.calibration.pixelAspect, movie.isVolume ? movie.calibration.zStepInPixels().value_or(1) : 0};
}

/// The file's units in a pixel's width, height and z step.
Point pixelOf(const Path& path, pugi::xml_node root, const MovieInfo& over) {
  const pugi::xml_node image = root.child("Settings").child("ImageData");
  const Point size{numberIn(image, "width").value_or(0), numberIn(image, "height").value_or(0)};
  if (size.x > 0 && size != Point{1.0 * over.size.width, 1.0 * over.size.height})
    failToRead(path, fmt::format("its movie is {} × {} pixels, and this one is {} × {}", size.x, size.y,
                                 over.size.width, over.size.height));
  if (const double width = numberIn(image, "pixelwidth").value_or(0); width > 0)
    return {width, numberIn(image, "pixelheight").value_or(width),
            over.isVolume ? numberIn(image, "voxeldepth").value_or(width) : 0};
  const auto unitUm = toMicrometres(1, root.child("Model").attribute("spatialunits").value());
  if (!unitUm) return {1, 1};
  if (!over.calibration.pixelSizeUm)
    failToRead(path, "its places are lengths, and the movie has no pixel size. Give one");
  return shapeOfAPixel(over) * (*over.calibration.pixelSizeUm / *unitUm);
}

TrackGraph::Node nodeOf(const Path& path, pugi::xml_node spot, Point pixel) {
  const auto numberAt = [&](const char* name) {
    const std::optional<double> value = numberIn(spot, name);
    if (!value) failToRead(path, fmt::format("its spot {:.20} has no {}", spot.attribute("ID").value(), name));
    return *value;
  };
  TrackGraph::Node node{.frame = static_cast<int>(clamped<double>(numberAt("FRAME"), -1, maxPlanes)),
                        .centre = {numberAt("POSITION_X") / pixel.x, numberAt("POSITION_Y") / pixel.y,
                                   pixel.z > 0 ? numberAt("POSITION_Z") / pixel.z : 0},
                        .radius = numberIn(spot, "RADIUS").value_or(0) / pixel.x,
                        .track = static_cast<u32>(clamped(numberIn(spot, "CELLREEL_LABEL").value_or(0), 0.0, 1e9))};
  const std::vector<std::string> words = split(spot.child_value(), " \t\r\n");
  for (std::size_t index = 0; index + 1 < words.size(); index += 2)
    node.outline.push_back(
        {parseNumber(words[index]).value_or(NAN) / pixel.x, parseNumber(words[index + 1]).value_or(NAN) / pixel.y});
  return node;
}

struct Feature {
  const char* key;
  const char* name;
  const char* dimension;
  bool isWhole = false;
};

void declare(std::ostream& stream, const char* element, std::initializer_list<Feature> features) {
  fmt::print(stream, "<{}>\n", element);
  for (const auto& [key, name, dimension, isWhole] : features)
    fmt::print(stream,
               R"(<Feature feature="{0}" name="{1}" shortname="{1}" dimension="{2}" isint="{3}"/>)"
               "\n",
               key, name, dimension, isWhole);
  fmt::print(stream, "</{}>\n", element);
}

void declareFeatures(std::ostream& stream) {
  stream << "<FeatureDeclarations>\n";
  declare(stream, "SpotFeatures",
          {{"QUALITY", "Quality", "QUALITY"},
           {"POSITION_X", "X", "POSITION"},
           {"POSITION_Y", "Y", "POSITION"},
           {"POSITION_Z", "Z", "POSITION"},
           {"POSITION_T", "T", "TIME"},
           {"FRAME", "Frame", "NONE", true},
           {"RADIUS", "Radius", "LENGTH"},
           {"VISIBILITY", "Visibility", "NONE", true},
           {"CELLREEL_LABEL", "Label", "NONE", true}});
  declare(stream, "EdgeFeatures",
          {{"SPOT_SOURCE_ID", "Source spot ID", "NONE", true},
           {"SPOT_TARGET_ID", "Target spot ID", "NONE", true},
           {"LINK_COST", "Edge cost", "COST"},
           {"LINK_DOUBT", "Doubt", "NONE"}});
  declare(stream, "TrackFeatures",
          {{"TRACK_INDEX", "Track index", "NONE", true}, {"TRACK_ID", "Track ID", "NONE", true}});
  stream << "</FeatureDeclarations>\n";
}

void writeSpots(std::ostream& stream, const TrackGraph& graph, const MovieInfo& movie, Point pixel) {
  fmt::print(stream, "<AllSpots nspots=\"{}\">\n", graph.nodes.size());
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const auto& [frame, centre, radius, track, family, outline] = graph.nodes[index];
    if (index == 0 || graph.nodes[index - 1].frame != frame) fmt::print(stream, "<SpotsInFrame frame=\"{}\">\n", frame);
    fmt::print(
        stream,
        R"(<Spot ID="{0}" name="{1}" CELLREEL_LABEL="{1}" QUALITY="1" VISIBILITY="1" FRAME="{2}" POSITION_T="{3}" )"
        R"(POSITION_X="{4}" POSITION_Y="{5}" POSITION_Z="{8}" RADIUS="{6}" ROI_N_POINTS="{7}">)",
        index, track, frame, movie.timeOf(frame).value_or(frame), centre.x * pixel.x, centre.y * pixel.y,
        radius * pixel.x, outline.size(), centre.z * pixel.z);
    for (const char* gap = ""; const auto [x, y, z] : outline)
      fmt::print(stream, "{}{:.6g} {:.6g}", std::exchange(gap, " "), x * pixel.x, y * pixel.y);
    stream << "</Spot>\n";
    if (index + 1 == graph.nodes.size() || graph.nodes[index + 1].frame != frame) stream << "</SpotsInFrame>\n";
  }
  stream << "</AllSpots>\n";
}

/// TrackMate calls a whole family a track.
void writeTracks(std::ostream& stream, const TrackGraph& graph) {
  std::map<u32, std::vector<TrackGraph::Edge>> byFamily;
  for (const TrackGraph::Edge& edge : graph.edges) byFamily[graph.nodes[edge.to].family].push_back(edge);
  stream << "<AllTracks>\n";
  for (int index = 0; const auto& [family, edges] : byFamily) {
    fmt::print(stream,
               R"(<Track name="Track_{0}" TRACK_ID="{0}" TRACK_INDEX="{1}">)"
               "\n",
               family, index++);
    for (const auto& [from, to, doubt] : edges)
      fmt::print(stream,
                 R"(<Edge SPOT_SOURCE_ID="{0}" SPOT_TARGET_ID="{1}" LINK_COST="{2:.4f}" LINK_DOUBT="{2:.4f}"/>)"
                 "\n",
                 from, to, doubt);
    stream << "</Track>\n";
  }
  stream << "</AllTracks>\n<FilteredTracks>\n";
  for (const auto& [family, edges] : byFamily) fmt::print(stream, "<TrackID TRACK_ID=\"{}\"/>\n", family);
  stream << "</FilteredTracks>\n";
}

void writeSettings(std::ostream& stream, const MovieInfo& movie, Point pixel) {
  const Path file = movie.files.empty() ? Path() : resolved(movie.files.front());
  pugi::xml_document document;
  pugi::xml_node settings = document.append_child("Settings");
  const auto add = [&](const char* element, std::initializer_list<std::pair<const char*, double>> numbers) {
    pugi::xml_node node = settings.append_child(element);
    for (const auto& [name, value] : numbers) node.append_attribute(name) = fmt::to_string(value).c_str();
    return node;
  };
  const double interval =
      movie.frames > 1 ? movie.timeOf(movie.frames - 1).value_or(movie.frames - 1) / (movie.frames - 1) : 1;
  pugi::xml_node image = add("ImageData", {{"width", movie.size.width},
                                           {"height", movie.size.height},
                                           {"nslices", movie.isVolume ? movie.slices : 1},
                                           {"nframes", movie.frames},
                                           {"pixelwidth", pixel.x},
                                           {"pixelheight", pixel.y},
                                           {"voxeldepth", movie.isVolume ? pixel.z : pixel.x},
                                           {"timeinterval", interval}});
  image.append_attribute("filename") = validUtf8(file.filename().string()).c_str();
  image.append_attribute("folder") = validUtf8((file.parent_path() / "").string()).c_str();
  add("BasicSettings", {{"xstart", 0},
                        {"xend", movie.size.width - 1},
                        {"ystart", 0},
                        {"yend", movie.size.height - 1},
                        {"zstart", 0},
                        {"zend", 0},
                        {"tstart", 0},
                        {"tend", movie.frames - 1}});
  add("DetectorSettings", {{"RADIUS", 5 * pixel.x}}).append_attribute("DETECTOR_NAME") = "MANUAL_DETECTOR";
  pugi::xml_node filter = add("InitialSpotFilter", {{"value", 0}});
  filter.append_attribute("feature") = "QUALITY";
  filter.append_attribute("isabove") = true;
  add("SpotFilterCollection", {});
  add("TrackerSettings", {}).append_attribute("TRACKER_NAME") = "MANUAL_TRACKER";
  add("TrackFilterCollection", {});
  pugi::xml_node analyzers = add("AnalyzerCollection", {});
  for (const char* kind : {"SpotAnalyzers", "EdgeAnalyzers", "TrackAnalyzers"}) analyzers.append_child(kind);
  document.save(stream, "", pugi::format_indent | pugi::format_no_declaration);
}

}  // namespace

TrackGraph readTrackMate(const Path& path, const MovieInfo& over) {
  constexpr std::size_t mostBytes = std::size_t{1} << 31U;
  const pugi::xml_document document =
      parseXml(path, readTextFile(path, "file of tracks", mostBytes), pugi::encoding_auto, 3 * mostTrackNodes);
  const pugi::xml_node model = document.child("TrackMate").child("Model");
  if (!model) failToRead(path, "it is not what TrackMate saves with its Save button");
  const Point pixel = pixelOf(path, model.parent(), over);
  std::set<std::string_view> shownTracks;
  for (const pugi::xml_node track : model.child("FilteredTracks"))
    shownTracks.insert(track.attribute("TRACK_ID").value());
  std::vector<pugi::xml_node> edges;
  std::set<std::string_view> hiddenSpots;
  for (const pugi::xml_node track : model.child("AllTracks"))
    for (const pugi::xml_node edge : track.children("Edge"))
      if (!model.child("FilteredTracks") || shownTracks.contains(track.attribute("TRACK_ID").value()))
        edges.push_back(edge);
      else
        hiddenSpots.insert({edge.attribute("SPOT_SOURCE_ID").value(), edge.attribute("SPOT_TARGET_ID").value()});

  TrackGraph graph;
  std::map<std::string_view, std::size_t> indices;
  for (const pugi::xml_node frame : model.child("AllSpots"))
    for (const pugi::xml_node spot : frame.children("Spot"))
      if (numberIn(spot, "VISIBILITY") != 0 && !hiddenSpots.contains(spot.attribute("ID").value())) {
        indices[spot.attribute("ID").value()] = graph.nodes.size();
        graph.nodes.push_back(nodeOf(path, spot, pixel));
      }
  for (const pugi::xml_node edge : edges) {
    const auto source = indices.find(edge.attribute("SPOT_SOURCE_ID").value());
    const auto target = indices.find(edge.attribute("SPOT_TARGET_ID").value());
    if (source != indices.end() && target != indices.end())
      graph.addEdge(path, source->second, target->second, numberIn(edge, "LINK_DOUBT").value_or(0));
  }
  return graph;
}

void writeTrackMate(const TrackGraph& graph, const MovieInfo& movie, const PendingFile& file) {
  const Point pixel = shapeOfAPixel(movie) * movie.calibration.pixelSizeUm.value_or(1);
  // A tree of all spots would take many times the file's size.
  std::ofstream stream(file.temporary(), std::ios::binary);
  fmt::print(
      stream,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<TrackMate version=\"7.10.2\">\n<Log>Tracked by Cellreel {}</Log>\n"
      "<Model spatialunits=\"{}\" timeunits=\"{}\">\n",
      CELLREEL_VERSION, movie.calibration.pixelSizeUm ? "micrometer" : "pixel", movie.timeOf(0) ? "second" : "frame");
  declareFeatures(stream);
  writeSpots(stream, graph, movie, pixel);
  writeTracks(stream, graph);
  stream << "</Model>\n";
  writeSettings(stream, movie, pixel);
  stream << "<GUIState state=\"ConfigureViews\"/>\n</TrackMate>\n";
  stream.close();
  requireWritten(stream, file.temporary());
}

}  // namespace cellreel
