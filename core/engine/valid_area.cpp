#include "core/engine/valid_area.hpp"

#include "core/base/persistent.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/stages/amendments.hpp"

namespace cellreel {
namespace {

template <class Make, class T = std::invoke_result_t<Make>>
std::shared_ptr<const T> remembered(Engine& engine, Key key, std::size_t bytes, const Make& make) {
  if (const auto known = engine.findings(key)) return known->template get<T>();
  const auto findings = std::make_shared<Findings>();
  findings->keep(make(), bytes);
  engine.keepFindings(key, findings);
  return findings->template get<T>();
}

Key keyOfFraming(const Framing& framing) {
  return keyOf(framing.size.width, framing.size.height, framing.corner.x, framing.corner.y, framing.step);
}

Key keyOfSpecimen(const Source& source) {
  return keyOf("specimen", source.skipping({}).identity());
}

}  // namespace

bool takesAllPixels(const Recipe& recipe) {
  const auto takesLabels = [](const Stage& stage) {
    return stage.enabled && stage.type->role == Role::ImportsNumbers && !stage.type->ports.source;
  };
  return recipe.allPixels || recipe.converts() || std::ranges::any_of(recipe.stages, takesLabels);
}

std::shared_ptr<const Specimen> specimenOf(Engine& engine, const Source& source, bool allPixels) {
  if (allPixels) return std::make_shared<const Specimen>();
  // The size of its mask is not known yet, and most movies have none.
  const std::size_t bytes = lesser<std::size_t>(source.size().pixels(), 1U << 22U);
  return remembered(engine, keyOfSpecimen(source), bytes, [&] { return findSpecimen(source.skipping({})); });
}

void findSpecimenWhileTheGpuStarts(Engines& engines, const Source& source, bool allPixels) {
  const auto specimen = specimenOf(engines.cpu(), source, allPixels);
  if (Engine* gpu = engines.gpu(); gpu != nullptr && !allPixels)
    remembered(*gpu, keyOfSpecimen(source), specimen->shown.bytes(), [&] { return *specimen; });
}

std::shared_ptr<const MovieCheck> checkOf(Engine& engine, const Source& source, const Specimen& specimen,
                                          const std::function<void(double)>& report) {
  const Key key = keyOf("check", source.identity(), static_cast<bool>(specimen.shown));
  if (auto known = findPersistent<MovieCheck>(engine.tables(), key)) return known;
  return keepPersistent(engine.tables(), key,
                        MovieChecker(source, specimen.shown, {0, source.frameCount() - 1}).finish(report),
                        source.frameCount());
}

ValidAreaSteps::ValidAreaSteps(Lane& lane, const Source& source, const Recipe& recipe)
    : lane_(lane),
      framing_{source.size()},
      regions_(recipe.markup.regions),
      specimen_(specimenOf(lane.engine(), source, takesAllPixels(recipe))),
      specimenKey_(keyOfSpecimen(source)),
      shown_(specimen_->shown),
      shownKey_(shown_ ? specimenKey_ : Key()) {}

ValidArea ValidAreaSteps::area() const {
  ValidArea area{specimen_, mending(), exclusion()};
  if (shown_)
    area.leftOut = remembered(lane_.engine(), keyOf("outlines", shownKey_), 0, [&] {
      std::vector<std::vector<Point>> rings = outlinesOfTheRest(shown_);
      for (std::vector<Point>& ring : rings)
        for (Point& corner : ring) corner = framing_.toMovie(corner);
      return rings;
    });
  return area;
}

void ValidAreaSteps::sweep(const Drift& drift, Key driftKey) {
  if (!shown_) return;
  shownKey_ = keyOf(shownKey_, driftKey);
  shown_ = *remembered(lane_.engine(), shownKey_, shown_.bytes(), [&] {
    Worker& worker = lane_.worker();
    const Frame still = worker.upload(shown_);
    Frame always = still;
    for (int frame = 0; frame < drift.frameCount(); ++frame) {
      always = worker.run(op::KeepWhere{always, drift.undo(worker, frame, still)});
      worker.finish();
    }
    return keptOnHost(worker, always);
  });
}

void ValidAreaSteps::reframe(const Framing& inner) {
  framing_ = framing_.then(inner);
  if (!shown_) return;
  shownKey_ = keyOf(shownKey_, keyOfFraming(inner));
  shown_ = *remembered(lane_.engine(), shownKey_, inner.size.pixels(), [&] {
    Worker& worker = lane_.worker();
    return keptOnHost(worker, worker.run(op::Reframe{worker.upload(shown_), inner}));
  });
}

std::shared_ptr<const BoundStage> ValidAreaSteps::mending() const {
  if (!specimen_->specks && !specimen_->shown) return nullptr;
  const auto step = unlistedStage(stages::mending(), "mending", specimenKey_);
  stages::Flaws flaws{specimen_->specks.value_or(op::SpeckRule())};
  if (specimen_->shown)
    flaws.nearestShown = *remembered(
        lane_.engine(), keyOf("nearest", specimenKey_), specimen_->shown.size().pixels() * sizeof(u32), [&] {
          Worker& worker = lane_.worker();
          return keptOnHost(worker, worker.run(op::FindNearest{worker.upload(specimen_->shown), maskOn}));
        });
  step->findings.keep(flaws, 0);
  return step;
}

std::shared_ptr<const BoundStage> ValidAreaSteps::exclusion() const {
  if (regions_.empty() && !shown_) return nullptr;
  const auto step =
      unlistedStage(stages::exclusion(), "regions", keyOf(keyOfFraming(framing_), keyOf(regions_), shownKey_));
  step->included = *remembered(lane_.engine(), step->key, framing_.size.pixels(), [&] {
    Frame mask = includedPixels(regions_, framing_);
    if (shown_) std::ranges::transform(mask.values<u8>(), shown_.values<u8>(), mask.data<u8>(), std::bit_and());
    return mask;
  });
  return step;
}

}  // namespace cellreel
