#include "core/engine/measuring/background_rules.hpp"

#include <cereal/types/array.hpp>

#include "core/base/persistent.hpp"
#include "core/engine/plan_facts.hpp"

namespace cellreel {
namespace {

/// Where the cells were found in a channel, what is outside them there is none of them, unless they are only nuclei.
bool mayShowCytoplasm(const Measurer& measurer, const MeasuredPixels& pixels) {
  const auto claims = [](const PlacedAssay& placed) { return static_cast<bool>(placed.assay->claim); };
  return pixels.channel && std::ranges::any_of(measurer.subjects(), [&](const Subject& subject) {
           const bool isOwn = subject.channel == pixels.channel || subject.channel == Selection::luminance;
           return subject.areCells && (!isOwn || std::ranges::any_of(subject.assays, claims));
         });
}

std::vector<BackgroundSamples> sampleBackgrounds(Lane& lane, const Plan& plan, const Measurer& measurer,
                                                 const std::vector<int>& frames) {
  std::vector<BackgroundSamples> samples;
  for (const MeasuredPixels& pixels : measurer.pixels())
    samples.push_back(
        {pixels.name.title.empty() ? "the movie" : pixels.name.title, mayShowCytoplasm(measurer, pixels)});
  // The cells that it finds then serve the pass that follows.
  lane.rest();
  Lane own = lane.branchForAnalysis();
  own.setFramesAhead(nullptr);
  for (const int frame : frames) {
    const Evaluation evaluation = own.evaluate(plan, measurer.targetsAt(frame), frame);
    const Measurer::Look look = measurer.lookAt(own.worker(), frame, evaluation.frames);
    for (std::size_t index = 0; index < samples.size() && !look.scenes.empty(); ++index) {
      const MeasuredPixels& pixels = measurer.pixels()[index];
      if (!plan.has(pixels.values, frame)) continue;
      const Frame& values = look.byNode.at(pixels.corrected);
      const auto& floor = samples[index].floors[frame] = floorOf(own.worker(), values, look.bare);
      if (!pixels.channel || (floor && (floor->isPlain() || !samples[index].mayBeCells))) continue;
      if (const auto offset = cameraOffsetOf(own.worker(), values)) samples[index].offsets.push_back(*offset);
    }
    own.worker().finish();
  }
  return samples;
}

/// Correcting a cell in a sampled frame moves a stand-in by next to nothing, and must not have all frames measured
/// again.
Key keyOfRule(const BackgroundRule& rule) {
  return keyOf(rule.isFixed, rule.mayBeCells, rule.notice);
}

}  // namespace

BackgroundRules backgroundRulesOf(Lane& lane, const Plan& plan, const std::vector<int>& stages,
                                  std::vector<int> frames) {
  const Measurer measurer(plan, stages);
  if (std::ranges::none_of(measurer.subjects(), &Subject::hasObjects)) return {};
  if (frames.empty()) frames = sampleFramesOf(plan);
  Key key = keyOf("backgrounds");
  for (const int frame : frames) key = keyOf(key, measurer.keyAt(frame));
  auto found = findPersistent<std::vector<BackgroundRule>>(lane.engine().tables(), key);
  if (!found)
    found = keepPersistent(lane.engine().tables(), key,
                           backgroundRulesFrom(sampleBackgrounds(lane, plan, measurer, frames)),
                           measurer.pixels().size() * sizeof(BackgroundRule));

  GivenBackgrounds given;
  for (const auto& stage : plan.stages())
    if (stage->has(Role::SetsBackground))
      for (const auto& [channel, level] : *stage->findings.get<GivenBackgrounds>()) given[channel] = level;
  BackgroundRules all{.floors = &lane.engine().tables()};
  for (std::size_t index = 0; const MeasuredPixels& pixels : measurer.pixels()) {
    BackgroundRule& rule = all.rules[pixels.name.ending] = found->at(index++);
    if (pixels.channel && given.contains(*pixels.channel))
      rule = {.standIn = Background::even(given.at(*pixels.channel)), .isFixed = true};
    all.key = keyOf(all.key, keyOfRule(rule));
  }
  return all;
}

}  // namespace cellreel
