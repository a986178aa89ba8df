#include "core/base/text.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/units.hpp"
#include "core/formats/zarr/zarr_array.hpp"

namespace cellreel {
namespace {

LooseJson attributesOf(const Path& group) {
  const LooseJson version3 = LooseJson::inFile(group / "zarr.json");
  return version3 ? version3["attributes"] : LooseJson::inFile(group / ".zattrs");
}

LooseJson omeKeysOf(const Path& group) {
  const LooseJson attributes = attributesOf(group);
  return attributes["ome"] ? attributes["ome"] : attributes;
}

Path memberOf(const Path& group, const LooseJson& entry) {
  const Path path = entry["path"].text();
  if (path.empty() || path.has_root_path() || std::find(path.begin(), path.end(), "..") != path.end())
    failToRead(group, "it names a part that lies outside it");
  return group / path;
}

/// The one image, the series of a converted file, or the fields of a plate's wells.
std::vector<Path> imagesIn(const Path& root) {
  const LooseJson keys = omeKeysOf(root);
  if (keys["multiscales"]) return {root};
  std::vector<Path> wells;
  for (const LooseJson& well : keys["plate"]["wells"].items()) wells.push_back(memberOf(root, well));
  if (keys["well"]) wells.push_back(root);
  std::vector<Path> images;
  for (const Path& well : wells)
    for (const LooseJson& field : omeKeysOf(well)["well"]["images"].items()) images.push_back(memberOf(well, field));
  while (wells.empty() && keys["bioformats2raw.layout"] && isZarr(root / std::to_string(images.size())))
    images.push_back(root / std::to_string(images.size()));
  if (images.empty())
    failToRead(root,
               "it is a Zarr store without OME's description of the axes. Open the group that has `multiscales`, or "
               "write it as OME-Zarr");
  return images;
}

class ZarrMovie final : public Movie {
 public:
  ZarrMovie(const Path& root, const Path& image, MovieInfo info)
      : scales_(omeKeysOf(image)["multiscales"][0]), array_(memberOf(image, scales_["datasets"][0])) {
    info_ = std::move(info);
    const auto& shape = array_.shape();
    const auto rank = static_cast<int>(shape.size());
    for (int axis = 0; axis < rank; ++axis) roles_ += roleOf(axis, rank);
    if (!roles_.ends_with("yx") || roles_.find_first_not_of("tcz") != roles_.size() - 2 ||
        std::ranges::any_of(roles_, [&](char role) { return std::ranges::count(roles_, role) > 1; }))
      failToRead(image, "its axes are not time, channel and z, followed by y and x. Write it as OME-Zarr 0.4 or 0.5");

    const auto lengthOf = [&](char role) {
      return roles_.find(role) == std::string::npos ? 1 : shape[roles_.find(role)];
    };
    info_.setSize(image, lengthOf('x'), lengthOf('y'));
    info_.setAxes(image, lengthOf('t'), lengthOf('c'), lengthOf('z'));
    info_.sampleType = array_.type();
    constexpr u64 largeChunkBytes = u64{64} << 20U;
    info_.readsInTurn = array_.chunkBytes() > largeChunkBytes;
    info_.files = {image};
    if (resolved(image) != resolved(root)) info_.files.push_back(root);
    info_.calibration.pixelSizeUm = toMicrometres(scaleOf(rank - 1), scales_["axes"][rank - 1]["unit"].text());
    info_.calibration.setPixelHeight(toMicrometres(scaleOf(rank - 2), scales_["axes"][rank - 2]["unit"].text()));
    if (const auto time = static_cast<int>(roles_.find('t')); time >= 0)
      info_.calibration.frameIntervalS = toSeconds(scaleOf(time), scales_["axes"][time]["unit"].text());
    if (const auto depth = static_cast<int>(roles_.find('z')); depth >= 0)
      info_.calibration.zStepUm = toMicrometres(scaleOf(depth), scales_["axes"][depth]["unit"].text());
    for (const LooseJson& channel : omeKeysOf(image)["omero"]["channels"].items())
      info_.channelNames.push_back(channel["label"].text());
    info_.provenance = attributesOf(image)["cellreel"].dump();
  }

  void read(Plane plane, const Frame& frame) const override { array_.readPlane(indexOf(plane), frame); }
  bool hasGaps(Plane plane) const override { return array_.lacksChunksOf(indexOf(plane)); }

  void requireUnchanged(Plane /*plane*/) const override { array_.requireUnchanged(); }

 private:
  ZarrArray::Index indexOf(Plane plane) const {
    ZarrArray::Index index;
    for (const char role : roles_.substr(0, roles_.size() - 2))
      index.push_back(std::array{plane.time, plane.channel, plane.slice}.at(std::string_view("tcz").find(role)));
    return index;
  }

  char roleOf(int axis, int rank) const {
    // The earliest versions name no axes, and the next only their letters.
    if (!scales_["axes"]) return std::string_view("tczyx").at(5 - rank + axis);
    const LooseJson described = scales_["axes"][axis];
    if (described["type"].text() == "time") return 't';
    if (described["type"].text() == "channel") return 'c';
    const std::string name = lowerCase(described["name"].text() + described.text());
    return name.size() == 1 ? name.front() : '?';
  }

  double scaleOf(int axis) const {
    double scale = 1;
    for (const LooseJson& owner : {scales_["datasets"][0], scales_})
      for (const LooseJson& transform : owner["coordinateTransformations"].items())
        scale *= transform["scale"][axis].number().value_or(1);
    return scale;
  }

  LooseJson scales_;
  ZarrArray array_;
  /// One letter for each axis of the array.
  std::string roles_;
};

}  // namespace

bool isZarr(const Path& folder) {
  return std::ranges::any_of(std::array{"zarr.json", ".zattrs", ".zgroup", ".zarray"},
                             [&](const char* name) { return isThere(folder / name); });
}

MoviePointer openZarrMovie(const Path& folder, std::optional<int> position) {
  const std::vector<Path> images = imagesIn(folder);
  MovieInfo info;
  info.setPosition(position, std::ssize(images));
  const bool plate = static_cast<bool>(omeKeysOf(folder)["plate"]);
  for (const Path& image : images.size() > 1 || plate ? images : std::vector<Path>()) {
    Position& place = info.positionList.emplace_back(Position{image.lexically_relative(folder).generic_string()});
    const auto row = rowNamed(image.parent_path().parent_path().filename().string());
    const auto column = parseInteger(image.parent_path().filename().string());
    if (plate && row) place.well = Well::at(*row + 1, column.value_or(0));
    if (plate) place.field = image.filename().string();
  }
  return std::make_shared<ZarrMovie>(folder, images[info.position], info);
}

}  // namespace cellreel
