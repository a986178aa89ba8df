#include "core/engine/backend_choice.hpp"
#include "core/jobs/arrays/stage_call.hpp"
#include "python/native/native.hpp"

namespace cellreel::python {
namespace {

using Inputs = std::map<std::string, std::pair<OpenMovie, Kind>>;

std::map<std::string, StageCall::Input> sourcesOf(const Inputs& inputs) {
  std::map<std::string, StageCall::Input> sources;
  for (const auto& [port, input] : inputs)
    sources.emplace(
        port, StageCall::Input{
                  Source(input.first.movie,
                         {{}, input.first.movie->info().slices > 1 ? std::optional(Selection::volume) : std::nullopt}),
                  input.second});
  return sources;
}

/// It has two steps, so that the caller's own library can allocate the result between them.
class Application {
 public:
  Application(const std::string& type, const Inputs& inputs, const std::map<std::string, std::string>& values)
      : call_(type, sourcesOf(inputs), values) {}

  /// The result's shape, and NumPy's name of its type.
  std::pair<std::vector<int>, std::string> bind(Machine& machine, Task& task) {
    const Node* result = nullptr;
    runOrFallBack(machine.engines(), machine.choice(), call_.recipe(), call_.source().size(),
                  [&](Engine& engine) { result = &call_.bind(engine, task.progress(), task.stopToken()); });
    const Size size = result->framing.size;
    bytes_ = call_.source().frameCount() * size.pixels() * bytesPerPixel(result->type);
    const std::map<PixelType, std::string> names{
        {PixelType::U8, "uint8"}, {PixelType::U16, "uint16"}, {PixelType::F32, "float32"}, {PixelType::U32, "uint32"}};
    return {shapeOf(call_.source().frameCount(), size.depth, size), names.at(result->type)};
  }

  nb::list write(const nb::ndarray<nb::c_contig>& target, Task& task) {
    if (target.nbytes() != bytes_) throw std::invalid_argument("The array does not fit the result.");
    {
      const nb::gil_scoped_release released;
      call_.write(target.data(), target.device_type() == nb::device::cpu::value ? Memory::Host : Memory::Device,
                  task.progress());
    }
    return textsFrom(call_.notices());
  }

 private:
  StageCall call_;
  std::size_t bytes_ = 0;
};

}  // namespace

void addApplying(nb::module_& module) {
  nb::enum_<Kind>(module, "Kind").value("grey", Kind::Grey).value("mask", Kind::Mask).value("labels", Kind::Labels);
  nb::class_<Application>(module, "Application")
      .def(nb::init<const std::string&, const Inputs&, const std::map<std::string, std::string>&>())
      .def("bind", &Application::bind, nb::keep_alive<1, 2>(), ReleasingGil())
      .def("write", &Application::write, nb::arg("target").noconvert(), nb::arg("task"));
  module.def("kinds_taken", [](const std::string& type, const std::string& port) {
    const StageType& stage = *Recipe().makeStage(type).type;
    const Parameter* parameter = stage.parameter(port);
    if (parameter != nullptr && !parameter->kinds.empty()) return parameter->kinds;
    return stage.ports.source ? std::vector{Kind::Grey} : stage.accepts;
  });
}

}  // namespace cellreel::python
