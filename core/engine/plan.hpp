#pragma once

#include "core/engine/measuring/subject.hpp"
#include "core/methods/inspection/specimen.hpp"

namespace cellreel {

/// A source, or one run of a stage. It reads earlier nodes only.
struct Node {
  Key key{};
  PixelType type = PixelType::U16;
  Framing framing;
  std::optional<Source> source{};
  std::shared_ptr<const BoundStage> stage{};
  int input = -1;
  int reach = 0;
  std::map<std::string, int> named{};
  /// It is the same in all frames, so lanes compute only the first.
  bool held = false;

  /// What its stage holds while it works on so many pixels, beyond its inputs and its result.
  std::size_t scratchBytes(Size size) const;
  int frameFor(int frame) const { return held ? 0 : frame; }
  /// Of a node with a stage: `own` joined with what `keyOfNode` gives for each input.
  Key keyWithInputs(Key own, const std::function<Key(int)>& keyOfNode) const;
};

/// The nodes that a stage reads.
struct InputNodes {
  int input = 0;
  std::map<std::string, int> named{};
};

/// One channel after all stages have moved it.
struct ChannelNodes {
  int shown = 0;
  /// Also in the frames that the user has marked as bad.
  int shownThoughBad = 0;
  /// With NaN and infinity as they were recorded.
  int exact = 0;
  /// The same, but never a mean of several pixels.
  int measured = 0;
  /// That, after the stages that correct its intensities.
  int corrected = 0;
  /// As stages read it.
  int mended = 0;
};

/// The stages that get tables, and the grey ones that these measure besides the channels.
struct MeasuredStages {
  std::vector<int> objects;
  std::vector<int> intensities;

  static MeasuredStages of(const Recipe& recipe) { return {measuredStages(recipe), intensityStages(recipe)}; }
};

/// The pixels that count: those that show the specimen, within the user's regions.
struct ValidArea {
  std::shared_ptr<const Specimen> specimen = std::make_shared<const Specimen>();
  /// The step through which stages read a source, or null.
  std::shared_ptr<const BoundStage> mending{};
  /// The step that clears the other pixels, or null.
  std::shared_ptr<const BoundStage> exclusion{};
  /// The rings around the pixels without specimen, in the movie's pixels, or null.
  std::shared_ptr<const std::vector<std::vector<Point>>> leftOut{};
};

/// A recipe bound to a source: all that a lane needs to compute any frame, and every node that a reader may ask for.
/// A `PlanBuilder` makes it, and nothing changes it afterwards. `cellreel-cli plan` prints it.
class Plan {
 public:
  const ValidArea& validArea() const { return validArea_; }
  const Source& source() const { return source_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<std::shared_ptr<const BoundStage>>& stages() const { return stages_; }
  int stageCount() const { return static_cast<int>(stages_.size()); }
  bool provisional() const { return !stages_.empty() && stages_.back()->provisional; }
  const std::vector<int>& measured() const { return measured_.objects; }
  const std::vector<int>& intensities() const { return measured_.intensities; }
  /// In host memory; nothing without regions.
  Frame included() const { return validArea_.exclusion ? validArea_.exclusion->included : Frame(); }
  Key regionsKey() const { return validArea_.exclusion ? validArea_.exclusion->key : Key(); }

  /// These take `sourceStage` too.
  int outputOf(int stage) const { return placeOf(stage).output; }
  Kind kindAt(int stage) const { return kindOf(nodes_[outputOf(stage)].type); }
  Framing framingAt(int stage) const { return nodes_[outputOf(stage)].framing; }
  /// The channel that a stage's result was made from; nothing for labels from a file.
  std::optional<int> channelOf(int stage) const { return placeOf(stage).channel; }
  /// The node on which a stage's own nodes start; -1 for one that starts from a source.
  int inputOf(int stage) const { return placeOf(stage).input; }
  int output() const { return outputOf(stageCount() - 1); }
  Framing framing() const { return framingAt(stageCount() - 1); }
  /// The results that no stage reads. The last is `output()`.
  std::vector<int> ends() const;
  /// The stage, the stage that is its input, and so on.
  std::vector<int> pathTo(int stage) const;

  /// The result of a stage's `Ports::firstStep`.
  int firstStepOf(int stage) const { return nodes_[outputOf(stage)].input; }

  /// A stage's result once all later stages have moved, renamed and gated it.
  int finalOf(int stage) const { return placeOf(stage).final; }
  const ChannelNodes& channel(int number) const { return channels_.at(number); }
  bool canMeasure(int stage) const { return subjects_.contains(stage); }
  /// For a measured stage, or the last. Throws unless it can be measured.
  const Subject& subjectOf(int stage) const;

  /// False if a source that the node reads lacks the frame.
  bool has(int node, int frame) const;
  /// For each node, a key that is equal for equal pixels, even where the node's own key has changed for the sake of
  /// another frame.
  std::vector<Key> contentsAt(int frame) const;
  /// For each node, how many frames to either side the targets read, or -1 if they do not read it.
  std::vector<int> reaches(const std::vector<int>& targets) const;
  /// The most memory that computing the targets for one frame holds at once.
  std::size_t workingSetBytes(const std::vector<int>& targets) const;

 private:
  friend class PlanBuilder;

  /// Where a stage lies among the nodes.
  struct Place {
    std::optional<int> channel;
    int input = -1;
    std::map<std::string, int> named{};
    int output = 0;
    int final = 0;
  };

  Plan(Source source, ValidArea validArea, MeasuredStages measured)
      : source_(std::move(source)), validArea_(std::move(validArea)), measured_(std::move(measured)) {}
  const Place& placeOf(int stage) const { return places_.at(stage + 1); }

  Source source_;
  ValidArea validArea_;
  MeasuredStages measured_;
  std::vector<Node> nodes_;
  std::vector<std::shared_ptr<const BoundStage>> stages_;
  /// The source's, and then each stage's.
  std::vector<Place> places_;
  std::map<int, ChannelNodes> channels_;
  std::map<int, Subject> subjects_;
};

}  // namespace cellreel
