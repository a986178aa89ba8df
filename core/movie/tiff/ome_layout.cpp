#include <fmt/format.h>

#include <map>
#include <pugixml.hpp>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/movie/tiff/tiff_layout.hpp"
#include "core/movie/units.hpp"

namespace cellreel {
namespace {

constexpr double maxPlanes = 5e6;
constexpr std::size_t maxCompanionBytes = std::size_t{1} << 30U;

/// The namespace prefix varies between writers.
std::vector<pugi::xml_node> childrenNamed(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

pugi::xml_node childNamed(pugi::xml_node parent, std::string_view name) {
  const auto found = childrenNamed(parent, name);
  return found.empty() ? pugi::xml_node() : found.front();
}

Calibration calibrationOf(pugi::xml_node pixels) {
  const auto number = [](pugi::xml_node node, const char* name) { return parseNumber(node.attribute(name).value()); };
  Calibration calibration{
      toMicrometres(number(pixels, "PhysicalSizeX"), pixels.attribute("PhysicalSizeXUnit").as_string("um")),
      toSeconds(number(pixels, "TimeIncrement"), pixels.attribute("TimeIncrementUnit").as_string("s"))};
  if (calibration.frameIntervalS) return calibration;
  std::map<int, double> times;
  for (const pugi::xml_node plane : childrenNamed(pixels, "Plane"))
    if (const auto time = number(plane, "DeltaT");
        time && plane.attribute("TheC").as_int() == 0 && plane.attribute("TheZ").as_int() == 0)
      times[plane.attribute("TheT").as_int()] =
          *time * toSeconds(1, plane.attribute("DeltaTUnit").as_string("s")).value_or(0);
  std::vector<double> steps;
  for (const auto& [frame, time] : times)
    if (times.contains(frame - 1)) steps.push_back(time - times.at(frame - 1));
  calibration.frameIntervalS = toSeconds(median(steps), "s");
  return calibration;
}

/// Converts between planes and their numbers in an OME `DimensionOrder`.
class PlaneOrder {
 public:
  PlaneOrder(std::string_view order, const MovieInfo& info) : info_(info) {
    i64 stride = 1;
    for (const char axis : order) {
      if (axis == 'T') time_ = std::exchange(stride, stride * info.frames);
      if (axis == 'C') channel_ = std::exchange(stride, stride * info.channels);
      if (axis == 'Z') slice_ = std::exchange(stride, stride * info.slices);
    }
  }
  i64 numberOf(Plane plane) const { return plane.time * time_ + plane.channel * channel_ + plane.slice * slice_; }
  Plane planeAt(i64 number) const {
    return {static_cast<int>(number / time_ % info_.frames), static_cast<int>(number / channel_ % info_.channels),
            static_cast<int>(number / slice_ % info_.slices)};
  }

 private:
  const MovieInfo& info_;
  i64 time_ = 1;
  i64 channel_ = 1;
  i64 slice_ = 1;
};

/// The files of one data set, each opened once.
class FileSet {
 public:
  FileSet(std::shared_ptr<const TiffFile> own, std::string ownUuid)
      : own_(std::move(own)), ownUuid_(std::move(ownUuid)) {}

  std::shared_ptr<const TiffFile> holderOf(pugi::xml_node data) {
    const pugi::xml_node uuid = childNamed(data, "UUID");
    // The identity outranks the name, which keeps a renamed file readable.
    if (uuid.empty() || (!ownUuid_.empty() && trimmed(uuid.child_value()) == ownUuid_)) return own_;
    const Path path = own_->path().parent_path() / uuid.attribute("FileName").value();
    if (!others_.contains(path)) {
      if (!std::filesystem::is_regular_file(path))
        throw InputError(fmt::format("{} needs {}, which is missing. Restore that file, under that name.",
                                     inQuotes(own_->path()), inQuotes(path)));
      others_[path] = std::make_shared<TiffFile>(path);
    }
    return others_.at(path);
  }

 private:
  std::shared_ptr<const TiffFile> own_;
  std::string ownUuid_;
  std::map<Path, std::shared_ptr<const TiffFile>> others_;
};

void placePages(TiffLayout& layout, pugi::xml_node pixels, FileSet files) {
  const MovieInfo& info = layout.info;
  const PlaneOrder order(pixels.attribute("DimensionOrder").as_string("XYCZT"), info);
  layout.pages.resize(info.planeCount());
  for (const pugi::xml_node data : childrenNamed(pixels, "TiffData")) {
    const auto file = files.holderOf(data);
    const i64 firstPage = data.attribute("IFD").as_uint();
    const i64 count =
        data.attribute("PlaneCount").as_llong(data.attribute("IFD").empty() ? std::ssize(file->pages()) : 1);
    const Plane first{data.attribute("FirstT").as_int(), data.attribute("FirstC").as_int(),
                      data.attribute("FirstZ").as_int()};
    if (first.time < 0 || first.channel < 0 || first.slice < 0 || first.channel >= info.channels ||
        first.slice >= info.slices)
      continue;
    const i64 start = order.numberOf(first);
    for (i64 i = 0; i < count && firstPage + i < std::ssize(file->pages()) && start + i < info.planeCount(); ++i)
      layout.pages[info.numberOf(order.planeAt(start + i))] = {file, file->pages()[firstPage + i]};
  }
}

}  // namespace

std::optional<TiffLayout> omeLayout(const std::shared_ptr<const TiffFile>& file, int position) {
  if (file->description().find("openmicroscopy.org/Schemas/OME") == std::string::npos ||
      file->description().starts_with("ImageJ="))
    return {};
  const auto fail = [&](std::string_view cause) {
    return InputError(fmt::format("Cannot read {}: {}.", inQuotes(file->path()), cause));
  };
  pugi::xml_document xml;
  const auto parse = [&](const std::string& text) {
    if (const auto result = xml.load_buffer(text.data(), text.size()); !result)
      throw fail(fmt::format("its OME-XML is damaged ({})", result.description()));
    return childNamed(xml, "OME");
  };
  pugi::xml_node root = parse(file->description());
  const std::string ownUuid = root.attribute("UUID").value();
  if (const pugi::xml_node pointer = childNamed(root, "BinaryOnly"); !pointer.empty()) {
    const Path other = file->path().parent_path() / pointer.attribute("MetadataFile").value();
    root = parse(extensionOf(other).starts_with(".tif") ? TiffFile(other).description()
                                                        : readTextFile(other, "OME companion file", maxCompanionBytes));
  }
  const auto images = childrenNamed(root, "Image");
  if (images.empty()) return {};
  TiffLayout layout;
  MovieInfo& info = layout.info;
  info.positions = static_cast<int>(images.size());
  const pugi::xml_node pixels = childNamed(images[lesser(position, info.positions - 1)], "Pixels");
  const auto size = [](pugi::xml_node node, const char* name) { return greater(1, node.attribute(name).as_int()); };
  info.frames = size(pixels, "SizeT");
  info.slices = size(pixels, "SizeZ");
  info.channels = greater(1, size(pixels, "SizeC") / size(childNamed(pixels, "Channel"), "SamplesPerPixel"));
  if (static_cast<double>(info.frames) * info.slices * info.channels > maxPlanes)
    throw fail(fmt::format("it describes more than {} planes", maxPlanes));
  info.calibration = calibrationOf(pixels);
  for (const pugi::xml_node channel : childrenNamed(pixels, "Channel"))
    info.channelNames.emplace_back(channel.attribute("Name").value());
  placePages(layout, pixels, {file, ownUuid});
  return layout;
}

}  // namespace cellreel
