#include "core/formats/array/array_movie.hpp"

namespace cellreel {
namespace {

class ArrayMovie final : public Movie {
 public:
  explicit ArrayMovie(Array array) : array_(std::move(array)) {
    const auto [frames, channels, slices, height, width] = array_.shape;
    info_.setSize("array", width, height);
    info_.setAxes("array", frames, channels, slices);
    info_.sampleType = array_.type;
  }

  void read(Plane plane, const Frame& frame) const override {
    if (array_.device) {
      const auto worker = array_.device->makeWorker(Priority::Interactive);
      std::memcpy(frame.data(), worker->download(inPlace(plane)).data(), frame.bytes());
    } else {
      loadGrid(startOf(plane), {array_.type, info_.size, array_.strides[4], array_.strides[3]}, frame);
    }
  }

  Frame readOnDevice(Worker& worker, Plane plane) const override {
    if (!array_.device) return {};
    // Kernels count on the alignment of their own frames.
    Frame own = worker.allocate(info_.size, loadedType(array_.type));
    worker.copy(inPlace(plane), own);
    return own;
  }

 private:
  std::byte* startOf(Plane plane) const {
    return static_cast<std::byte*>(array_.data.get()) + plane.time * array_.strides[0] +
           plane.channel * array_.strides[1] + plane.slice * array_.strides[2];
  }
  Frame inPlace(Plane plane) const {
    return {info_.size, loadedType(array_.type), Memory::Device, {array_.data, startOf(plane)}};
  }

  Array array_;
};

}  // namespace

std::shared_ptr<const Movie> movieOf(Array array) {
  return std::make_shared<ArrayMovie>(std::move(array));
}

}  // namespace cellreel
