#include "core/jobs/export/frame_writing.hpp"

#include <cmath>

#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {

Frame fetchToWrite(Worker& worker, const Frame& result, SampleType type) {
  if (result.kind() != Kind::Labels || type != SampleType::UInt16) return worker.download(result);
  if (rangeOf(worker, result).high() > UINT16_MAX) throw LabelsNeed32Bits();
  return worker.download(worker.run(op::Convert{result, PixelType::U16}));
}

void writeFrame(FrameSink& sink, const Frame& frame, SampleType type) {
  if (bytesPerSample(type) == bytesPerPixel(frame.type())) {
    sink.write(frame.data());
    return;
  }
  const auto values = frame.values<const u16>();
  sink.write(std::vector<u8>(values.begin(), values.end()).data());
}

Frame blankLike(const Frame& frame) {
  Frame blank = Frame::onHost(frame.size(), frame.type());
  std::memset(blank.data(), 0, blank.bytes());
  if (frame.type() == PixelType::F32) std::ranges::fill(blank.values<float>(), NAN);
  return blank;
}

}  // namespace cellreel
