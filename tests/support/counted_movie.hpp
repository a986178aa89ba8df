#pragma once

#include "core/formats/source.hpp"

namespace cellreel::test {

class CountedMovie final : public Movie {
 public:
  explicit CountedMovie(Source source) : source_(std::move(source)) { info_ = source_.info(); }
  void read(Plane plane, const Frame& frame) const override {
    ++reads;
    source_.read(plane.time, frame);
  }

  mutable std::atomic<int> reads = 0;

 private:
  Source source_;
};

}  // namespace cellreel::test
