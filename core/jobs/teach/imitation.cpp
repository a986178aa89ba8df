#include "core/jobs/teach/imitation.hpp"

#include "core/jobs/teach/recipe_teaching.hpp"
#include "core/jobs/teach/volume_examples.hpp"
#include "core/stages/find_cells.hpp"

namespace cellreel {
namespace {

enum class PupilSees { Channel, StageInput };

/// The cells that a later stage drops look like any others, and must not be learnt as background.
int stageToImitate(const Recipe& recipe) {
  int stage = recipe.converts() ? -1 : correctedStage(recipe);
  if (stage < 0) throw InputError("The recipe gives no labels to learn from.");
  const auto findsNothing = [](const Stage& listed) {
    const Role role = listed.type->role;
    return !listed.enabled || role == Role::DropsCells || role == Role::Gates || role == Role::Tracks;
  };
  while (findsNothing(recipe.stages[stage]) && kindOf(recipe, wiringOf(recipe, stage).input) == Kind::Labels)
    stage = wiringOf(recipe, stage).input;
  return stage;
}

std::vector<Example> examplesOfStage(Lane& lane, const Source& source, const Recipe& recipe, int stage,
                                     const std::set<int>& frames, PupilSees sees, const Progress& progress) {
  const Plan plan = bindRecipe(lane, source, recipe.upTo(stage + 1), Passes::Finish, progress);
  const int shown = sees == PupilSees::StageInput
                        ? plan.finalOf(plan.stages()[stage]->wiring.input)
                        : plan.channel(plan.channelOf(stage).value_or(source.channel())).mended;
  std::optional<int> second;
  for (const int earlier : plan.pathTo(stage))
    if (earlier != sourceStage && plan.stages()[earlier]->channels.contains("second"))
      second = plan.channel(plan.stages()[earlier]->channels.at("second")).mended;
  requireTeachable(static_cast<double>(frames.size() * plan.framing().size.slice().pixels()));

  std::vector<Example> examples;
  for (int done = 0; const int frame : frames) {
    progress("Finding the cells to learn from", done++ / static_cast<double>(frames.size()));
    if (!plan.has(plan.output(), frame)) continue;
    const auto kept = [&](int node) { return keptOnHost(lane.worker(), lane.frameOf(plan, node, frame)); };
    const Example whole{
        .picture = {kept(shown), second ? kept(*second) : Frame()}, .labels = kept(plan.output()), .partial = false};
    std::ranges::move(flatExamplesOf(lane.worker(), whole), std::back_inserter(examples));
  }
  return examples;
}

}  // namespace

std::vector<Example> examplesLike(Lane& lane, const Source& source, const Recipe& recipe, const std::set<int>& frames,
                                  const Progress& progress) {
  return examplesOfStage(lane, source, recipe, stageToImitate(recipe), frames, PupilSees::Channel, progress);
}

Lesson imitateStage(Lane& lane, const Source& source, const Recipe& recipe, int stage, const Progress& progress) {
  std::set<int> frames;
  for (int index = 0; index < imitatedFrames; ++index)
    frames.insert(spreadOver(source.frameCount(), index, imitatedFrames));
  return teach(lane.worker(), loadModel(builtInModelNames().front()),
               examplesOfStage(lane, source, recipe, stage, frames, PupilSees::StageInput, progress),
               [&](double share) { progress(teachingTask, share); });
}

void replaceByNetwork(Stage& stage, const std::string& model) {
  const Arguments before = stage.arguments;
  stage.type = findStageType(stages::findCellsType);
  stage.arguments = stage.type->defaults();
  stage.set("model", model);
  if (before.values.contains("second")) stage.set("second", before.values.at("second"));
}

}  // namespace cellreel
