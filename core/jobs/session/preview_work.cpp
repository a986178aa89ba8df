#include "core/jobs/session/preview_work.hpp"

#include "core/compute/ops/pixel_ops.hpp"
#include "core/engine/measuring/stage_tables.hpp"

namespace cellreel {

RecipeDetails detailsOf(const PreviewRequest& request, const Plan& plan, const Evaluation& evaluation,
                        const Lane& lane) {
  return {.sequence = request.sequence,
          .backend = lane.engine().kind(),
          .stages = plan.stages(),
          .times = evaluation.stages,
          .uploadMs = evaluation.uploadMs};
}

void addDistributions(Lane lane, const Plan& plan, const PreviewRequest& request, RecipeDetails& details) {
  for (const int stage : plan.measured())
    if (plan.kindAt(stage) == Kind::Labels)
      details.columns[plan.stages()[stage]->id] = columnsOf(plan.subjectOf(stage), request.source.info());
  if (request.selected < 0 || request.selected >= plan.stageCount() || !plan.stages()[request.selected]->enabled)
    return;
  const StageType& type = *plan.stages()[request.selected]->type;
  const bool inGreyLevels = std::ranges::count(type.parameters, Unit::Grey, &Parameter::unit) > 0;
  if (!inGreyLevels || plan.kindAt(plan.stages()[request.selected]->wiring.input) != Kind::Grey) return;
  const StageRun run = lane.runOf(plan, request.selected, request.spec.frame);
  details.selectedInput = distributionOf(lane.worker(), run.input());
  details.selectedId = plan.stages()[request.selected]->id;
  if (type.display.marks)
    details.marks = type.display.marks(type.onVolumes(run.arguments) == OnVolumes::BySlice
                                           ? run.onSlice(static_cast<int>(request.spec.cursor.z))
                                           : run);
}

Recipe stagesOfRawFrame(const PreviewRequest& request) {
  const auto matters = [](const StageType& type) { return type.geometry.motion || type.ports.source; };
  int count = request.shown;
  while (count > 0 && !matters(*request.recipe.stages[count - 1].type)) --count;
  return request.recipe.upTo(count);
}

void fillCache(Lane& lane, const Plan& plan, const PreviewRequest& request) {
  const std::vector<int> reaches = plan.reaches(plan.ends());
  std::size_t bytesPerFrame = 0;
  for (std::size_t index = 0; const Node& node : plan.nodes())
    if (reaches[index++] >= 0) bytesPerFrame += node.framing.size.pixels() * bytesPerPixel(node.type);
  const int frames = request.source.frameCount();
  // Filling more than half of the cache would push out the frame being tuned.
  const std::size_t fitting = lesser<std::size_t>(lane.engine().cache().usage().roomBytes / 2 / bytesPerFrame, frames);
  for (std::size_t step = 1; step < fitting; ++step)
    lane.evaluate(plan, {plan.outputOf(request.shown - 1)}, static_cast<int>((request.spec.frame + step) % frames));
}

Comparison compareBackends(Lane& own, Lane& other, const PreviewRequest& request) {
  // One plan gives both backends the same derived values.
  const Plan plan = bindRecipe(own, request.source, request.recipe, Passes::UseFinished);
  const Evaluation evaluation = other.evaluate(plan, plan.ends(), request.spec.frame);
  const Frame shown = own.frameOf(plan, plan.output(), request.spec.frame);
  // The CPU's result goes up, so that no image has to come down.
  Worker& gpu = (own.engine().kind() == BackendKind::Gpu ? own : other).worker();
  const Frame compared = gpu.run(op::Compare{gpu.upload(shown), gpu.upload(evaluation.frames.back())});
  const op::Disagreement found = gpu.readTable<op::Disagreement>(compared).front();
  return {.backend = other.engine().kind(),
          .times = evaluation.stages,
          .uploadMs = evaluation.uploadMs,
          .kind = shown.kind(),
          .differingShare = found.pixels / static_cast<double>(shown.size().pixels()),
          .largestDifference = found.pixels > 0 ? fromOrderedKey(found.largestKey) : 0};
}

}  // namespace cellreel
