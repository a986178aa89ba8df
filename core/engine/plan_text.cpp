#include "core/engine/plan_text.hpp"

#include <fmt/format.h>

#include "core/engine/measuring/measurer.hpp"

namespace cellreel {

std::string textOf(const Plan& plan) {
  std::map<int, std::string> uses;
  for (int stage = 0; stage < plan.stageCount(); ++stage)
    uses[plan.outputOf(stage)] += " = " + plan.stages()[stage]->id;
  std::vector<int> targets = plan.ends();
  for (const int stage : plan.measured())
    if (plan.canMeasure(stage)) {
      const std::vector<int> measured = Measurer(plan, {stage}).allTargets();
      for (const int node : std::set(measured.begin(), measured.end()))
        uses[node] += " > table of " + plan.stages()[stage]->id;
      targets.insert(targets.end(), measured.begin(), measured.end());
    }

  const std::vector<int> reaches = plan.reaches(targets);
  std::string text;
  for (int index = 0; index < std::ssize(reaches); ++index) {
    if (reaches[index] < 0) continue;
    const Node& node = plan.nodes()[index];
    std::string work = node.source ? "read channel " + channelText(node.source->channel())
                                   : fmt::format("{}({}", node.stage->type->name, node.input);
    if (node.reach > 0) work += fmt::format(" ± {} frames", node.reach);
    for (const auto& [port, other] : node.named) work += fmt::format(", {}: {}", port, other);
    text += fmt::format("{:3}  {:40} {}, {} × {}{}\n", index, work + (node.source ? "" : ")"),
                        nameOf(kindOf(node.type)), node.framing.size.width, node.framing.size.height, uses[index]);
  }
  return text;
}

}  // namespace cellreel
