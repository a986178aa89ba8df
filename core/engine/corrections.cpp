#include "core/engine/corrections.hpp"

#include "core/base/persistent.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {
namespace {

/// The indices of one frame's corrections that find no cell in a node.
std::shared_ptr<const std::vector<int>> missedEdits(Lane& lane, const Plan& plan, int node, int frame,
                                                    const std::vector<Edit>& edits) {
  const Key key = keyOf("missed", plan.contentsAt(frame)[node], keyOf(edits));
  if (auto known = findPersistent<std::vector<int>>(lane.engine().tables(), key)) return known;
  CellEditor editor(keptOnHost(lane.worker(), lane.frameOf(plan, node, frame)));
  std::vector<int> missed;
  for (int index = 0; index < std::ssize(edits); ++index)
    if (!editor.apply(framed(edits[index], plan.nodes()[node].framing))) missed.push_back(index);
  return keepPersistent(lane.engine().tables(), key, missed, (missed.size() + 1) * sizeof(int));
}

}  // namespace

std::shared_ptr<const BoundStage> correctionOf(const Recipe& recipe, const Node& cells) {
  std::vector<Edit> all = recipe.markup.edits;
  std::erase_if(all, [](const Edit& edit) { return edit.changesTracks(); });
  if (all.empty()) return nullptr;
  stages::CellEdits edits{{}, recipe.measure.size() > 1};
  for (const Edit& edit : all) edits.byFrame[cells.frameFor(edit.frame)].push_back(framed(edit, cells.framing));
  const auto correction = unlistedStage(cells.held ? stages::correctionOfHeldCells() : stages::correction(),
                                        "corrections", keyOf(keyOf(all), edits.sharesNumbers));
  correction->findings.keep(edits, 0);
  return correction;
}

std::optional<int> uncorrectedNodeOf(const Plan& plan) {
  for (const Node& node : plan.nodes())
    if (node.stage && node.stage->findings.get<stages::CellEdits>()) return node.input;
  return {};
}

std::vector<Edit> unappliedEdits(Lane& lane, const Plan& plan, const Markup& markup) {
  std::shared_ptr<const Tracking> tracking;
  for (const auto& stage : plan.stages())
    if (stage->has(Role::Tracks)) tracking = stage->findings.get<Tracking>();
  const std::optional<int> uncorrected = uncorrectedNodeOf(plan);

  std::vector<Edit> unapplied = tracking ? tracking->unapplied : std::vector<Edit>();
  std::map<int, std::vector<Edit>> toTry;
  for (const Edit& edit : markup.edits) {
    if (edit.changesTracks() && tracking) continue;
    const bool possible = !edit.changesTracks() && uncorrected && edit.frame < plan.source().frameCount() &&
                          plan.has(*uncorrected, edit.frame);
    (possible ? toTry[plan.nodes()[*uncorrected].frameFor(edit.frame)] : unapplied).push_back(edit);
  }
  for (const auto& [frame, edits] : toTry) {
    const auto missed = missedEdits(lane, plan, *uncorrected, frame, edits);
    for (const int index : *missed) unapplied.push_back(edits[index]);
  }
  return unapplied;
}

}  // namespace cellreel
