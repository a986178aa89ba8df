#include "ui/state/live_preview.hpp"

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

LivePreview::LivePreview(Document& document, Engines& engines)
    : document_(document), engines_(engines), preview_(engines, makeListener()) {
  connect(&document, &Document::movieChanged, this,
          [this] { channelMaps_ = usualColourMaps(document_.source().info()); });
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::viewChanged,
                            &Document::frameChanged, &Document::followingChanged})
    connect(&document, change, this, [this] { ask(); });
  connect(&gpuStart_, &Task::failed, this, &LivePreview::fail);
  gpuStart_.restart([this](const Task::Run& run) {
    engines_.gpu();
    run.deliver([this] {
      gpuKnown_ = true;
      emit machineChanged();
    });
  });
}

PreviewListener LivePreview::makeListener() {
  const auto passPercent = std::make_shared<std::atomic<int>>(-1);
  return {.picture = [this](const Picture& picture) { post(this, [this, picture] { accept(picture); }); },
          .details = [this](const RecipeDetails& details) { post(this, [this, details] { accept(details); }); },
          .comparison =
              [this](const Comparison& comparison) {
                post(this, [this, comparison] {
                  if (comparing()) speed_.keep(comparison);
                });
              },
          .pass =
              [this, passPercent](const std::string& task, double share) {
                const int percent = task.empty() ? -1 : static_cast<int>(100 * share);
                if (passPercent->exchange(percent) == percent && !task.empty()) return;
                post(this, [this, task, percent] {
                  emit passMoved(qt(task), percent);
                  if (task.empty()) askAgain();
                });
              },
          .failure = [this](const std::string& message) { post(this, [this, message] { fail(qt(message)); }); }};
}

void LivePreview::fail(const QString& message) {
  emit failed(message);
  emit machineChanged();
  // A GPU that has failed is off, and the CPU can take over.
  if (!picture_ || picture_->engine->kind() != BackendKind::Gpu || gpu() != nullptr) return;
  picture_.reset();
  manner_.backend = BackendChoice::Auto;
  askAgain();
}

void LivePreview::markStale(const QString& message) {
  stale_ = true;
  emit failed(message);
}

PictureSpec LivePreview::spec() const {
  return {.frame = document_.frame(),
          .channels = looks().compositeChannels(),
          .limits = limits(),
          .trailFrames = document_.view().tailFrames,
          .cursor = document_.cursor(),
          .withSolids = document_.volumeLayout() != VolumeLayout::Slice};
}

void LivePreview::setMeasured(std::map<std::string, MeasuredLayer> measured) {
  measured_ = std::move(measured);
  emit looksChanged();
}

void LivePreview::forgetSource(const Source& next) {
  const Source* before = requests_.last() ? &requests_.last()->source : nullptr;
  const bool sameFile = before != nullptr && before->info().location == next.info().location;
  const bool otherSlice = sameFile && before->z() != next.z();
  const bool otherPosition = sameFile && before->info().position != next.info().position;
  const bool onlyGrew = document_.following() && sameFile && !otherSlice && !otherPosition &&
                        before->channel() == next.channel() && next.info().hasPlanesLike(before->info());
  stale_ = false;
  if (onlyGrew) return;
  // Moving through slices or positions should not flash.
  if (!otherSlice && !otherPosition) picture_.reset();
  if (!otherSlice || lesser(before->z(), next.z()) < 0) contrast_.startOver();
  contrast_.widen();
  notes_.startOver(next);
  speed_.forgetStages();
  emit pictureChanged();
}

void LivePreview::ask(bool evenIfUnchanged) {
  if (!document_.hasMovie()) return;
  PreviewRequest request{.source = document_.source(),
                         .recipe = document_.usableRecipe(),
                         .shown = document_.shownStages(),
                         .spec = spec(),
                         .selected = document_.selectedStage(),
                         .backend = backend(),
                         .compare = comparing(),
                         .playing = playing(),
                         .workAhead = !quiet() && !document_.following(),
                         .passes = !document_.following(),
                         .seen = document_.view().camera ? seen_ : std::nullopt};
  if (!evenIfUnchanged && requests_.repeats(request)) return;
  if (!requests_.hasLastSource(request)) forgetSource(request.source);
  const bool otherChannels = !requests_.last() || requests_.last()->spec.channels != request.spec.channels;
  requests_.add(request);
  // Histograms need not keep up with playback, but a new layer has no contrast without one.
  request.spec.withDistributions =
      !playing() || otherChannels || !picture_ || outdated() || sinceDistributions_.elapsedMs() >= Ticker::intervalMs;
  if (request.spec.withDistributions) sinceDistributions_ = {};
  if (!behind_) behind_.emplace();
  preview_.request(request);
}

void LivePreview::accept(Picture picture) {
  if (!requests_.ofThisSource(picture.sequence) || (picture_ && !requests_.replaces(picture, *picture_))) return;
  if (picture_) keepTracks(picture, *picture_);
  contrast_.learn(picture);
  picture_ = std::move(picture);
  paintedYet_ = false;
  behind_.reset();
  emit pictureChanged();
}

void LivePreview::accept(const RecipeDetails& details) {
  if (requests_.ofThisSource(details.sequence)) speed_.keep(details);
  if (!requests_.ofThisRecipe(details.sequence)) return;
  for (const std::string& notice : notes_.add(details, document_.source())) emit noticed(qt(notice));
  emit detailsChanged();
}

bool LivePreview::pictureIsNear() const {
  constexpr int nearMs = 15;
  return !playing() && ((behind_ && behind_->elapsedMs() < nearMs) || (picture_ && !paintedYet_));
}

void LivePreview::notePainted(double ms) {
  if (!picture_ || std::exchange(paintedYet_, true)) return;
  speed_.displayMs = ms;
  if (picture_->complete) speed_.paintedAtMs.push_back(speed_.clock.elapsedMs());
  emit painted();
}

bool LivePreview::settled() const {
  return picture_ && picture_->complete && !picture_->provisional && picture_->sequence == requests_.last()->sequence;
}

void LivePreview::autoContrast(const std::string& layer) {
  contrast_.fit(layer);
  document_.changeView([&](ViewSettings& view) { view.layers[layer].contrast.reset(); });
  emit pictureChanged();
}

std::vector<int> LivePreview::readyFrames() const {
  if (!picture_ || outdated() || !picture_->complete) return {};
  return picture_->engine->cache().framesOf(picture_->result.value_or(picture_->raw[picture_->ownChannel]).content);
}

void LivePreview::setBackend(BackendChoice backend) {
  manner_.backend = backend;
  ask();
}

void LivePreview::setComparing(bool comparing) {
  manner_.comparing = comparing;
  speed_.forgetStages();
  ask();
}

void LivePreview::setPlaying(bool playing) {
  manner_.playing = playing;
  ask();
}

void LivePreview::setQuiet(bool quiet) {
  manner_.quiet = quiet;
  if (quiet) emit silenced();
  ask();
}

void LivePreview::setLimits(DisplayLimits limits) {
  manner_.limits = limits;
  ask();
}

}  // namespace cellreel::ui
