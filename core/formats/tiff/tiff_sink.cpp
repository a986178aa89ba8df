#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "core/base/text.hpp"
#include "core/formats/sinks.hpp"

namespace cellreel {
namespace {

class TiffSink final : public FrameSink {
 public:
  TiffSink(const Path& path, TiffStack stack, bool overwrite)
      : file_(path, overwrite), writer_(file_.temporary(), path, std::move(stack)) {}
  void write(const void* samples) override { writer_.write(samples); }
  void readBack(int plane, void* samples) override { writer_.readBack(plane, samples); }
  void commit() override {
    writer_.close();
    file_.commit();
  }

 private:
  PendingFile file_;
  TiffWriter writer_;
};

/// XML allows neither broken UTF-8 nor control characters, and a file's channel name may hold both.
std::string fitForXml(const std::string& text) {
  std::string valid = validUtf8(text);
  std::ranges::replace_if(valid, [](char letter) { return static_cast<u8>(letter) < ' '; }, ' ');
  return valid;
}

}  // namespace

TiffStack imageJStack(const SinkSpec& spec) {
  const auto& [frames, calibration, times, missing] = spec.facts;
  TiffStack stack{.size = spec.size, .type = spec.type, .pages = spec.planes(), .imageJ = true};
  stack.description = fmt::format("ImageJ=1.11a\nimages={}\n", spec.planes());
  if (spec.channels() > 1) stack.description += fmt::format("channels={}\n", spec.channels());
  if (spec.slices > 1) stack.description += fmt::format("slices={}\n", spec.slices);
  stack.description += fmt::format("frames={}\nhyperstack=true\n", frames);
  if (spec.channels() > 1) stack.description += "mode=grayscale\n";
  if (calibration.pixelSizeUm) {
    stack.description += "unit=micron\n";
    stack.pixelsPerUnit = 1 / *calibration.pixelSizeUm;
    stack.pixelAspect = calibration.pixelAspect;
    if (calibration.zStepUm) stack.description += fmt::format("spacing={}\n", *calibration.zStepUm);
  } else if (calibration.zStepPx) {
    stack.description += fmt::format("unit=pixel\nspacing={}\n", *calibration.zStepPx);
  }
  if (calibration.frameIntervalS) stack.description += fmt::format("finterval={}\n", *calibration.frameIntervalS);

  if (!spec.provenance.empty()) stack.description += fmt::format("cellreel={}\n", spec.provenance);
  return stack;
}

TiffStack omeStack(const SinkSpec& spec) {
  const auto& [frames, calibration, times, missing] = spec.facts;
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
      add(xml, "OME",
          {{"xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06"}, {"Creator", "Cellreel " CELLREEL_VERSION}});
  const pugi::xml_node image = add(root, "Image", {{"ID", "Image:0"}});
  add(image, "Description", {}).text() = spec.provenance.c_str();
  const pugi::xml_node pixels =
      add(image, "Pixels",
          {{"ID", "Pixels:0"},
           {"DimensionOrder", "XYCZT"},
           {"Type", spec.type == SampleType::Float32 ? "float" : nameOf(spec.type)},
           {"SizeX", std::to_string(spec.size.width)},
           {"SizeY", std::to_string(spec.size.height)},
           {"SizeC", std::to_string(spec.channels())},
           {"SizeZ", std::to_string(spec.slices)},
           {"SizeT", std::to_string(frames)},
           {"PhysicalSizeX", known(calibration.pixelSizeUm)},
           {"PhysicalSizeY", calibration.pixelSizeUm ? known(*calibration.pixelSizeUm * calibration.pixelAspect) : ""},
           {"PhysicalSizeZ", known(calibration.zStepUm)},
           {"TimeIncrement", known(calibration.frameIntervalS)}});
  for (int channel = 0; channel < spec.channels(); ++channel)
    add(pixels, "Channel",
        {{"ID", fmt::format("Channel:0:{}", channel)},
         {"Name", fitForXml(spec.nameOfChannel(channel))},
         {"SamplesPerPixel", "1"}});
  add(pixels, "TiffData", {{"IFD", "0"}, {"PlaneCount", std::to_string(spec.planes())}});
  for (std::size_t frame = 0; frame < times.size(); ++frame)
    add(pixels, "Plane",
        {{"TheZ", "0"}, {"TheT", std::to_string(frame)}, {"TheC", "0"}, {"DeltaT", known(times[frame])}});

  std::ostringstream text;
  xml.save(text, "", pugi::format_raw);
  return {.size = spec.size, .type = spec.type, .pages = spec.planes(), .description = text.str()};
}

std::unique_ptr<FrameSink> openTiffSink(const Path& path, TiffStack stack, bool overwrite) {
  return std::make_unique<TiffSink>(path, std::move(stack), overwrite);
}

}  // namespace cellreel
