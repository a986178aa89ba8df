#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/engine/binding.hpp"
#include "core/engine/engines.hpp"

// The module `cellreel._native`. `cellreel/_native.pyi` lists it, and the package's Python files make it pleasant.
namespace cellreel::python {

namespace nb = nanobind;
using ReleasingGil = nb::call_guard<nb::gil_scoped_release>;

/// Lets one thread watch and stop a call that runs on another.
class Task {
 public:
  Progress progress();
  std::pair<std::string, double> latest() const;
  void stop() { stop_.request_stop(); }
  std::stop_token stopToken() const { return stop_.get_token(); }

 private:
  mutable std::mutex mutex_;
  std::pair<std::string, double> latest_;
  std::stop_source stop_;
};

/// Each card is started once, and kept until the program ends.
const GpuProbe& cardNumbered(int card);

/// The engines of one call, so that no result or array of an earlier one stays in their caches.
class Machine {
 public:
  Machine(const std::string& backend, int card, int threads, const std::optional<std::string>& memory);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  Engines& engines() { return *engines_; }
  BackendChoice choice() const { return choice_; }

 private:
  BackendChoice choice_ = BackendChoice::Auto;
  std::shared_ptr<Backend> gpu_;
  std::optional<Engines> engines_;
};

struct OpenMovie {
  std::shared_ptr<const Movie> movie;
  /// That of the project by which it was opened.
  std::optional<Recipe> recipe{};
};

/// NumPy's, with z only for volumes.
inline std::vector<int> shapeOf(int frames, int slices, Size size) {
  if (slices == 1) return {frames, size.height, size.width};
  return {frames, slices, size.height, size.width};
}

/// Text that may quote a file's name in any encoding.
nb::str textFrom(std::string_view text);
nb::list textsFrom(const std::vector<std::string>& texts);

void addMachine(nb::module_& module);
void addMovies(nb::module_& module);
void addRunning(nb::module_& module);
void addApplying(nb::module_& module);

}  // namespace cellreel::python
