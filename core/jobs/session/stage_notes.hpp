#pragma once

#include "core/engine/backend_choice.hpp"
#include "core/jobs/session/preview_work.hpp"

namespace cellreel {

/// What running the stages has shown of them so far.
class StageNotes {
 public:
  /// A stage with its derived values, or null if it has not run yet.
  std::shared_ptr<const BoundStage> boundStage(const std::string& id) const {
    return stages_.contains(id) ? stages_.at(id) : nullptr;
  }
  /// What a measured stage can be coloured by; nothing before it has run.
  std::vector<Column> columnsOf(const std::string& id) const {
    return columns_.contains(id) ? columns_.at(id) : std::vector<Column>();
  }
  /// The last that describe a selected stage.
  const RecipeDetails& selectedDetails() const { return selected_; }

  /// The source's own notices have been told when it was opened.
  void startOver(const Source& source) {
    stages_.clear();
    told_ = source.notices();
  }
  /// Returns the notices that are new.
  std::vector<std::string> add(const RecipeDetails& details, const Source& source) {
    if (details.selectedInput) selected_ = details;
    for (const auto& [id, columns] : details.columns) columns_[id] = columns;
    std::vector<std::string> notices = source.notices();
    if (details.fellBack) notices.emplace_back(fellBackNotice);
    for (const auto& stage : details.stages) {
      stages_[stage->id] = stage;
      std::ranges::copy(stage->findings.notices, std::back_inserter(notices));
    }
    const auto known = std::ssize(told_);
    for (const std::string& notice : notices)
      if (std::ranges::count(told_, notice) == 0) told_.push_back(notice);
    return {told_.begin() + known, told_.end()};
  }

 private:
  std::map<std::string, std::shared_ptr<const BoundStage>> stages_;
  std::map<std::string, std::vector<Column>> columns_;
  RecipeDetails selected_;
  std::vector<std::string> told_;
};

}  // namespace cellreel
