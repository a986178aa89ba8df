#pragma once

#include "core/compute/worker.hpp"
#include "core/formats/frame_sink.hpp"

namespace cellreel {

/// Labels are written with 16 bits, which every viewer shows, until one does not fit. The frames so far then move into
/// a file of 32 bits.
class WideningSink {
 public:
  using Opener = std::function<std::unique_ptr<FrameSink>(const SinkSpec&)>;

  WideningSink(Opener open, SinkSpec spec) : open_(std::move(open)), spec_(std::move(spec)), sink_(open_(spec_)) {}
  /// What `fetchToWrite` gave.
  void write(const Frame& frame);
  void commit() { sink_->commit(); }

 private:
  Opener open_;
  SinkSpec spec_;
  std::unique_ptr<FrameSink> sink_;
  int written_ = 0;
};

/// A result in host memory. Labels that fit into `type` are narrowed before they travel.
Frame fetchToWrite(Worker& worker, const Frame& result, SampleType type);
/// Whole numbers are narrowed or widened to `type`.
void writeFrame(FrameSink& sink, const Frame& frame, SampleType type);
/// What is written for a frame that was never acquired.
Frame blankLike(const Frame& frame);

}  // namespace cellreel
