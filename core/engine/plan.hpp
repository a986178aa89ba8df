#pragma once

#include "core/engine/engine.hpp"
#include "core/engine/recipe/graph.hpp"
#include "core/formats/source.hpp"
#include "core/methods/inspection/specimen.hpp"

namespace cellreel {

/// A stage with all its values settled.
struct BoundStage {
  const StageType* type = nullptr;
  std::string id;
  bool enabled = true;
  Arguments arguments{};
  Wiring wiring{};
  /// The channels that its parameters name, which it reads as it does other stages.
  std::map<std::string, int> channels{};
  /// See `numberingOf`.
  std::optional<int> numbering{};
  Findings findings{};
  /// In host memory: the mask of the user's regions, if the stage honours them.
  Frame included{};
  /// A whole-movie pass of this stage or an earlier one has not ended.
  bool provisional = false;
  /// Stands for the arguments and the findings together.
  Key key{};
  /// The whole-movie pass that this stage itself waits for, if any.
  Key awaited{};
  /// Of its input.
  Framing framing{};
  /// If it reads columns: those that it could, and the nodes that they are measured from.
  std::vector<std::string> columns{};
  std::map<std::string, int> measuredNodes{};

  bool has(Role role) const { return enabled && type->role == role; }
  bool hasAssays() const { return enabled && !type->assays.empty(); }
  bool dropsCells() const { return has(Role::DropsCells) || has(Role::Gates); }
  Motion motion() const { return enabled && type->motion ? type->motion(arguments) : Motion::None; }
};

/// A source, or one pass of a stage. It reads earlier nodes only.
struct Node {
  Key key;
  PixelType type = PixelType::U16;
  Framing framing;
  std::optional<Source> source;
  std::shared_ptr<const BoundStage> stage{};
  int input = -1;
  int reach = 0;
  std::map<std::string, int> named{};
};

/// The nodes that a stage reads.
struct InputNodes {
  int input = 0;
  std::map<std::string, int> named{};
};

/// A recipe bound to a source: all that a lane needs to compute any frame.
///
/// Drift correction, cropping, tracking and gates hold for everything that is read after them in the list. So a result
/// is *carried* to the stage that reads it: moved, renamed and gated by each such stage in between.
class Plan {
 public:
  /// The pixels that count: those that show the specimen, within the user's regions.
  struct Field {
    std::shared_ptr<const Specimen> specimen = std::make_shared<const Specimen>();
    /// The step through which stages read a source, or null.
    std::shared_ptr<const BoundStage> mending{};
    /// The step that clears the other pixels, or null.
    std::shared_ptr<const BoundStage> exclusion{};
    /// The rings around the pixels without specimen, in the movie's pixels, or null.
    std::shared_ptr<const std::vector<std::vector<Point>>> leftOut{};
  };

  /// Regions are drawn on registered frames, so they apply from `firstStillStage` on.
  Plan(BackendKind backend, const Source& source, Field field, int firstStillStage, std::vector<int> measured);

  const Field& field() const { return field_; }
  /// It holds for the stages that are appended afterwards.
  void setField(Field field) { field_ = std::move(field); }
  /// The same stages with the same values, on the pixels as they were recorded. There must be no corrections.
  Plan withoutMending() const;

  const Source& source() const { return source_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<std::shared_ptr<const BoundStage>>& stages() const { return stages_; }
  int stageCount() const { return static_cast<int>(stages_.size()); }
  bool provisional() const { return !stages_.empty() && stages_.back()->provisional; }
  const std::vector<int>& measured() const { return measured_; }
  /// In host memory; nothing without regions.
  Frame included() const { return field_.exclusion ? field_.exclusion->included : Frame(); }
  Key regionsKey() const { return field_.exclusion ? field_.exclusion->key : Key(); }

  /// These take `sourceStage` too.
  int outputOf(int stage) const { return placeOf(stage).output; }
  Kind kindAt(int stage) const { return kindOf(nodes_[outputOf(stage)].type); }
  Framing framingAt(int stage) const { return nodes_[outputOf(stage)].framing; }
  /// The channel that a stage's result was made from; nothing for labels from a file.
  std::optional<int> channelOf(int stage) const { return placeOf(stage).origin.channel; }
  /// The node on which a stage's own passes start; -1 for one that starts from a source.
  int inputOf(int stage) const { return placeOf(stage).input; }
  int output() const { return outputOf(stageCount() - 1); }
  Framing framing() const { return framingAt(stageCount() - 1); }
  /// The results that no stage reads. The last is `output()`.
  std::vector<int> ends() const;
  /// The stage, the stage that is its input, and so on.
  std::vector<int> pathTo(int stage) const;

  /// What the next stage would read.
  InputNodes addInputs(const BoundStage& reader);
  /// `correction` is a step that follows the stage, and whose result becomes the stage's.
  void append(BoundStage bound, const std::shared_ptr<const BoundStage>& correction = nullptr);

  /// A stage's result, carried past the first `count` stages.
  int addCarried(int stage, int count);
  /// The same for a node that stands in the place of that result. It is moved, but keeps its numbers.
  int addMoved(int node, int stage, int count);
  /// A source's frames, moved as the first `count` stages move them.
  int addRegistered(const Source& source, int count);
  /// The same as tables measure them, after all stages.
  int addMeasured(const Source& source);
  /// The same as stages read them.
  int addMended(const Source& source, int count);
  /// The result of a stage's `groundwork`.
  int groundworkOf(int stage) const { return nodes_[outputOf(stage)].input; }
  /// Runs a stage once more, on another input.
  int addAgain(int stage, int input);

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
  /// What decides whether a stage moves or renames a result.
  struct Origin {
    std::optional<int> channel;
    std::optional<int> numbering;
    /// The numbering of the cells that its objects lie in.
    std::optional<int> parents{};
    /// It is the raw pixels that tables measure.
    bool measured = false;
  };

  /// Where a stage lies among the nodes.
  struct Place {
    Origin origin;
    int input = -1;
    std::map<std::string, int> named{};
    int output = 0;
  };

  const Place& placeOf(int stage) const { return places_.at(stage + 1); }
  int add(Node node);
  int addSource(const Source& source);
  int addPasses(const std::shared_ptr<const BoundStage>& stage, InputNodes inputs);
  int addGroundwork(const BoundStage& stage, int input);
  int addMending(int node);
  int addExclusion(int node, int stage);
  int addGated(int node, const Origin& origin, int gate);
  int addPaired(int labels, int partners);
  int addImported(const std::shared_ptr<const BoundStage>& stage, const Source& labels, const Origin& origin);
  std::optional<int> leaderOf(const BoundStage& stage) const;
  std::optional<int> parentsOf(const BoundStage& stage) const;
  /// Past the stages from `first` to before `end`.
  int carry(int node, Origin origin, int first, int end);

  BackendKind backend_;
  Source source_;
  Field field_;
  int firstStillStage_;
  std::vector<int> measured_;
  std::vector<Node> nodes_;
  std::vector<std::shared_ptr<const BoundStage>> stages_;
  /// The source's, and then each stage's.
  std::vector<Place> places_;
};

}  // namespace cellreel
