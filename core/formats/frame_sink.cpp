#include "core/formats/frame_sink.hpp"

#include <fmt/format.h>

#include "core/formats/sinks.hpp"

namespace cellreel {
namespace {

Path withoutFinalSlash(const Path& path) {
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace

OutputFormat formatOf(const Path& path) {
  const std::string extension = extensionOf(withoutFinalSlash(path));
  if (extension == ".zarr") return OutputFormat::OmeZarr;
  if (NumberedName::in(path)) return OutputFormat::NumberedFrames;
  if (extension == ".zip") return OutputFormat::RoiSet;
  if (extension == ".tif" || extension == ".tiff")
    return extensionOf(path.stem()) == ".ome" ? OutputFormat::OmeTiff : OutputFormat::ImageJTiff;
  throw InputError(fmt::format(
      "Cannot write {}: the name must end in .tif, .ome.tif, .ome.zarr, .png or .zip, or name a folder for frames.",
      inQuotes(path)));
}

std::unique_ptr<FrameSink> openSink(const Path& path, const SinkSpec& spec, bool overwrite) {
  switch (formatOf(path)) {
    case OutputFormat::ImageJTiff:
      return openTiffSink(path, imageJStack(spec), overwrite);
    case OutputFormat::OmeTiff:
      return openTiffSink(path, omeStack(spec), overwrite);
    case OutputFormat::OmeZarr:
      return openZarrSink(withoutFinalSlash(path), spec, overwrite);
    case OutputFormat::RoiSet:
      if (spec.slices > 1) failToWrite(path, "outlines are flat, and these cells are volumes. Write labels instead");
      return openRoiSink(path, spec, overwrite);
    case OutputFormat::NumberedFrames:
      break;
  }
  return openNumberedSink(NumberedName::in(path).value(), spec, overwrite);
}

std::vector<Path> replacedBy(const Path& path) {
  if (const auto name = NumberedName::in(path); name && extensionOf(withoutFinalSlash(path)) != ".zarr")
    return name->existing();
  return isThere(path) ? std::vector{path} : std::vector<Path>();
}

}  // namespace cellreel
