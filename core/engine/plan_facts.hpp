#pragma once

#include "core/engine/plan.hpp"

namespace cellreel {

/// `recipe` with a number for each "auto" and each share of a cell.
Recipe settled(Recipe recipe, const Plan& plan);
/// With all else that `plan` derived from its movie too, so that other movies are measured alike.
Recipe frozen(const Recipe& recipe, const Plan& plan);
/// The numbers in `used` that differ from those in `given`, as "ID.PARAM".
std::map<std::string, double> derivedValues(const Recipe& given, const Recipe& used);

/// The frames that estimates come from.
std::vector<int> sampleFramesOf(const Plan& plan);

/// The name and checksum of each model in use, by stage id.
std::map<std::string, std::string> modelsOf(const Plan& plan);

/// The last stage that tracks the cells of this one, or -1.
int trackerOf(const Plan& plan, int stage);
/// Null unless the stage tracks and its pass has ended.
std::shared_ptr<const Lineage> lineageOf(const BoundStage& stage);

/// The source's notices, without that about its channel if the recipe chooses its own.
std::vector<std::string> noticesOf(const Source& source, const Recipe& recipe);
/// The stages' notices, each led by its stage's id.
std::vector<std::string> noticesOf(const Plan& plan);

}  // namespace cellreel
