#include "core/jobs/export/frame_writing.hpp"

#include <cmath>

namespace cellreel {
namespace {

template <class From, class To>
void writeNarrowed(FrameSink& sink, const Frame& frame) {
  const auto values = frame.values<const From>();
  if (std::ranges::max(values) > std::numeric_limits<To>::max()) throw LabelsNeed32Bits();
  sink.write(std::vector<To>(values.begin(), values.end()).data());
}

}  // namespace

void writeFrame(FrameSink& sink, const Frame& frame, SampleType type) {
  if (bytesPerSample(type) == bytesPerPixel(frame.type()))
    sink.write(frame.data());
  else if (type == SampleType::UInt8)
    writeNarrowed<u16, u8>(sink, frame);
  else
    writeNarrowed<u32, u16>(sink, frame);
}

Frame blankLike(const Frame& frame) {
  Frame blank = Frame::onHost(frame.size(), frame.type());
  std::memset(blank.data(), 0, blank.bytes());
  if (frame.type() == PixelType::F32) std::ranges::fill(blank.values<float>(), NAN);
  return blank;
}

}  // namespace cellreel
