#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/jobs/export/export.hpp"
#include "gpu/gpu_backend.hpp"
#include "python/native/native.hpp"

namespace cellreel::python {

Progress Task::progress() {
  return [this](const std::string& task, double share) {
    throwIfStopped(stopToken());
    const std::scoped_lock lock(mutex_);
    // The results stay in memory.
    latest_ = {task == exportingTask ? "Computing" : task, share};
  };
}

std::pair<std::string, double> Task::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

const GpuProbe& cardNumbered(int card) {
  static std::mutex mutex;
  // It is never destroyed, since CUDA may have ended by then.
  static auto& started = *new std::map<int, GpuProbe>;
  const std::scoped_lock lock(mutex);
  if (!started.contains(card)) started[card] = probeCard(card);
  return started.at(card);
}

Machine::Machine(const std::string& backend, int card, int threads, const std::optional<std::string>& memory) {
  const std::map<std::string, BackendChoice> choices{
      {"auto", BackendChoice::Auto}, {"cpu", BackendChoice::Cpu}, {"gpu", BackendChoice::Gpu}};
  if (!choices.contains(lowerCase(backend)))
    throw InputError(fmt::format("backend must be auto, cpu or gpu, not '{}'.", backend));
  choice_ = choices.at(lowerCase(backend));
  constexpr int mostThreads = 1024;
  if (threads < 0 || threads > mostThreads) throw InputError(fmt::format("threads must be 1 to {}.", mostThreads));
  const auto bytes = memory ? parseBytes(*memory) : 0;
  if (!bytes) throw InputError(fmt::format("memory must be a size such as 512M or 4G, not '{}'.", *memory));
  engines_.emplace(
      [this, card] {
        gpu_ = cardNumbered(card).backend;
        return cardNumbered(card);
      },
      Resources{threads, *bytes});
}

Machine::~Machine() {
  engines_.reset();
  if (gpu_) gpu_->releaseIdleMemory();
}

namespace {

/// A stream that another library's work on an array is put before, through DLPack.
class Gate {
 public:
  explicit Gate(int card) {
    const GpuProbe& found = cardNumbered(card);
    if (!found.backend) throw DeviceError("The array lies on a GPU, which cannot be used. " + found.absence);
    worker_ = found.backend->makeWorker(Priority::Interactive);
  }

  std::uintptr_t stream() const { return worker_->streamHandle(); }
  void wait() { worker_->finish(); }

 private:
  std::shared_ptr<Worker> worker_;
};

}  // namespace

void addMachine(nb::module_& module) {
  nb::class_<Task>(module, "Task").def(nb::init<>()).def("latest", &Task::latest).def("stop", &Task::stop);
  nb::class_<Machine>(module, "Machine")
      .def(nb::init<const std::string&, int, int, const std::optional<std::string>&>(), nb::arg("backend"),
           nb::arg("card"), nb::arg("threads"), nb::arg("memory").none());
  nb::class_<Gate>(module, "Gate")
      .def(nb::init<int>(), ReleasingGil())
      .def_prop_ro("stream", &Gate::stream)
      .def("wait", &Gate::wait, ReleasingGil());
}

}  // namespace cellreel::python
