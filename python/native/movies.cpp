#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>

#include "core/formats/array/array_movie.hpp"
#include "core/formats/corrected_movie.hpp"
#include "core/formats/units.hpp"
#include "core/jobs/session/project.hpp"
#include "python/native/native.hpp"

namespace cellreel::python {
namespace {

using Text = std::optional<std::string>;

Calibration calibrationOf(const Text& pixelSize, const Text& interval, const Text& zStep) {
  const Calibration given{.pixelSizeUm = pixelSize ? parseMicrometres(*pixelSize) : std::nullopt,
                          .frameIntervalS = interval ? parseSeconds(*interval) : std::nullopt,
                          .zStepUm = zStep ? parseMicrometres(*zStep) : std::nullopt};
  if (zStep && !given.zStepUm)
    throw InputError(fmt::format("z_step must be a length such as 1.5 or '400nm', not '{}'.", *zStep));
  if (pixelSize && !given.pixelSizeUm)
    throw InputError(fmt::format("pixel_size must be a length such as 0.65 or '650nm', not '{}'.", *pixelSize));
  if (interval && !given.frameIntervalS)
    throw InputError(fmt::format("interval must be a time such as 2.5 or '10min', not '{}'.", *interval));
  return given;
}

SlicesAs slicesNamed(const Text& word) {
  if (!word) return SlicesAs::Unstated;
  if (word != "time" && word != "depth")
    throw InputError(fmt::format("slices_as must be time or depth, not '{}'.", *word));
  return word == "time" ? SlicesAs::Time : SlicesAs::Depth;
}

OpenMovie openPath(const Path& path, std::optional<int> position, const Text& slicesAs, std::optional<int> channels,
                   std::optional<int> slices, bool sequence, const std::string& pattern, const Text& zStep) {
  const MovieOptions options{position, slicesNamed(slicesAs), channels, slices, calibrationOf({}, {}, zStep), sequence,
                             pattern};
  if (extensionOf(path) != projectExtension) return {openMovie(path.string(), options)};
  const Project project = overridden(loadProject(path), options);
  return {openMovie(project.movie.location, project.movie.options), project.recipe};
}

/// `type` is the one that its values came from, which on a GPU may be narrower than the array's.
OpenMovie wrapArray(const nb::ndarray<nb::ro, nb::ndim<5>>& array, const std::string& type) {
  const auto held = std::make_shared<nb::ndarray<nb::ro, nb::ndim<5>>>(array);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a movie only reads it
  Array samples{{held, const_cast<void*>(array.data())}, sampleTypeNamed(type).value()};
  for (std::size_t axis = 0; axis < samples.shape.size(); ++axis) {
    samples.shape.at(axis) = static_cast<i64>(array.shape(axis));
    samples.strides.at(axis) = array.stride(axis) * array.itemsize();
  }
  if (array.device_type() != nb::device::cpu::value) samples.device = cardNumbered(array.device_id()).backend;
  return {movieOf(samples)};
}

/// It also names the channels of an array.
OpenMovie calibrated(const OpenMovie& open, const Text& pixelSize, const Text& interval, const Text& zStep) {
  const MovieInfo& info = open.movie->info();
  MovieOptions options{.position = info.position,
                       .stackChannels = {},
                       .stackSlices = {},
                       .calibration = calibrationOf(pixelSize, interval, zStep)};
  if (info.slices > 1) options.slicesAs = SlicesAs::Depth;
  return {std::make_shared<CorrectedMovie>(open.movie, info.location, options, info.sequenceLength), open.recipe};
}

nb::dict factsOf(const OpenMovie& open) {
  const MovieInfo& info = open.movie->info();
  nb::dict facts;
  facts["shape"] = nb::make_tuple(info.frames, info.channels, info.slices, info.size.height, info.size.width);
  facts["dtype"] =
      nameOf(info.sampleType == SampleType::UInt8 || info.sampleType == SampleType::UInt16 ? info.sampleType
                                                                                           : SampleType::Float32);
  facts["pixel_size_um"] = info.calibration.pixelSizeUm;
  facts["z_step_um"] = info.calibration.zStepUm;
  facts["frame_interval_s"] = info.calibration.frameIntervalS;
  facts["frame_times_s"] = info.timesS;
  facts["positions"] = info.positions;
  facts["position_names"] = textsFrom(info.positionNames());
  facts["channel_names"] = textsFrom(info.channelNames);
  facts["notices"] = textsFrom(info.notices);
  facts["sequence_length"] = info.sequenceLength;
  return facts;
}

/// `target` has the movie's `loadedType`. It stays as it is for a plane that was never acquired.
void readPlane(const OpenMovie& open, int time, int channel, int slice,
               const nb::ndarray<nb::c_contig, nb::device::cpu>& target) {
  const MovieInfo& info = open.movie->info();
  const Frame frame(info.size, loadedType(info.sampleType), Memory::Host, {std::shared_ptr<void>(), target.data()});
  if (target.nbytes() != frame.bytes()) throw std::invalid_argument("The array does not fit a plane.");
  const nb::gil_scoped_release released;
  if (open.movie->has({time, channel, slice})) open.movie->read({time, channel, slice}, frame);
}

}  // namespace

void addMovies(nb::module_& module) {
  nb::class_<OpenMovie>(module, "Movie")
      .def("facts", factsOf)
      .def("read", readPlane)
      .def("calibrated", calibrated, nb::arg("pixel_size").none(), nb::arg("interval").none(),
           nb::arg("z_step").none());
  module.def("open_path", openPath, nb::arg("path"), nb::arg("position").none(), nb::arg("slices_as").none(),
             nb::arg("channels").none(), nb::arg("slices").none(), nb::arg("sequence"), nb::arg("pattern"),
             nb::arg("z_step").none(), ReleasingGil());
  module.def("wrap_array", wrapArray);
}

}  // namespace cellreel::python
