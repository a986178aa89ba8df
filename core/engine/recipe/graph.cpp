#include "core/engine/recipe/graph.hpp"

namespace cellreel {
namespace {

bool tracks(const Stage& stage) {
  return stage.enabled && stage.type->role == Role::Tracks;
}

int lastStageOf(const Recipe& recipe) {
  return static_cast<int>(recipe.stages.size()) - 1;
}

/// The stage that first gave the numbers of this one's labels.
int numberedBy(const Recipe& recipe, int stage) {
  while (true) {
    const Stage& own = recipe.stages[stage];
    const Wiring wiring = wiringOf(recipe, stage);
    int from = wiring.input;
    if (const std::string& port = own.type->ports.numbersFrom; own.enabled && port != inputPort)
      from = wiring.named.contains(port) ? wiring.named.at(port) : sourceStage;
    if (kindOf(recipe, from) != Kind::Labels) return stage;
    stage = from;
  }
}

}  // namespace

std::optional<int> earlierStage(const Recipe& recipe, int stage, const std::string& id) {
  const std::optional<int> index = id == sourceId ? sourceStage : recipe.indexOf(id);
  return index && *index < stage ? index : std::nullopt;
}

std::string idOf(const Recipe& recipe, int stage) {
  return stage == sourceStage ? std::string(sourceId) : recipe.stages.at(stage).id;
}

Wiring wiringOf(const Recipe& recipe, int stage) {
  const Stage& own = recipe.stages.at(stage);
  // A branch that is switched off at its start goes on from the movie, not from whatever is listed above it.
  if (own.type->ports.source) return {};
  Wiring wiring{own.input.empty() ? stage - 1 : earlierStage(recipe, stage, own.input).value_or(stage - 1)};
  for (const Parameter& parameter : own.type->parameters) {
    if (!own.enabled || !parameter.namesOne(ParameterType::Stage, own.arguments)) continue;
    if (const auto named = earlierStage(recipe, stage, own.arguments.text(parameter.name)))
      wiring.named[parameter.name] = *named;
  }
  return wiring;
}

Kind kindOf(const Recipe& recipe, int stage) {
  for (; stage != sourceStage; stage = wiringOf(recipe, stage).input) {
    const StageType& type = *recipe.stages.at(stage).type;
    if (recipe.stages[stage].enabled && type.output && !type.ports.keepsKind) return kindOf(*type.output);
  }
  return Kind::Grey;
}

std::optional<int> numberingOf(const Recipe& recipe, int stage) {
  if (kindOf(recipe, stage) != Kind::Labels) return {};
  const auto imports = [&](int origin) { return recipe.stages[origin].type->role == Role::ImportsNumbers; };
  const int own = numberedBy(recipe, stage);
  if (!imports(own)) return own;
  // Labels from files share their numbers, unless each has a stage that tracks it.
  std::vector<int> tracked;
  for (int other = 0; other <= lastStageOf(recipe); ++other)
    if (tracks(recipe.stages[other]) && imports(numberedBy(recipe, other)))
      tracked.push_back(numberedBy(recipe, other));
  if (!tracked.empty()) return std::ranges::count(tracked, own) > 0 ? own : tracked.front();
  int first = 0;
  while (first < own && !(recipe.stages[first].enabled && imports(first))) ++first;
  return first;
}

bool canBeMeasured(const Recipe& recipe, int stage) {
  return kindOf(recipe, stage) != Kind::Grey || (stage != sourceStage && recipe.stages[stage].hasAssays());
}

std::vector<int> measuredStages(const Recipe& recipe) {
  std::vector<int> measured;
  for (const std::string& id : recipe.measure)
    if (const auto stage = recipe.indexOf(id);
        stage && (recipe.stages[*stage].enabled || kindOf(recipe, *stage) != Kind::Grey))
      measured.push_back(*stage);
  return measured.empty() ? std::vector{lastStageOf(recipe)} : measured;
}

std::vector<int> intensityStages(const Recipe& recipe) {
  std::vector<int> stages;
  for (const std::string& id : recipe.intensities)
    if (const auto stage = recipe.indexOf(id); stage && kindOf(recipe, *stage) == Kind::Grey) stages.push_back(*stage);
  return stages;
}

bool givesTables(const Recipe& recipe) {
  return canBeMeasured(recipe, measuredStages(recipe).front());
}

int lastTracker(const Recipe& recipe) {
  int stage = lastStageOf(recipe);
  while (stage >= 0 && !tracks(recipe.stages[stage])) --stage;
  return stage;
}

bool isUsed(const Recipe& recipe, int stage) {
  for (int later = stage + 1; later <= lastStageOf(recipe); ++later) {
    const Wiring wiring = wiringOf(recipe, later);
    if (wiring.input == stage ||
        std::ranges::any_of(wiring.named, [&](const auto& port) { return port.second == stage; }))
      return true;
  }
  return std::ranges::count(measuredStages(recipe), stage) + std::ranges::count(intensityStages(recipe), stage) > 0;
}

int trackerOf(const Recipe& recipe, int stage) {
  const std::optional<int> numbering = numberingOf(recipe, stage);
  for (int tracker = lastStageOf(recipe); numbering && tracker >= 0; --tracker)
    if (tracks(recipe.stages[tracker]) && numberingOf(recipe, tracker) == numbering) return tracker;
  return -1;
}

std::vector<const Assay*> trackAssaysOf(const Recipe& recipe, int stage) {
  std::vector<const Assay*> assays;
  const std::optional<int> numbering = numberingOf(recipe, stage);
  for (int other = 0; numbering && other <= lastStageOf(recipe); ++other)
    for (const Assay& assay : recipe.stages[other].type->assays)
      if (assay.ofTracks && recipe.stages[other].enabled && numberingOf(recipe, other) == numbering &&
          std::ranges::count(assays, &assay) == 0)
        assays.push_back(&assay);
  return assays;
}

int trackedStage(const Recipe& recipe) {
  for (const int stage : measuredStages(recipe))
    if (trackerOf(recipe, stage) >= 0) return stage;
  return -1;
}

bool mayFillIn(const Recipe& recipe, int tracker) {
  const std::optional<int> numbering = numberingOf(recipe, tracker);
  if (!numbering) return false;
  const StageType& finder = *recipe.stages[*numbering].type;
  const auto gates = [](const Stage& stage) { return stage.enabled && stage.type->role == Role::Gates; };
  const auto isAnotherPart = [&](int stage) {
    return stage < tracker && stage != wiringOf(recipe, tracker).input && numberingOf(recipe, stage) == numbering;
  };
  return finder.role != Role::ImportsNumbers && !finder.geometry.locate &&
         std::none_of(recipe.stages.begin(), recipe.stages.begin() + tracker, gates) &&
         std::ranges::none_of(measuredStages(recipe), isAnotherPart);
}

int correctedStage(const Recipe& recipe) {
  int stage = measuredStages(recipe).front();
  for (int tracker = 0; tracker <= lastStageOf(recipe); ++tracker) {
    if (!tracks(recipe.stages[tracker]) || numberingOf(recipe, tracker) != numberingOf(recipe, stage)) continue;
    const int tracked = wiringOf(recipe, tracker).input;
    int upstream = tracked;
    while (upstream > stage) upstream = wiringOf(recipe, upstream).input;
    if (upstream != stage) stage = tracked;
    break;
  }
  while (stage != sourceStage && !recipe.stages[stage].enabled) stage = wiringOf(recipe, stage).input;
  return kindOf(recipe, stage) == Kind::Labels ? stage : -1;
}

std::vector<double> stimuliOf(const Recipe& recipe, const MovieInfo& movie) {
  std::set<double> times;
  for (const Stage& stage : recipe.stages) try {
      if (!stage.enabled || !stage.type->display.stimuli) continue;
      for (const double time : stage.type->display.stimuli(stage.arguments, movie)) times.insert(time);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): binding reports it
    }
  return {times.begin(), times.end()};
}

}  // namespace cellreel
