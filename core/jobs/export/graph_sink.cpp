#include "core/jobs/export/graph_sink.hpp"

#include "core/formats/roi/outlines.hpp"
#include "core/formats/roi/roi.hpp"
#include "core/formats/tracks/track_graph.hpp"

namespace cellreel {
namespace {

class GraphSink final : public FrameSink {
 public:
  GraphSink(const Path& path, GraphFormat format, const SinkSpec& spec, MovieInfo movie,
            std::shared_ptr<const Lineage> lineage, bool overwrite)
      : file_(path, overwrite, format == GraphFormat::Geff ? PendingFile::Shape::Folder : PendingFile::Shape::File),
        format_(format),
        size_(spec.size),
        slices_(spec.slices),
        frame_(spec.firstFrame),
        movie_(std::move(movie)),
        lineage_(std::move(lineage)) {
    if (format == GraphFormat::Geff && isThere(path) && !std::filesystem::is_empty(path) && geffIn(path) != path)
      failToWrite(path, "it is no GEFF, and is not replaced");
    if (format == GraphFormat::TrackMate && isFolder(path)) failToWrite(path, "it is a folder");
  }

  void write(const void* samples) override {
    for (const auto& [label, rings] : outlinesOf({static_cast<const u32*>(samples), size_}))
      outlines_[label] = slices_ > 1 ? Outline() : std::ranges::max(rings, {}, &Outline::size);
    if (++planes_ % slices_ != 0) return;
    for (const auto& [label, outline] : std::exchange(outlines_, {}))
      if (const Visit visit = lineage_->has(label) ? lineage_->track(label).in(frame_) : Visit())
        add(label, visit, outline);
    ++frame_;
  }

  void commit() override {
    // A mother with one daughter in what is written makes one track with her, as the formats define it.
    std::vector<int> heirs(graph_.nodes.size());
    for (const TrackGraph::Edge& edge : graph_.edges) ++heirs[edge.from];
    for (const TrackGraph::Edge& edge : graph_.edges)
      if (heirs[edge.from] == 1) graph_.nodes[edge.to].track = graph_.nodes[edge.from].track;
    (format_ == GraphFormat::Geff ? writeGeff : writeTrackMate)(graph_, movie_, file_);
    file_.commit();
  }

 private:
  void add(u32 label, Visit visit, const Outline& outline) {
    const Framing& framing = lineage_->framing;
    TrackGraph::Node node{.frame = frame_,
                          .centre = lineage_->placeOf(visit),
                          .radius = framing.step * lineage_->cell(visit).diameter() / 2,
                          .track = label,
                          .family = label};
    for (const auto [x, y] : outline)
      node.outline.push_back(framing.toMovie(Point{1.0 * x, 1.0 * y} - roiAreaOffset) - node.centre);
    const auto before = latest_.find(latest_.contains(label) ? label : lineage_->track(label).parent);
    if (before != latest_.end()) {
      node.family = graph_.nodes[before->second].family;
      graph_.edges.push_back({before->second, graph_.nodes.size(), lineage_->linkDoubts[frame_][visit.cell]});
    }
    latest_[label] = graph_.nodes.size();
    graph_.nodes.push_back(std::move(node));
  }

  PendingFile file_;
  GraphFormat format_;
  Size size_;
  int slices_;
  int planes_ = 0;
  /// Of the frame so far, by label. A volume's cells have none.
  std::map<u32, Outline> outlines_;
  int frame_;
  MovieInfo movie_;
  std::shared_ptr<const Lineage> lineage_;
  TrackGraph graph_;
  /// Each track's last node so far.
  std::map<u32, std::size_t> latest_;
};

}  // namespace

std::unique_ptr<FrameSink> openGraphSink(const Path& path, GraphFormat format, const SinkSpec& spec,
                                         const MovieInfo& movie, std::shared_ptr<const Lineage> lineage,
                                         bool overwrite) {
  return std::make_unique<GraphSink>(path.has_filename() ? path : path.parent_path(), format, spec, movie,
                                     std::move(lineage), overwrite);
}

}  // namespace cellreel
