#include "core/formats/codecs/module/ffmpeg.hpp"

namespace cellreel::ffmpeg {
namespace {

void closeOutput(AVFormatContext** file) {
  avio_closep(&(*file)->pb);
  avformat_free_context(*file);
}

class FileEncoder final : public VideoEncoder {
 public:
  FileEncoder(const std::string& path, Size size, int framesPerSecond) {
    const bool avi = path.ends_with(".avi");
    AVFormatContext* file = nullptr;
    check(avformat_alloc_output_context2(&file, nullptr, avi ? "avi" : "mp4", nullptr), "the format is missing");
    file_.reset(file);
    const AVCodec* encoder = avi ? avcodec_find_encoder(AV_CODEC_ID_MJPEG) : avcodec_find_encoder_by_name("libx264");
    if (encoder == nullptr) throw CodecError("this system's FFmpeg cannot encode it. Choose AVI");

    codec_.reset(avcodec_alloc_context3(encoder));
    picture_->width = codec_->width = size.width;
    picture_->height = codec_->height = size.height;
    picture_->format = codec_->pix_fmt = avi ? AV_PIX_FMT_YUVJ420P : AV_PIX_FMT_YUV420P;
    codec_->time_base = {1, framesPerSecond};
    codec_->framerate = {framesPerSecond, 1};
    if (avi) {
      codec_->flags |= AV_CODEC_FLAG_QSCALE;
      picture_->quality = codec_->global_quality = 2 * FF_QP2LAMBDA;
    } else {
      codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    check(avcodec_open2(codec_.get(), encoder, nullptr), "the encoder cannot start");
    check(av_frame_get_buffer(picture_.get(), 0), "there is no memory for a frame");
    converter_.reset(sws_getContext(size.width, size.height, AV_PIX_FMT_RGB0, size.width, size.height, codec_->pix_fmt,
                                    SWS_BILINEAR, nullptr, nullptr, nullptr));

    stream_ = avformat_new_stream(file, nullptr);
    stream_->time_base = codec_->time_base;
    check(avcodec_parameters_from_context(stream_->codecpar, codec_.get()), "the encoder cannot start");
    check(avio_open(&file->pb, urlOf(path).c_str(), AVIO_FLAG_WRITE), "the file cannot be created");
    check(avformat_write_header(file, nullptr), writingFailed);
  }

  void write(const u8* pixels) override {
    check(av_frame_make_writable(picture_.get()), "there is no memory for a frame");
    const std::array<const u8*, 4> planes{pixels};
    const std::array<int, 4> strides{4 * picture_->width};
    sws_scale(converter_.get(), planes.data(), strides.data(), 0, picture_->height, &picture_->data[0],
              &picture_->linesize[0]);
    picture_->pts = written_++;
    encode(picture_.get());
  }

  void finish() override {
    encode(nullptr);
    check(av_write_trailer(file_.get()), writingFailed);
    check(avio_closep(&file_->pb), writingFailed);
  }

 private:
  static constexpr const char* writingFailed = "the disk refused it";

  void encode(const AVFrame* picture) {
    check(avcodec_send_frame(codec_.get(), picture), "the encoder failed");
    const Packet packet(av_packet_alloc());
    while (avcodec_receive_packet(codec_.get(), packet.get()) == 0) {
      packet->duration = 1;
      av_packet_rescale_ts(packet.get(), codec_->time_base, stream_->time_base);
      check(av_interleaved_write_frame(file_.get(), packet.get()), writingFailed);
    }
  }

  Owned<AVFormatContext, closeOutput> file_;
  AVStream* stream_ = nullptr;
  Codec codec_;
  Picture picture_{av_frame_alloc()};
  Converter converter_{nullptr, sws_freeContext};
  i64 written_ = 0;
};

}  // namespace

std::unique_ptr<VideoEncoder> makeEncoder(const std::string& path, Size size, int framesPerSecond) {
  return std::make_unique<FileEncoder>(path, size, framesPerSecond);
}

}  // namespace cellreel::ffmpeg
