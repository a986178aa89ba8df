#pragma once

#include <deque>

#include "core/engine/binding.hpp"

namespace cellreel {

/// One stage on frames in a caller's memory, as a recipe of that stage gives them with all pixels taken.
class StageCall {
 public:
  struct Input {
    Source source;
    Kind kind = Kind::Grey;
  };

  /// `inputs` has `inputPort`, and any parameters that name a stage. `values` are as a user types them.
  StageCall(std::string_view type, const std::map<std::string, Input>& inputs,
            const std::map<std::string, std::string>& values);
  StageCall(const StageCall&) = delete;
  StageCall& operator=(const StageCall&) = delete;

  const Recipe& recipe() const { return recipe_; }
  const Source& source() const { return source_; }

  /// Settles the stage's values, and returns the node of its result.
  const Node& bind(Engine& engine, const Progress& progress, const std::stop_token& stop);
  /// After `bind`, computes all frames into `target`, one after the other, and waits for them.
  void write(void* target, Memory memory, const Progress& progress);
  std::vector<std::string> notices() const;

 private:
  /// Adds a stage that gives these frames, and returns its id.
  std::string addBranch(const std::string& port, const Input& input);

  Source source_;
  /// The recipe points to them.
  std::deque<StageType> branches_;
  Recipe recipe_;
  std::optional<Lane> lane_;
  std::optional<Plan> plan_;
};

}  // namespace cellreel
