#pragma once

#include <array>

#include "core/compute/backend.hpp"
#include "core/formats/movie.hpp"

namespace cellreel {

/// Samples in a caller's memory, with the axes time, channel, slice, y and x.
struct Array {
  std::shared_ptr<void> data;
  SampleType type = SampleType::UInt16;
  std::array<i64, 5> shape{};
  /// In bytes.
  std::array<u64, 5> strides{};
  /// The GPU that holds them, or null for the host. There, each plane must be dense, finite and of its `loadedType`.
  std::shared_ptr<Backend> device{};
};

/// Throws if the array is empty or past a movie's limits.
std::shared_ptr<const Movie> movieOf(Array array);

}  // namespace cellreel
