#include "core/jobs/export/ctc_sink.hpp"

#include <fmt/format.h>

#include "core/formats/sinks.hpp"

namespace cellreel {
namespace {

/// The format has no gaps, so a track that returns goes on as its own child, and all are numbered afresh.
class CtcSink final : public FrameSink {
 public:
  CtcSink(const Path& folder, SinkSpec spec, std::shared_ptr<const Lineage> lineage, bool overwrite)
      : folder_(folder),
        list_(folder / "res_track.txt"),
        lineage_(std::move(lineage)),
        labels_(spec.size.pixels()),
        slices_(spec.slices) {
    if (!overwrite && std::filesystem::exists(list_)) failAsExisting(list_);
    spec.type = SampleType::UInt16;
    spec.kind = Kind::Labels;
    spec.firstFrame = 0;
    masks_ = openNumberedSink({folder, "mask", spec.facts.frames >= 1000 ? 4 : 3, ".tif"}, spec, overwrite,
                              [this] { return std::pair(list_.filename(), listText()); });
  }

  void write(const void* samples) override {
    const auto* tracks = static_cast<const u32*>(samples);
    for (std::size_t pixel = 0; pixel < labels_.size(); ++pixel)
      labels_[pixel] = pixel > 0 && tracks[pixel] == tracks[pixel - 1] ? labels_[pixel - 1] : labelOf(tracks[pixel]);
    masks_->write(labels_.data());
    frame_ = ++planes_ / slices_;
  }

  void commit() override { masks_->commit(); }

 private:
  struct Piece {
    int first = 0;
    int last = 0;
    u16 parent = 0;
  };

  u16 labelOf(u32 track) {
    if (track == 0) return 0;
    u16& label = latest_[track];
    if (label == 0 || pieces_[label - 1].last < frame_ - 1) {
      if (pieces_.size() == UINT16_MAX)
        failToWrite(folder_, "the format holds at most 65,535 tracks. Export fewer frames");
      const u32 mother = track <= lineage_->tracks.size() ? lineage_->track(track).parent : 0;
      pieces_.push_back({frame_, frame_, label != 0 ? label : latest_[mother]});
      label = static_cast<u16>(pieces_.size());
    }
    pieces_[label - 1].last = frame_;
    return label;
  }

  std::string listText() const {
    std::string text;
    for (int label = 1; const auto& [first, last, parent] : pieces_)
      text += fmt::format("{} {} {} {}\n", label++, first, last, parent);
    return text;
  }

  Path folder_;
  Path list_;
  std::shared_ptr<const Lineage> lineage_;
  std::vector<u16> labels_;
  int slices_;
  int planes_ = 0;
  std::unique_ptr<FrameSink> masks_;
  std::map<u32, u16> latest_;
  std::vector<Piece> pieces_;
  int frame_ = 0;
};

}  // namespace

std::unique_ptr<FrameSink> openCtcSink(const Path& folder, const SinkSpec& spec, std::shared_ptr<const Lineage> lineage,
                                       bool overwrite) {
  return std::make_unique<CtcSink>(folder.has_filename() ? folder : folder.parent_path(), spec, std::move(lineage),
                                   overwrite);
}

}  // namespace cellreel
