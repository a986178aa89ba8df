#pragma once

#include "core/engine/lane.hpp"
#include "core/engine/recipe/recipe.hpp"
#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

/// Reports a named task and the share of it that is done.
using Progress = std::function<void(const std::string& task, double share)>;

enum class Passes {
  /// Run the whole-movie passes that are missing.
  Finish,
  /// Use those that have ended, and mark the plan provisional if some have not.
  UseFinished
};

/// Settles every "auto", share of a cell and whole-movie value. Throws an InputError if the chain makes no sense.
Plan bindRecipe(Lane& lane, const Source& source, const Recipe& recipe, Passes passes = Passes::Finish,
                const Progress& progress = {});

/// A plan with the right nodes and nothing settled, which serves only to weigh the memory that it needs.
Plan sketchRecipe(const Engine& engine, const Source& source, const Recipe& recipe);

/// `recipe` with a number for each "auto" and each share of a cell.
Recipe settled(Recipe recipe, const Plan& plan);
/// With all else that `plan` derived from its movie too, so that other movies are measured alike.
Recipe frozen(const Recipe& recipe, const Plan& plan);
/// The numbers in `used` that differ from those in `given`, as "ID.PARAM".
std::map<std::string, double> derivedValues(const Recipe& given, const Recipe& used);

/// The name and checksum of each model in use, by stage id.
std::map<std::string, std::string> modelsOf(const Plan& plan);

/// The last stage that tracks the cells of this one, or -1.
int trackerOf(const Plan& plan, int stage);
/// Null unless the stage tracks and its pass has ended.
std::shared_ptr<const Lineage> lineageOf(const BoundStage& stage);
/// The labels that the corrections of cells apply to, if there are any.
std::optional<int> uncorrectedNodeOf(const Plan& plan);
/// The corrections whose cells this chain does not give. It computes the frames that have any.
std::vector<Edit> unappliedEdits(Lane& lane, const Plan& plan, const Markup& markup);

/// The source's notices, without that about its channel if the recipe chooses its own.
std::vector<std::string> noticesOf(const Source& source, const Recipe& recipe);
/// The stages' notices, each led by its stage's id.
std::vector<std::string> noticesOf(const Plan& plan);

}  // namespace cellreel
