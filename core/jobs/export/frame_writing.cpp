#include "core/jobs/export/frame_writing.hpp"

#include <cmath>

#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel {

void WideningSink::write(const Frame& frame) {
  if (frame.type() == PixelType::U32 && spec_.type != SampleType::UInt32) {
    spec_.type = SampleType::UInt32;
    const std::unique_ptr<FrameSink> narrow = std::exchange(sink_, open_(spec_));
    const Frame earlier = Frame::onHost(spec_.size, PixelType::U16);
    for (int plane = 0; plane < written_; ++plane) {
      narrow->readBack(plane, earlier.data());
      writeFrame(*sink_, earlier, spec_.type);
    }
  }
  for (int z = 0; z < frame.depth(); ++z, ++written_) writeFrame(*sink_, frame.slice(z), spec_.type);
}

Frame fetchToWrite(Worker& worker, const Frame& result, SampleType type) {
  const bool narrows =
      result.kind() == Kind::Labels && type == SampleType::UInt16 && rangeOf(worker, result).high() <= UINT16_MAX;
  return worker.download(narrows ? worker.run(op::Convert{result, PixelType::U16}) : result);
}

void writeFrame(FrameSink& sink, const Frame& frame, SampleType type) {
  if (bytesPerSample(type) == bytesPerPixel(frame.type())) {
    sink.write(frame.data());
    return;
  }
  const auto values = frame.values<const u16>();
  if (type == SampleType::UInt32)
    sink.write(std::vector<u32>(values.begin(), values.end()).data());
  else
    sink.write(std::vector<u8>(values.begin(), values.end()).data());
}

Frame blankLike(const Frame& frame) {
  Frame blank = Frame::onHost(frame.size(), frame.type());
  std::memset(blank.data(), 0, blank.bytes());
  if (frame.type() == PixelType::F32) std::ranges::fill(blank.values<float>(), NAN);
  return blank;
}

}  // namespace cellreel
