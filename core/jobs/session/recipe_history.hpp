#pragma once

#include <utility>

#include "core/engine/recipe/recipe.hpp"

namespace cellreel {

/// The recipe being edited, with undo and redo.
class RecipeHistory {
 public:
  const Recipe& recipe() const { return current_; }

  /// Edits between `beginGesture` and `endGesture` undo as one step.
  void edit(Recipe recipe) {
    if (recipe == current_) return;
    if (!merging_) past_.push_back(current_);
    if (past_.size() > mostSteps) past_.erase(past_.begin());
    merging_ = inGesture_;
    future_.clear();
    current_ = std::move(recipe);
  }
  void beginGesture() {
    inGesture_ = true;
    merging_ = false;
  }
  void endGesture() {
    if (merging_ && past_.back() == current_) past_.pop_back();
    inGesture_ = merging_ = false;
  }

  /// Puts other markup into every step, so that undoing cannot bring the old one back.
  void replaceMarkup(const Markup& markup) {
    current_.markup = markup;
    for (std::vector<Recipe>* steps : {&past_, &future_}) {
      for (Recipe& recipe : *steps) recipe.markup = markup;
      steps->erase(std::unique(steps->begin(), steps->end()), steps->end());
      if (!steps->empty() && steps->back() == current_) steps->pop_back();
    }
    merging_ = false;
  }

  bool canUndo() const { return !past_.empty(); }
  bool canRedo() const { return !future_.empty(); }
  void undo() { step(past_, future_); }
  void redo() { step(future_, past_); }

 private:
  /// Each step holds all corrections, so without a limit the memory would grow with their square.
  static constexpr std::size_t mostSteps = 300;

  void step(std::vector<Recipe>& from, std::vector<Recipe>& to) {
    if (from.empty()) return;
    merging_ = false;
    to.push_back(std::exchange(current_, std::move(from.back())));
    from.pop_back();
  }

  Recipe current_;
  std::vector<Recipe> past_;
  std::vector<Recipe> future_;
  bool inGesture_ = false;
  bool merging_ = false;
};

}  // namespace cellreel
