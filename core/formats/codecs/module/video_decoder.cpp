#include <algorithm>

#include "core/formats/codecs/module/ffmpeg.hpp"

namespace cellreel::ffmpeg {
namespace {

/// Seeking by time is inexact, so packets are numbered once, and each picture carries its packet's number through the
/// decoder in place of a time.
class ExactDecoder final : public VideoDecoder {
 public:
  ExactDecoder(const std::string& path, int mostFrames) : mostFrames_(mostFrames) {
    openStream(path);
    if (listFromIndex())
      nextPacket();  // for its palette
    else
      listByReading();
    if (shown_.empty()) throw CodecError("it holds no whole frame");
  }

  int frameCount() const override { return static_cast<int>(shown_.size()); }
  bool lossy() const override { return (avcodec_descriptor_get(codec_->codec_id)->props & AV_CODEC_PROP_LOSSY) != 0; }
  i64 tickOf(int frame) const override { return ticks_[frame]; }
  double secondsPerTick() const override { return av_q2d(stream_->time_base); }
  bool cutShort() const override { return cutShort_; }

  DecodedImage decode(int frame) override {
    const int key = keyBefore(frame);
    const bool onTheWay = frame > last_ && last_ >= 0 && key <= fed_;
    last_ = -1;
    if (!onTheWay) seekTo(key);
    while (nextPicture())
      if (picture_->pts == shown_[frame]) {
        if (picture_->decode_error_flags != 0) break;
        last_ = frame;
        return imageOf(*picture_);
      }
    throw CodecError("frame " + std::to_string(frame) + " is damaged");
  }

 private:
  struct Entry {
    i64 decodeTime = 0;
    bool key = false;
    /// Its place among the frames, or -1 if it is never shown.
    int frame = -1;
  };

  void openStream(const std::string& path) {
    AVDictionary* options = nullptr;
    // Other containers, such as playlists, could name further files.
    av_dict_set(&options, "format_whitelist", "avi,mov", 0);
    AVFormatContext* opened = nullptr;
    const int status = avformat_open_input(&opened, urlOf(path).c_str(), nullptr, &options);
    av_dict_free(&options);
    check(status, "it is cut short or damaged");
    file_.reset(opened);
    check(avformat_find_stream_info(opened, nullptr), "it is damaged");
    const AVCodec* decoder = nullptr;
    stream_ = opened->streams[check(av_find_best_stream(opened, AVMEDIA_TYPE_VIDEO, -1, -1, &decoder, 0),
                                    "it holds no video in a known codec. Save it as TIFF")];
    codec_.reset(avcodec_alloc_context3(decoder));
    check(avcodec_parameters_to_context(codec_.get(), stream_->codecpar), "it is damaged");
    check(avcodec_open2(codec_.get(), decoder, nullptr), "its codec cannot start");
  }

  void add(Entry entry) {
    if (std::ssize(entries_) >= mostFrames_)
      throw CodecError("it has more than " + std::to_string(mostFrames_) + " frames");
    if (!entries_.empty() && entry.decodeTime <= entries_.back().decodeTime)
      throw CodecError("its frames are out of order");
    entries_.push_back(entry);
  }

  void show(i64 packet, i64 tick) {
    ticks_.push_back(tick);
    entries_.at(packet).frame = static_cast<int>(shown_.size());
    shown_.push_back(static_cast<int>(packet));
  }

  /// Frames that are stored in the order shown need only the file's index, which keeps a large file quick to open.
  bool listFromIndex() {
    const int count = avformat_index_get_entries_count(stream_);
    if (count == 0 || count != stream_->nb_frames || stream_->codecpar->video_delay > 0) return false;
    const i64 fileBytes = avio_size(file_->pb);
    for (int index = 0; index < count && !cutShort_; ++index) {
      const AVIndexEntry& entry = *avformat_index_get_entry(stream_, index);
      cutShort_ = entry.pos + entry.size > fileBytes;
      if (entry.size == 0 || cutShort_) continue;
      add({entry.timestamp, (entry.flags & AVINDEX_KEYFRAME) != 0});
      if ((entry.flags & AVINDEX_DISCARD_FRAME) == 0) show(std::ssize(entries_) - 1, entry.timestamp);
    }
    return true;
  }

  void listByReading() {
    std::vector<std::pair<i64, i64>> byTime;
    bool timed = true;
    i64 firstTime = AV_NOPTS_VALUE;
    while (nextPacket() && (packet_->flags & AV_PKT_FLAG_CORRUPT) == 0) {
      add({packet_->dts, (packet_->flags & AV_PKT_FLAG_KEY) != 0});
      timed = timed && packet_->pts != AV_NOPTS_VALUE;
      if (entries_.size() == 1) firstTime = packet_->pts;
      // Pictures before the first key frame refer to frames that are not in the file.
      if ((packet_->flags & AV_PKT_FLAG_DISCARD) == 0 && packet_->pts >= firstTime)
        byTime.emplace_back(packet_->pts, std::ssize(entries_) - 1);
    }
    if (entries_.empty()) return;
    const bool avi = std::string_view(file_->iformat->name) == "avi";
    // An AVI's count includes the frames that the recorder dropped.
    cutShort_ = (avi ? entries_.back().decodeTime + 1 : std::ssize(entries_)) < stream_->nb_frames;
    if (stream_->codecpar->video_delay == 0 || (timed && !avi)) {
      if (timed) std::ranges::sort(byTime);
      for (const auto& [time, packet] : byTime) show(packet, timed ? time : entries_[packet].decodeTime);
      return;
    }
    // AVI stores neither the order nor the times of reordered frames.
    seekTo(0);
    while (nextPicture())
      if (picture_->pts >= 0 && picture_->pts < std::ssize(entries_)) show(picture_->pts, std::ssize(shown_));
  }

  /// The last key packet from which a frame can be decoded. One that is shown after the frame will not do.
  int keyBefore(int frame) const {
    int key = shown_[frame];
    while (key > 0 && (!entries_[key].key || entries_[key].frame > frame)) --key;
    return key;
  }

  bool nextPacket() {
    do {
      av_packet_unref(packet_.get());
      if (av_read_frame(file_.get(), packet_.get()) < 0) return false;
    } while (packet_->stream_index != stream_->index || packet_->size == 0);
    // Only the first packet brings the palette, and only once.
    std::size_t bytes = 0;
    if (const u8* palette = av_packet_get_side_data(packet_.get(), AV_PKT_DATA_PALETTE, &bytes)) {
      if (!palette_.empty() && !std::ranges::equal(palette_, std::span(palette, bytes)))
        throw CodecError("its palette changes. Save it as TIFF");
      palette_.assign(palette, palette + bytes);
    } else if (!palette_.empty()) {
      std::ranges::copy(palette_, av_packet_new_side_data(packet_.get(), AV_PKT_DATA_PALETTE, palette_.size()));
    }
    return true;
  }

  void seekTo(int key) {
    avcodec_flush_buffers(codec_.get());
    fed_ = key - 1;
    for (int from = key, step = 1;; from = greater(0, from - step), step *= 2) {
      packetWaits_ = av_seek_frame(file_.get(), stream_->index, entries_[from].decodeTime, AVSEEK_FLAG_BACKWARD) >= 0 &&
                     nextPacket();
      while (packetWaits_ && packet_->dts < entries_[key].decodeTime) packetWaits_ = nextPacket();
      if (packetWaits_ && packet_->dts == entries_[key].decodeTime) return;
      if (from == 0) throw CodecError("its index is damaged");
    }
  }

  bool nextPicture() {
    while (true) {
      const int status = avcodec_receive_frame(codec_.get(), picture_.get());
      if (status != AVERROR(EAGAIN)) return status == 0;
      const bool more = fed_ + 1 < std::ssize(entries_) && (std::exchange(packetWaits_, false) || nextPacket());
      if (more && packet_->dts != entries_[++fed_].decodeTime) throw CodecError("its index is damaged");
      packet_->pts = packet_->dts = fed_;
      // A packet that the decoder refuses shows as a picture that never comes.
      avcodec_send_packet(codec_.get(), more ? packet_.get() : nullptr);
    }
  }

  int mostFrames_;
  Owned<AVFormatContext, avformat_close_input> file_;
  AVStream* stream_ = nullptr;
  Codec codec_;
  Packet packet_{av_packet_alloc()};
  Picture picture_{av_frame_alloc()};
  /// In the order stored.
  std::vector<Entry> entries_;
  /// Each frame's entry.
  std::vector<int> shown_;
  std::vector<i64> ticks_;
  std::vector<u8> palette_;
  bool cutShort_ = false;
  bool packetWaits_ = false;
  int fed_ = -1;
  int last_ = -1;
};

}  // namespace

std::unique_ptr<VideoDecoder> makeDecoder(const std::string& path, int mostFrames) {
  return std::make_unique<ExactDecoder>(path, mostFrames);
}

}  // namespace cellreel::ffmpeg
