#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <array>

#include "core/formats/codecs/codecs.hpp"

namespace cellreel::ffmpeg {

template <class T, void (*release)(T**)>
struct Releasing {
  void operator()(T* object) const { release(&object); }
};
template <class T, void (*release)(T**)>
using Owned = std::unique_ptr<T, Releasing<T, release>>;

using Codec = Owned<AVCodecContext, avcodec_free_context>;
using Packet = Owned<AVPacket, av_packet_free>;
using Picture = Owned<AVFrame, av_frame_free>;
using Converter = std::unique_ptr<SwsContext, decltype(&sws_freeContext)>;

inline int check(int status, const std::string& cause) {
  if (status >= 0) return status;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  throw CodecError(cause + " (" + text.data() + ")");
}

/// FFmpeg would read a name with a colon as a protocol.
inline std::string urlOf(const std::string& path) {
  return "file:" + path;
}

std::unique_ptr<VideoDecoder> makeDecoder(const std::string& path, int mostFrames);
std::unique_ptr<VideoEncoder> makeEncoder(const std::string& path, Size size, int framesPerSecond);
/// Grey values are kept as they are, and colour becomes 8-bit red, green and blue.
DecodedImage imageOf(const AVFrame& picture);

}  // namespace cellreel::ffmpeg
