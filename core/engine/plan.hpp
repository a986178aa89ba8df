#pragma once

#include "core/engine/engine.hpp"
#include "core/formats/source.hpp"

namespace cellreel {

/// A stage with all its values settled.
struct BoundStage {
  const StageType* type = nullptr;
  std::string id;
  bool enabled = true;
  Arguments arguments;
  Findings findings;
  /// A whole-movie pass of this stage or an earlier one has not ended.
  bool provisional = false;
  /// Stands for the arguments and the findings together.
  Key key{};
  /// The whole-movie pass that this stage itself waits for, or 0.
  Key awaited{};
};

/// A source, or one pass of a stage. It reads earlier nodes only.
struct Node {
  Key key;
  PixelType type = PixelType::U16;
  std::optional<Source> source;
  std::shared_ptr<const BoundStage> stage;
  int input = -1;
  int reach = 0;
  std::map<std::string, int> named;
};

/// A recipe bound to a source: all that a lane needs to compute any frame.
class Plan {
 public:
  Plan(Engine& engine, const Source& source);

  const Source& source() const { return source_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<std::shared_ptr<const BoundStage>>& stages() const { return stages_; }
  int stageCount() const { return static_cast<int>(stages_.size()); }
  bool provisional() const { return !stages_.empty() && stages_.back()->provisional; }

  /// The node that holds the result of the first `count` stages.
  int nodeAfter(int count) const { return outputs_.at(count); }
  int output() const { return outputs_.back(); }

  void append(Engine& engine, BoundStage bound);
  /// Adds a step to the last stage, whose result becomes the stage's.
  void amend(Engine& engine, BoundStage step);
  /// Adds a channel's source frames, moved as the first `count` stages move them, and returns their node.
  int addRegistered(Engine& engine, int channel, int count) {
    return addRegistered(engine, source_.with({channel, {}}), count);
  }
  int addRegistered(Engine& engine, const Source& source, int count);

  /// The last stage of a type that is switched on, or -1.
  int lastStageOf(std::string_view type) const;
  /// Equal for equal pixels, even where the node's key has changed for the sake of another frame.
  std::string contentOf(int node, int frame) const;

  /// For each node, how many frames to either side the targets read, or -1 if they do not read it.
  std::vector<int> reaches(const std::vector<int>& targets) const;
  /// The most memory that computing the targets for one frame holds at once.
  std::size_t workingSetBytes(const std::vector<int>& targets) const;

 private:
  int add(Node node);
  int addSource(Engine& engine, const Source& source);
  int addPasses(Engine& engine, const std::shared_ptr<const BoundStage>& stage, int input);
  int nodeNamed(const std::string& id) const;

  Source source_;
  std::vector<Node> nodes_;
  std::vector<std::shared_ptr<const BoundStage>> stages_;
  std::vector<int> outputs_;
};

}  // namespace cellreel
