#include "core/formats/open_movie.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/formats/colour_labels.hpp"
#include "core/formats/corrected_movie.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/sequence/plate_index.hpp"

namespace cellreel {
namespace {

MoviePointer openByKind(const std::string& location, const MovieOptions& options) {
  if (isDemoName(location)) return makeDemo(location, Demo::defaultSize, options.position);
  const Path path = location;
  const bool folder = isFolder(path);
  if (folder && isZarr(path)) return openZarrMovie(path, options.position);
  // File dialogs cannot choose a folder and a file alike.
  if (path.filename() == "zarr.json" || path.filename() == ".zattrs")
    return openZarrMovie(fullPath(path).parent_path(), options.position);
  if (const Path index = ndTiffIndexOf(path); !index.empty()) return openNdTiffMovie(index, options.position);
  const FolderChoice choice{options.pattern, options.asLabels};
  if (isPlateIndex(path)) return openSequenceMovie(fullPath(path).parent_path(), options.position, choice);
  if (folder || options.sequence || !options.pattern.empty() || extensionOf(path) == ".nd")
    return openSequenceMovie(path, options.position, choice);
  return openMovieFile(path, options.position, options.asLabels);
}

/// NumPy's files may hold pickled objects, which would run their own code.
[[noreturn]] void refuseNumPy(const BinaryFile& file) {
  const std::string stem = file.path().stem().string();
  if (!stem.ends_with("_seg"))
    file.fail("it is a NumPy array. Save it as TIFF, as with tifffile.imwrite, or hand it to the Python package");
  std::string advice = "In Cellpose, choose File > Save masks as PNG/tif, or run it with --save_tif, and use that file";
  for (const char* ending : {"_cp_masks.png", "_cp_masks.tif"})
    if (const Path masks = file.path().parent_path() / (stem.substr(0, stem.size() - 4) + ending);
        std::filesystem::exists(masks))
      advice = "Use " + inQuotes(masks) + " instead";
  file.fail("it is Cellpose's own NumPy file, which is not safe to unpack. " + advice);
}

}  // namespace

MoviePointer openMovieFile(const Path& path, std::optional<int> position, bool asLabels) {
  using namespace std::string_view_literals;
  const BinaryFile file(path);
  if (file.size() == 0) throw InputError(fmt::format("Cannot open {}: the file is empty.", inQuotes(path)));
  if (extensionOf(path) == ".vsi" || extensionOf(path) == ".ets")
    file.fail(
        "Olympus VSI is not supported, and the file itself holds only previews. Export it as OME-TIFF from cellSens or "
        "Fiji");
  constexpr u64 headBytes = 128;
  std::string head = file.bytes(0, lesser(headBytes, file.size()));
  head.resize(headBytes);
  const auto holdsAt = [&](std::size_t offset, std::initializer_list<std::string_view> signatures) {
    return std::ranges::any_of(signatures, [&](auto signature) { return head.substr(offset).starts_with(signature); });
  };

  if (holdsAt(0, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return openTiffMovie(path, position);
  if (holdsAt(0, {"\x89PNG", "\xFF\xD8\xFF"})) return openImageMovie(path, asLabels);
  if (holdsAt(0, {"\xDA\xCE\xBE\x0A"})) return openNd2Movie(path, position);
  if (holdsAt(0, {"ZISRAWFILE"})) return openCziMovie(path, position);
  if (holdsAt(0, {"\x70\0\0\0"sv}) && holdsAt(8, {"*"})) return openLifMovie(path, position);
  if (holdsAt(8, {"AVI "}) || holdsAt(4, {"ftyp", "moov", "mdat", "wide"})) return openVideoMovie(path);
  if (holdsAt(0, {"\x89HDF"})) return openImarisMovie(path);
  if (holdsAt(deltaVisionSignatureAt, {"\xA0\xC0", "\xC0\xA0"})) return openDeltaVisionMovie(path, position);
  if (holdsAt(0, {"\x93NUMPY"})) refuseNumPy(file);
  if (extensionOf(path) == ".ome") file.fail("it only describes a set of TIFF files. Open one of those");
  if (holdsAt(0, {"\0\0\0\x0CjP"sv}))
    file.fail(
        "JPEG 2000, which the oldest ND2 files use, is not supported. Export it as OME-TIFF from NIS-Elements or Fiji");
  throw InputError(
      fmt::format("Cannot open {}: it is not a TIFF, ND2, CZI, LIF, DeltaVision, Imaris, PNG, JPEG, AVI or MP4 file. "
                  "Save other formats from Fiji as TIFF.",
                  inQuotes(path)));
}

std::shared_ptr<const Movie> openStored(const std::string& location, const MovieOptions& options) {
  MoviePointer stored = openByKind(location, options);
  const MovieInfo& info = stored->info();
  if (options.position && options.position != info.position)
    throw InputError(fmt::format("There is no position {}: {} has positions 0 to {}.", *options.position,
                                 inQuotes(location), info.positions - 1));
  return options.asLabels && info.colour && !info.coloursApart ? numberedByColour(stored) : stored;
}

std::shared_ptr<const Movie> openMovie(const std::string& location, const MovieOptions& options) {
  const MoviePointer stored = openStored(location, options);
  const MovieInfo& info = stored->info();
  const bool lone = info.frames == 1 && info.allFiles() == std::vector<Path>{location} && !options.sequence;
  return std::make_shared<CorrectedMovie>(stored, location, options,
                                          lone ? sequenceLengthOf(location, options.asLabels) : 0);
}

}  // namespace cellreel
