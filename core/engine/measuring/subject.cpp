#include "core/engine/measuring/subject.hpp"

#include "core/engine/plan_builder.hpp"
#include "core/engine/plan_facts.hpp"

namespace cellreel {
namespace {

/// A stage's result in the places of the whole recipe's, but with its own numbers.
int addInFinalPlace(PlanBuilder& builder, int stage) {
  return builder.addMoved(builder.soFar().outputOf(stage), stage, builder.soFar().stageCount());
}

/// Runs the stages of `path`, which starts at a filter, once more without the filters.
int addWithoutFilters(PlanBuilder& builder, const std::vector<int>& path) {
  const Plan& plan = builder.soFar();
  int before = plan.stages()[path.front()]->wiring.input;
  int node = plan.outputOf(before);
  for (const int stage : path) {
    const BoundStage& bound = *plan.stages()[stage];
    node = builder.addMoved(node, before, stage);
    if (!bound.dropsCells() && !bound.has(Role::Tracks)) node = builder.addAgain(stage, node);
    before = stage;
  }
  return builder.addMoved(node, before, plan.stageCount());
}

std::optional<int> stageAt(const Plan& plan, int stage, const std::string& port) {
  const Wiring& wiring = plan.stages()[stage]->wiring;
  if (port == resultPort) return stage;
  if (port == inputPort) return wiring.input;
  return wiring.named.contains(port) ? std::optional(wiring.named.at(port)) : std::nullopt;
}

PlacedAssay placeAssay(const Plan& plan, int stage, const Assay& assay) {
  PlacedAssay placed{&assay, plan.stages()[stage], stage};
  for (const std::string& port : assay.reads)
    if (port == firstStepPort)
      placed.nodes[port] = plan.firstStepOf(stage);
    else if (const auto read = stageAt(plan, stage, port))
      placed.nodes[port] = plan.finalOf(*read);
  return placed;
}

std::vector<PlacedAssay> assaysOf(const Plan& plan, int measured) {
  const std::vector<int> path = plan.pathTo(measured);
  const auto leadsToIt = [&](int stage) {
    return std::ranges::count(path, stage) > 0 || plan.finalOf(stage) == plan.finalOf(measured);
  };
  std::vector<PlacedAssay> assays;
  for (int stage = 0; stage < plan.stageCount(); ++stage)
    for (const Assay& assay : plan.stages()[stage]->type->assays) {
      const auto owner = stageAt(plan, stage, assay.tablesOf);
      if (!plan.stages()[stage]->enabled || !assay.measure || !owner || !leadsToIt(*owner)) continue;
      const PlacedAssay placed = placeAssay(plan, stage, assay);
      const auto firstColumnOf = [lengths = Lengths(plan.source().info())](const PlacedAssay& own) {
        const std::vector<Column> columns = own.columns(lengths).cells;
        return columns.empty() ? "" : columns.front().name;
      };
      // Of two on one path that would fill the same columns, the later one counts.
      std::erase_if(assays, [&](const PlacedAssay& earlier) {
        return earlier.assay == &assay && firstColumnOf(earlier) == firstColumnOf(placed);
      });
      assays.push_back(placed);
    }
  return assays;
}

std::vector<PlacedAssay> trackAssaysOf(const Plan& plan, int measured) {
  std::vector<PlacedAssay> assays;
  for (int stage = 0; stage < plan.stageCount(); ++stage)
    for (const BoundStage& bound = *plan.stages()[stage]; const Assay& assay : bound.type->assays) {
      if (!assay.ofTracks || !bound.enabled || bound.numbering != plan.stages()[measured]->numbering) continue;
      std::erase_if(assays, [&](const PlacedAssay& earlier) { return earlier.assay == &assay; });
      assays.push_back({&assay, plan.stages()[stage], stage});
    }
  return assays;
}

std::vector<MeasuredPixels> pixelsOf(const Plan& plan) {
  const MovieInfo& movie = plan.source().info();
  std::vector<MeasuredPixels> pixels;
  for (const int channel : movie.allChannels())
    pixels.push_back({{"ch" + std::to_string(channel), movie.channels > 1 ? movie.channelNames.at(channel) : ""},
                      channel,
                      plan.channel(channel).measured,
                      plan.channel(channel).corrected});
  for (const int stage : plan.intensities())
    if (stage < plan.stageCount())
      pixels.push_back(
          {{plan.stages()[stage]->id, plan.stages()[stage]->id}, {}, plan.finalOf(stage), plan.finalOf(stage)});
  return pixels;
}

/// Whether the numbers that a stage gives come from one picture, or will once its pass has ended.
bool numbersAreHeld(const Plan& plan, int numbering) {
  const auto willHold = [&](int stage) {
    return plan.stages()[stage]->has(Role::Holds) && plan.stages()[stage]->awaited;
  };
  return plan.nodes()[plan.outputOf(numbering)].held || std::ranges::any_of(plan.pathTo(numbering), willHold);
}

}  // namespace

std::optional<Subject> addSubject(PlanBuilder& builder, int stage) {
  const Plan& plan = builder.soFar();
  const bool grey = plan.kindAt(stage) == Kind::Grey;
  if (grey && !plan.stages()[stage]->hasAssays()) return {};
  Subject subject;
  subject.id = plan.stages()[stage]->id;
  subject.cells = plan.finalOf(stage);
  subject.channel = plan.channelOf(stage);
  subject.pixels = pixelsOf(plan);
  if (grey) {
    subject.unfiltered = subject.covered = subject.cells;
    subject.areCells = subject.hasObjects = false;
    subject.assays = assaysOf(plan, stage);
    return subject;
  }
  if (const Node& last = plan.nodes()[subject.cells]; last.stage && last.stage->has(Role::Tracks)) {
    subject.renaming = lineageOf(*last.stage);
    subject.cells = last.input;
  }
  if (const int tracker = trackerOf(plan, stage); tracker >= 0) {
    subject.tracked = true;
    subject.lineage = lineageOf(*plan.stages()[tracker]);
  }
  if (const std::optional<int> numbering = plan.stages()[stage]->numbering) {
    subject.held = numbersAreHeld(plan, *numbering);
    if (plan.stages()[*numbering]->has(Role::ImportsNumbers)) subject.numbers = Numbers::FromAFile;
    if (subject.tracked || subject.held) subject.numbers = Numbers::Kept;
    subject.trackAssays = trackAssaysOf(plan, stage);
  }
  const bool gatedLater = std::any_of(plan.stages().begin() + stage + 1, plan.stages().end(),
                                      [](const auto& later) { return later->has(Role::Gates); });
  subject.unfiltered = subject.covered = gatedLater ? addInFinalPlace(builder, stage) : subject.cells;

  std::vector<int> path = plan.pathTo(stage);
  std::ranges::reverse(path);
  const auto findsGaps = [&](int other) { return plan.stages()[other]->has(Role::FindsGaps); };
  const auto dropsCells = [&](int other) { return plan.stages()[other]->dropsCells(); };
  if (const auto gaps = std::ranges::find_if(path, findsGaps); gaps != path.end()) {
    subject.areCells = false;
    subject.unfiltered = subject.covered = addInFinalPlace(builder, plan.stages()[*gaps]->wiring.input);
  } else if (const auto filter = std::ranges::find_if(path, dropsCells); filter != path.end()) {
    subject.unfiltered = addInFinalPlace(builder, plan.stages()[*filter]->wiring.input);
    subject.covered = addWithoutFilters(builder, {filter, path.end()});
  }
  subject.assays = assaysOf(plan, stage);
  return subject;
}

}  // namespace cellreel
