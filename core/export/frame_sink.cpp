#include "core/export/frame_sink.hpp"

#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "core/base/error.hpp"
#include "core/export/tiff_writer.hpp"

namespace cellreel {
namespace {

TiffStack imageJStack(const SinkSpec& spec) {
  TiffStack stack{spec.size,   spec.type,
                  spec.frames, fmt::format("ImageJ=1.11a\nimages={0}\nframes={0}\nhyperstack=true\n", spec.frames),
                  {},          true};
  if (const auto pixelSize = spec.calibration.pixelSizeUm) {
    stack.description += "unit=micron\n";
    stack.pixelsPerUnit = 1 / *pixelSize;
  }
  if (const auto interval = spec.calibration.frameIntervalS)
    stack.description += fmt::format("finterval={}\n", *interval);
  stack.description += fmt::format("cellreel={}\n", spec.provenance);
  return stack;
}

TiffStack omeStack(const SinkSpec& spec) {
  pugi::xml_document xml;
  const auto add = [](pugi::xml_node parent, const char* name,
                      std::initializer_list<std::pair<const char*, std::string>> attributes) {
    pugi::xml_node node = parent.append_child(name);
    for (const auto& [key, value] : attributes)
      if (!value.empty()) node.append_attribute(key) = value.c_str();
    return node;
  };
  const auto known = [](std::optional<double> value) { return value ? fmt::format("{}", *value) : std::string(); };
  const pugi::xml_node root =
      add(xml, "OME", {{"xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06"}, {"Creator", "Cellreel"}});
  const pugi::xml_node image = add(root, "Image", {{"ID", "Image:0"}});
  add(image, "Description", {}).text() = spec.provenance.c_str();
  const pugi::xml_node pixels = add(image, "Pixels",
                                    {{"ID", "Pixels:0"},
                                     {"DimensionOrder", "XYCZT"},
                                     {"Type", spec.type == SampleType::Float32 ? "float" : nameOf(spec.type)},
                                     {"SizeX", std::to_string(spec.size.width)},
                                     {"SizeY", std::to_string(spec.size.height)},
                                     {"SizeC", "1"},
                                     {"SizeZ", "1"},
                                     {"SizeT", std::to_string(spec.frames)},
                                     {"PhysicalSizeX", known(spec.calibration.pixelSizeUm)},
                                     {"PhysicalSizeY", known(spec.calibration.pixelSizeUm)},
                                     {"TimeIncrement", known(spec.calibration.frameIntervalS)}});
  add(pixels, "Channel", {{"ID", "Channel:0:0"}, {"SamplesPerPixel", "1"}});
  add(pixels, "TiffData", {{"IFD", "0"}, {"PlaneCount", std::to_string(spec.frames)}});
  std::ostringstream text;
  xml.save(text, "", pugi::format_raw);
  return {spec.size, spec.type, spec.frames, text.str(), {}, false};
}

class TiffSink final : public FrameSink {
 public:
  TiffSink(const Path& path, TiffStack stack, bool overwrite)
      : file_(path, overwrite), writer_(file_.temporary(), path, std::move(stack)) {}
  void write(const void* samples) override { writer_.write(samples); }
  void commit() override {
    writer_.close();
    file_.commit();
  }

 private:
  PendingFile file_;
  TiffWriter writer_;
};

}  // namespace

std::unique_ptr<FrameSink> openSink(const Path& path, const SinkSpec& spec, bool overwrite) {
  const std::string extension = extensionOf(path);
  if (extension != ".tif" && extension != ".tiff")
    throw InputError(fmt::format("Cannot write {}: the name must end in .tif or .ome.tif.", inQuotes(path)));
  return std::make_unique<TiffSink>(path, extensionOf(path.stem()) == ".ome" ? omeStack(spec) : imageJStack(spec),
                                    overwrite);
}

}  // namespace cellreel
