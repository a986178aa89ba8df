#include "core/methods/markup/markup.hpp"

#include <fmt/format.h>

#include <array>
#include <opencv2/imgproc.hpp>

#include "core/base/error.hpp"
#include "core/formats/roi/shape_files.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

constexpr std::array<std::string_view, 11> editNames{"delete", "merge", "split",  "paint", "outline", "erase",
                                                     "break",  "join",  "parent", "death", "alive"};
constexpr std::array<std::size_t, 11> fewestPoints{1, 2, 2, 1, 1, 1, 1, 2, 2, 1, 1};
constexpr std::array<std::string_view, 5> shapeNames{"rectangle", "ellipse", "polygon", "line", "point"};
constexpr std::array<std::size_t, 5> fewestOfShapes{2, 2, 3, 2, 1};
constexpr std::array<std::string_view, 3> axisNames{"z", "y", "x"};
constexpr double farthestPoint = 1e5;
constexpr double widestBrush = 500;

Json jsonOf(const std::vector<Point>& points) {
  Json json = Json::array();
  for (const auto [x, y, z] : points) json.push_back(z == 0 ? Json{x, y} : Json{x, y, z});
  return json;
}

std::vector<Point> pointsIn(const Json& json, std::size_t fewest) {
  std::vector<Point> points;
  for (const auto& own : json.get<std::vector<Json>>())
    points.push_back({own.at(0).get<double>(), own.at(1).get<double>(), own.size() > 2 ? own.at(2).get<double>() : 0});
  if (points.size() < fewest || std::ranges::any_of(points, [](Point point) { return point.length() > farthestPoint; }))
    throw InputError("Its markup has a shape with too few points, or with one far outside any frame.");
  return points;
}

std::string_view bytesOf(const std::vector<Point>& points) {
  return {reinterpret_cast<const char*>(points.data()), points.size() * sizeof(Point)};
}

int frameIn(const Json& json) {
  if (!json.is_number_integer() || json < 0 || json > INT_MAX)
    throw InputError(fmt::format("Its markup names the frame {}.", json.dump()));
  return json.get<int>();
}

std::optional<Axis> axisIn(const Json& edit) {
  if (!edit.contains("across")) return {};
  const auto* name = std::ranges::find(axisNames, edit.at("across").get<std::string>());
  if (name == axisNames.end())
    throw InputError(fmt::format("Its markup has the unknown axis {}.", edit.at("across").dump()));
  return static_cast<Axis>(name - axisNames.begin());
}

Edit editIn(const Json& json) {
  const auto* name = std::ranges::find(editNames, json.at("kind").get<std::string>());
  if (name == editNames.end())
    throw InputError(fmt::format("Its markup has the unknown edit {}.", json.at("kind").dump()));
  const auto kind = name - editNames.begin();
  return {static_cast<EditKind>(kind),
          frameIn(json.at("frame")),
          pointsIn(json.at("points"), fewestPoints.at(kind)),
          frameIn(json.value("other_frame", Json(0))),
          clamped(json.value("radius", 0.0), 0.0, widestBrush),
          axisIn(json)};
}

Shape shapeIn(const Json& json) {
  const auto* name = std::ranges::find(shapeNames, json.at("kind").get<std::string>());
  if (name == shapeNames.end())
    throw InputError(fmt::format("Its markup has the unknown shape {}.", json.at("kind").dump()));
  const auto kind = name - shapeNames.begin();
  return {static_cast<ShapeKind>(kind), json.value("name", ""), pointsIn(json.at("points"), fewestOfShapes.at(kind)),
          static_cast<int>(clamped<double>(json.value("width", 1.0), 1, widestLine))};
}

}  // namespace

void Markup::add(Shape shape) {
  const bool unnamed = shape.name.empty();
  const std::string stem = unnamed ? nameOf(shape.kind) : shape.name;
  std::set<std::string_view> taken{""};
  for (const Shape& other : shapes) taken.insert(other.name);
  for (int number = unnamed ? 1 : 2; taken.contains(shape.name); ++number)
    shape.name = fmt::format("{} {}", stem, number);
  shapes.push_back(std::move(shape));
}

std::string nameOf(ShapeKind kind) {
  return std::string(shapeNames.at(static_cast<std::size_t>(kind)));
}

Edit framed(Edit edit, const Framing& framing) {
  for (Point& point : edit.points) point = framing.fromMovie(point);
  edit.radius /= framing.step;
  return edit;
}

Frame includedPixels(const std::vector<Region>& regions, const Framing& framing) {
  Frame mask = Frame::onHost(framing.size, PixelType::U8);
  cv::Mat pixels = matOf(mask.slice(0));
  pixels = std::ranges::any_of(regions, &Region::includes) ? 0 : maskOn;
  for (const bool includes : {true, false})
    for (const Region& region : regions) {
      std::vector<cv::Point> corners;
      corners.reserve(region.corners.size());
      for (const Point corner : region.corners)
        corners.emplace_back(cvRound(framing.fromMovie(corner).x), cvRound(framing.fromMovie(corner).y));
      if (region.includes == includes)
        cv::fillPoly(pixels, std::vector<std::vector<cv::Point>>{corners}, includes ? maskOn : 0);
    }
  for (int z = 1; z < mask.depth(); ++z) pixels.copyTo(matOf(mask.slice(z)));
  return mask;
}

Key keyOf(const std::vector<Region>& regions) {
  Key key;
  for (const Region& region : regions) key = keyOf(key, region.includes, bytesOf(region.corners));
  return key;
}

Key keyOf(const std::vector<Edit>& edits) {
  Key key;
  for (const Edit& edit : edits)
    key = keyOf(key, static_cast<int>(edit.kind), edit.frame, bytesOf(edit.points), edit.otherFrame, edit.radius,
                edit.across ? static_cast<int>(*edit.across) : -1);
  return key;
}

std::string textOf(const Edit& edit) {
  return fmt::format("{} in frame {} at {:.0f}, {:.0f}", editNames.at(static_cast<std::size_t>(edit.kind)), edit.frame,
                     edit.points.front().x, edit.points.front().y);
}

Json toJson(const Markup& markup) {
  Json json{{"regions", Json::array()}, {"bad_frames", markup.badFrames}, {"edits", Json::array()}};
  for (const Region& region : markup.regions)
    json["regions"].push_back({{"includes", region.includes}, {"corners", jsonOf(region.corners)}});
  for (const Edit& edit : markup.edits) {
    Json entry{{"kind", editNames.at(static_cast<std::size_t>(edit.kind))},
               {"frame", edit.frame},
               {"points", jsonOf(edit.points)}};
    if (edit.namesTwoFrames()) entry["other_frame"] = edit.otherFrame;
    if (edit.kind == EditKind::Paint || edit.kind == EditKind::Erase || edit.radius > 0) entry["radius"] = edit.radius;
    if (edit.across) entry["across"] = axisNames.at(static_cast<std::size_t>(*edit.across));
    json["edits"].push_back(entry);
  }
  for (const Shape& shape : markup.shapes) {
    Json entry{{"kind", nameOf(shape.kind)}, {"name", shape.name}, {"points", jsonOf(shape.points)}};
    if (shape.kind == ShapeKind::Line) entry["width"] = shape.width;
    json["shapes"].push_back(entry);
  }
  for (const auto& [frame, place] : markup.accepted)
    json["accepted"].push_back({{"frame", frame}, {"points", jsonOf({place})}});
  return json;
}

Markup markupFromJson(const Json& json) {
  try {
    Markup markup;
    for (const Json& region : json.value("regions", Json::array()))
      markup.regions.push_back({region.at("includes").get<bool>(), pointsIn(region.at("corners"), 3)});
    for (const Json& frame : json.value("bad_frames", Json::array())) markup.badFrames.insert(frameIn(frame));
    for (const Json& edit : json.value("edits", Json::array())) markup.edits.push_back(editIn(edit));
    const Json shapes = json.value("shapes", Json::array());
    if (shapes.size() > mostShapes) throw InputError(fmt::format("Its markup has more than {} shapes.", mostShapes));
    for (const Json& shape : shapes) markup.add(shapeIn(shape));
    for (const Json& cell : json.value("accepted", Json::array()))
      markup.accepted.push_back({frameIn(cell.at("frame")), pointsIn(cell.at("points"), 1).front()});
    for (const auto& [key, value] : json.items())
      if (key != "regions" && key != "bad_frames" && key != "edits" && key != "shapes" && key != "accepted")
        throw InputError(fmt::format(
            "'{}' is not a part of markup. The parts are: regions, bad_frames, edits, shapes, accepted.", key));
    return markup;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("Its markup is damaged: {}.", message.substr(message.find(' ') + 1)));
  }
}

}  // namespace cellreel
