#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/formats/last_parsed.hpp"
#include "core/formats/tiff/tiff_layout.hpp"
#include "core/formats/units.hpp"
#include "core/formats/xml.hpp"

namespace cellreel {
namespace {

void addOmeCalibration(pugi::xml_node pixels, MovieInfo& info) {
  info.calibration = {
      toMicrometres(numberIn(pixels, "PhysicalSizeX"), pixels.attribute("PhysicalSizeXUnit").as_string("um")),
      toSeconds(numberIn(pixels, "TimeIncrement"), pixels.attribute("TimeIncrementUnit").as_string("s"))};
  info.calibration.setPixelHeight(
      toMicrometres(numberIn(pixels, "PhysicalSizeY"), pixels.attribute("PhysicalSizeYUnit").as_string("um")));
  info.calibration.zStepUm =
      toMicrometres(numberIn(pixels, "PhysicalSizeZ"), pixels.attribute("PhysicalSizeZUnit").as_string("um"));
  info.timesS.assign(info.frames, NAN);
  for (const pugi::xml_node plane : childrenNamed(pixels, "Plane")) {
    const unsigned frame = plane.attribute("TheT").as_uint();
    if (plane.attribute("TheC").as_int() == 0 && plane.attribute("TheZ").as_int() == 0 && frame < info.timesS.size())
      info.timesS[frame] = numberIn(plane, "DeltaT").value_or(NAN) *
                           toSeconds(1, plane.attribute("DeltaTUnit").as_string("s")).value_or(NAN);
  }
}

std::string descriptionOf(const Path& path) {
  const BinaryFile file(path);
  return TiffDirectory(file).text(TiffFile::descriptionTag);
}

/// The files of one data set, each opened once.
class FileSet {
 public:
  FileSet(TiffPointer own, std::string ownUuid) : own_(std::move(own)), ownUuid_(std::move(ownUuid)) {}

  bool isOwn(pugi::xml_node data) const {
    const pugi::xml_node uuid = childNamed(data, "UUID");
    // The identity outranks the name, which keeps a renamed file readable.
    return uuid.empty() || (ownUuid_.empty() ? pathOf(uuid) == own_->path() : trimmed(uuid.child_value()) == ownUuid_);
  }

  /// Null if the file is missing.
  TiffPointer holderOf(pugi::xml_node data) {
    if (isOwn(data)) return own_;
    const pugi::xml_node uuid = childNamed(data, "UUID");
    const auto [entry, added] = others_.try_emplace(pathOf(uuid));
    if (!added) return entry->second;
    const Path path = std::filesystem::is_regular_file(entry->first)
                          ? entry->first
                          : renamed(std::string(trimmed(uuid.child_value())));
    if (path.empty())
      missing_.push_back(entry->first);
    else
      entry->second = std::make_shared<TiffFile>(path);
    return entry->second;
  }

  const std::vector<Path>& missing() const { return missing_; }

 private:
  Path pathOf(pugi::xml_node uuid) const { return own_->path().parent_path() / uuid.attribute("FileName").value(); }

  Path renamed(const std::string& uuid) {
    if (!byUuid_) {
      byUuid_.emplace();
      for (const auto& entry : std::filesystem::directory_iterator(fullPath(own_->path()).parent_path())) {
        if (!extensionOf(entry.path()).starts_with(".tif") || others_.contains(entry.path())) continue;
        try {
          const pugi::xml_document xml = parseXml(entry.path(), descriptionOf(entry.path()));
          byUuid_->emplace(childNamed(xml, "OME").attribute("UUID").value(), entry.path());
        } catch (const Error&) {
          continue;  // not a member of any set
        }
      }
    }
    return !uuid.empty() && byUuid_->contains(uuid) ? byUuid_->at(uuid) : Path();
  }

  TiffPointer own_;
  std::string ownUuid_;
  std::map<Path, TiffPointer> others_;
  std::optional<std::map<std::string, Path>> byUuid_;
  std::vector<Path> missing_;
};

void placePages(TiffLayout& layout, pugi::xml_node pixels, FileSet& files) {
  const MovieInfo& info = layout.info;
  const PlaneOrder order(pixels.attribute("DimensionOrder").as_string("XYCZT"), info);
  layout.pages.resize(info.planeCount());
  for (const pugi::xml_node data : childrenNamed(pixels, "TiffData")) {
    const auto file = files.holderOf(data);
    const Plane first{data.attribute("FirstT").as_int(), data.attribute("FirstC").as_int(),
                      data.attribute("FirstZ").as_int()};
    if (!file || std::min({first.time, first.channel, first.slice}) < 0 || first.channel >= info.channels ||
        first.slice >= info.slices)
      continue;
    // The count of directories includes thumbnails.
    const i64 firstPage =
        std::ranges::lower_bound(file->pages(), i64{data.attribute("IFD").as_uint()}, {}, &TiffPage::number) -
        file->pages().begin();
    const i64 count =
        data.attribute("PlaneCount").as_llong(data.attribute("IFD").empty() ? std::ssize(file->pages()) : 1);
    const i64 start = order.numberOf(first);
    for (i64 i = 0; i < count && firstPage + i < std::ssize(file->pages()) && start + i < info.planeCount(); ++i)
      layout.pages[info.numberOf(order.planeAt(start + i))] = {file, file->pages()[firstPage + i]};
  }
}

/// The part of a description that all positions share.
struct OmeDocument {
  OmeDocument(const Path& source, const std::string& text)
      : xml(parseXml(source, text)),
        root(childNamed(xml, "OME")),
        images(childrenNamed(root, "Image")),
        foldsAnAxis(text.find("<ModuloAlong") != std::string::npos) {
    std::map<std::string, std::size_t> places;
    for (const pugi::xml_node image : images) {
      places[image.attribute("ID").value()] = positions.size();
      positions.push_back({image.attribute("Name").value()});
    }
    for (const pugi::xml_node plate : childrenNamed(root, "Plate"))
      for (const pugi::xml_node well : childrenNamed(plate, "Well"))
        for (int field = 1; const pugi::xml_node sample : childrenNamed(well, "WellSample")) {
          const auto place = places.find(childNamed(sample, "ImageRef").attribute("ID").value());
          if (place == places.end()) continue;
          const auto fromOne = [&](const char* name) {
            return clamped(well.attribute(name).as_int(), -1, maxPlanes) + 1;
          };
          Position& position = positions[place->second];
          position.plate = plate.attribute("Name").as_string(plate.attribute("ID").value());
          position.well = Well::at(fromOne("Row"), fromOne("Column"));
          position.field = std::to_string(field++);
        }
  }

  pugi::xml_document xml;
  pugi::xml_node root;
  std::vector<pugi::xml_node> images;
  std::vector<Position> positions;
  bool foldsAnAxis;
};

/// Null for a file of another dialect.
std::shared_ptr<const OmeDocument> omeDocumentIn(const TiffFile& file) {
  static LastParsed<OmeDocument> last;
  return last.of(file.path(), [&]() -> std::shared_ptr<const OmeDocument> {
    const std::string description = file.description();
    if (description.find("openmicroscopy.org/Schemas/OME") == std::string::npos || description.starts_with("ImageJ="))
      return nullptr;
    return std::make_shared<const OmeDocument>(file.path(), description);
  });
}

std::shared_ptr<const OmeDocument> omeCompanion(const Path& path) {
  static LastParsed<OmeDocument> last;
  return last.of(path, [&] {
    return std::make_shared<const OmeDocument>(path, extensionOf(path).starts_with(".tif")
                                                         ? descriptionOf(path)
                                                         : readTextFile(path, "OME companion file", maxMetadataBytes));
  });
}

}  // namespace

std::optional<TiffLayout> omeLayout(const TiffPointer& file, std::optional<int> position) {
  std::shared_ptr<const OmeDocument> document = omeDocumentIn(*file);
  if (!document) return {};
  FileSet files(file, document->root.attribute("UUID").value());
  if (const pugi::xml_node pointer = childNamed(document->root, "BinaryOnly"); !pointer.empty())
    document = omeCompanion(file->path().parent_path() / pointer.attribute("MetadataFile").value());
  const std::vector<pugi::xml_node>& images = document->images;
  if (images.empty()) return {};

  TiffLayout layout;
  MovieInfo& info = layout.info;
  const auto own = std::ranges::find_if(images, [&](pugi::xml_node image) {
    return std::ranges::any_of(childrenNamed(childNamed(image, "Pixels"), "TiffData"),
                               [&](pugi::xml_node data) { return files.isOwn(data); });
  });
  info.setPosition(position, std::ssize(images), own == images.end() ? 0 : static_cast<int>(own - images.begin()));
  info.positionList = document->positions;
  info.provenance = childNamed(images[info.position], "Description").text().get();

  const pugi::xml_node pixels = childNamed(images[info.position], "Pixels");
  const auto size = [](pugi::xml_node node, const char* name) {
    return greater<i64>(1, node.attribute(name).as_llong());
  };
  info.setAxes(file->path(), size(pixels, "SizeT"),
               greater<i64>(1, size(pixels, "SizeC") / size(childNamed(pixels, "Channel"), "SamplesPerPixel")),
               size(pixels, "SizeZ"));
  addOmeCalibration(pixels, info);
  for (const pugi::xml_node channel : childrenNamed(pixels, "Channel"))
    info.channelNames.emplace_back(channel.attribute("Name").value());
  if (document->foldsAnAxis)
    info.notices.emplace_back(
        "The file folds a further axis, such as angle or lifetime, into its time, channels or slices.");

  placePages(layout, pixels, files);
  if (const auto& missing = files.missing(); !missing.empty()) {
    const std::string cause = fmt::format("it needs {}{}, which cannot be found", inQuotes(missing.front()),
                                          missing.size() > 1 ? fmt::format(" and {} more", missing.size() - 1) : "");
    if (std::ranges::count(layout.pages, nullptr, &PageInFile::file) == std::ssize(layout.pages))
      failToRead(file->path(), cause);
    info.noteShortfall(fmt::format("The movie lacks some planes: {}.", cause));
  }
  return layout;
}

}  // namespace cellreel
