#include "ui/state/live_preview.hpp"

#include "core/engine/backend_choice.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

constexpr int tickMs = 100;

}  // namespace

LivePreview::LivePreview(Document& document, Engines& engines)
    : document_(document), engines_(engines), errands_(makeListener().failure), preview_(engines, makeListener()) {
  connect(&document, &Document::movieChanged, this,
          [this] { channelMaps_ = usualColourMaps(document_.source().info()); });
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::viewChanged,
                            &Document::frameChanged, &Document::followingChanged})
    connect(&document, change, this, [this] { ask(); });
  connect(&ticker_, &QTimer::timeout, this, &LivePreview::tick);
  ticker_.start(tickMs);
  connect(&watcher_, &QTimer::timeout, this, &LivePreview::watchMovie);
  watcher_.start(10 * tickMs);
  errands_.submit([this](const std::stop_token& /*stop*/) {
    engines_.gpu();
    post(this, [this] {
      gpuKnown_ = true;
      emit machineChanged();
    });
  });
}

PreviewListener LivePreview::makeListener() {
  return {[this](const Picture& picture) { post(this, [this, picture] { accept(picture); }); },
          [this](const ChainDetails& details) { post(this, [this, details] { accept(details); }); },
          [this](const Comparison& comparison) {
            post(this, [this, comparison] {
              if (!comparing_) return;
              speed_.keep(comparison.backend, comparison.times);
              if (comparison.uploadMs) speed_.uploadMs = comparison.uploadMs;
              speed_.comparison = comparison;
            });
          },
          [this](const std::string& task, double share) {
            const int percent = task.empty() ? -1 : static_cast<int>(100 * share);
            if (passPercent_.exchange(percent) == percent && !task.empty()) return;
            post(this, [this, task, percent] {
              emit passMoved(qt(task), percent);
              if (task.empty()) ask(true);
            });
          },
          [this](const std::string& message) {
            post(this, [this, message] {
              emit failed(qt(message));
              emit machineChanged();
              // A GPU that has failed is off, and the CPU can take over.
              if (picture_ && picture_->engine->kind() == BackendKind::Gpu && gpu() == nullptr) {
                picture_.reset();
                backend_ = BackendChoice::Auto;
                ask(true);
              }
            });
          }};
}

PictureSpec LivePreview::spec() const {
  return {document_.frame(),          document_.shownStages(), looks().compositeChannels(), limits_, true, false,
          document_.view().tailFrames};
}

void LivePreview::setMeasured(std::map<std::string, MeasuredLayer> measured) {
  measured_ = std::move(measured);
  emit looksChanged();
}

bool LivePreview::onlyGrew(const Source& next) const {
  const auto choiceOf = [](const Source& of) {
    return std::tuple(of.info().location, of.info().position, of.channel(), of.z());
  };
  return document_.following() && asked_ && choiceOf(asked_->source) == choiceOf(next) &&
         next.info().hasPlanesLike(asked_->source.info());
}

void LivePreview::forgetSource(const Source& next) {
  // Moving through slices or positions should not flash. Slices share a contrast that widens to suit them all.
  const bool sameFile = asked_ && asked_->source.info().location == next.info().location;
  const bool otherSlice = sameFile && asked_->source.z() != next.z();
  const bool otherPosition = sameFile && asked_->source.info().position != next.info().position;
  if (!otherSlice && !otherPosition) picture_.reset();
  if (!otherSlice || lesser(asked_->source.z(), next.z()) < 0) automaticFor_.clear();
  for (const auto& [name, chain] : automaticFor_) toWiden_.insert(name);
  stages_.clear();
  told_ = next.notices();
  speed_.stages.clear();
  speed_.comparison.reset();
  emit pictureChanged();
}

void LivePreview::ask(bool evenIfUnchanged) {
  if (!document_.hasMovie()) return;
  PreviewRequest request{
      document_.source(), document_.usableRecipe(),          spec(), document_.selectedStage(), backend_, comparing_,
      playing_,           !quiet_ && !document_.following(), 0,      !document_.following()};
  if (request.selected >= std::ssize(request.recipe.stages)) request.selected = -1;
  const auto content = [](const PreviewRequest& of) {
    return std::tie(of.recipe.stages, of.recipe.measure, of.recipe.markup, of.recipe.allPixels, of.spec.shown,
                    of.backend);
  };
  const auto manner = [](const PreviewRequest& of) {
    return std::tie(of.spec.frame, of.spec.channels, of.spec.limits, of.spec.trailFrames, of.selected, of.compare,
                    of.playing, of.workAhead, of.passes);
  };
  const bool otherSource = !asked_ || asked_->source.identity() != request.source.identity();
  const bool otherChain = !asked_ || otherSource || content(*asked_) != content(request);
  if (asked_ && !otherChain && !evenIfUnchanged && manner(*asked_) == manner(request)) return;

  request.sequence = ++sequence_;
  if (otherChain) chainSequence_ = sequence_;
  if (otherSource) sourceSequence_ = sequence_;
  if (otherSource && !onlyGrew(request.source)) forgetSource(request.source);
  // Histograms need not keep up with playback, but a new layer has no contrast without one.
  request.spec.withDistributions = !playing_ || !asked_ || asked_->spec.channels != request.spec.channels ||
                                   !picture_ || outdated() || sinceDistributions_.elapsedMs() >= tickMs;
  if (request.spec.withDistributions) sinceDistributions_ = {};
  if (!behind_) behind_.emplace();
  asked_ = request;
  preview_.request(request);
}

void LivePreview::accept(Picture picture) {
  if (picture.sequence < sourceSequence_) return;
  if (picture_) {
    const bool sameFrame = picture.frame == picture_->frame;
    const bool fillsIn = sameFrame && picture.complete && !picture_->complete;
    const bool sameSource = picture_->sequence >= sourceSequence_;
    const bool takesAway = sameSource && sameFrame && !picture.complete && picture_->complete;
    if (takesAway || (!fillsIn && picture.sequence <= picture_->sequence)) return;
    keepTracks(picture, *picture_);
  }
  const auto learn = [&](const Layer& layer, Key chain) {
    if (!layer.distribution) return;
    distributions_[layer.name] = layer.distribution;
    const bool known = automaticFor_.contains(layer.name);
    const Contrast own = layer.distribution->automatic;
    Contrast& shown = automatic_[layer.name];
    if (std::exchange(automaticFor_[layer.name], chain) != chain || !known) shown = own;
    if (toWiden_.erase(layer.name) > 0) shown = {lesser(shown.low, own.low), greater(shown.high, own.high)};
  };
  for (const Layer& layer : picture.raw) learn(layer, {});
  if (picture.result) learn(*picture.result, picture.result->chain);
  picture_ = std::move(picture);
  paintedYet_ = false;
  behind_.reset();
  emit pictureChanged();
}

void LivePreview::accept(const ChainDetails& details) {
  if (details.sequence < sourceSequence_) return;
  for (auto& [key, time] : speed_.stages) time.cached = time.cached || key.second == details.backend;
  speed_.keep(details.backend, details.times);
  if (details.readMs) speed_.readMs = details.readMs;
  if (details.uploadMs) speed_.uploadMs = details.uploadMs;
  if (details.fromView) speed_.downloadMs = details.downloadMs;
  if (details.sequence < chainSequence_) return;
  if (details.selectedInput) selectedDetails_ = details;
  for (const auto& [id, columns] : details.columns) columns_[id] = columns;
  std::vector<std::string> notices = document_.source().notices();
  if (details.fellBack) notices.emplace_back(fellBackNotice);
  for (const auto& stage : details.stages) {
    stages_[stage->id] = stage;
    notices.insert(notices.end(), stage->findings.notices.begin(), stage->findings.notices.end());
  }
  for (const std::string& notice : notices) {
    if (std::ranges::count(told_, notice) > 0) continue;
    told_.push_back(notice);
    emit noticed(qt(notice));
  }
  emit detailsChanged();
}

void LivePreview::watchMovie() {
  // Cached frames would otherwise hide that the movie is gone or has changed.
  if (!picture_ || !document_.hasMovie() || document_.following() || errands_.busy() ||
      staleSequence_ == sourceSequence_)
    return;
  errands_.submit([this, source = document_.source(), frame = picture_->frame, recipe = document_.usableRecipe(),
                   sequence = sourceSequence_](const std::stop_token& /*stop*/) {
    post(this, [this, stamps = stampsOfFilesRead(recipe, source.info())] { noteFileStamps(stamps); });
    try {
      source.requireUnchanged(frame);
    } catch (const Error& error) {
      post(this, [this, sequence, message = QString(error.what())] {
        staleSequence_ = sequence;
        if (sequence == sourceSequence_) emit failed(message);
      });
    }
  });
}

void LivePreview::noteFileStamps(const FileStamps& stamps) {
  if (anyRewritten(std::exchange(fileStamps_, stamps), stamps)) ask(true);
  emit filesSeen(stamps);
}

void LivePreview::tick() {
  // Charts wait for a moment in which they delay no picture.
  constexpr int nearMs = 15;
  const bool pictureIsNear = behind_ && behind_->elapsedMs() < nearMs;
  if (!playing_ && (pictureIsNear || (picture_ && !paintedYet_)) && sinceTick_.elapsedMs() < 2 * tickMs) {
    ticker_.start(2);
    return;
  }
  sinceTick_ = {};
  ticker_.start(tickMs);
  emit ticked();
}

void LivePreview::notePainted(double ms) {
  if (!picture_ || std::exchange(paintedYet_, true)) return;
  speed_.displayMs = ms;
  if (picture_->complete) speed_.paintedAtMs.push_back(speed_.clock.elapsedMs());
  emit painted();
}

bool LivePreview::settled() const {
  return picture_ && picture_->complete && !picture_->provisional && picture_->sequence == sequence_;
}

std::shared_ptr<const Distribution> LivePreview::distributionOf(const std::string& layer) const {
  return distributions_.contains(layer) ? distributions_.at(layer) : nullptr;
}

void LivePreview::autoContrast(const std::string& layer) {
  if (const auto distribution = distributionOf(layer)) automatic_[layer] = distribution->automatic;
  document_.changeView([&](ViewSettings& view) { view.layers[layer].contrast.reset(); });
  emit pictureChanged();
}

std::vector<int> LivePreview::readyFrames() const {
  if (!picture_ || outdated() || !picture_->complete) return {};
  return picture_->engine->cache().framesOf(picture_->result.value_or(picture_->raw[picture_->ownChannel]).chain);
}

std::shared_ptr<const BoundStage> LivePreview::boundStage(const std::string& id) const {
  return stages_.contains(id) ? stages_.at(id) : nullptr;
}

void LivePreview::setBackend(BackendChoice backend) {
  backend_ = backend;
  ask();
}

void LivePreview::setComparing(bool comparing) {
  comparing_ = comparing;
  speed_.comparison.reset();
  speed_.stages.clear();
  ask();
}

void LivePreview::setPlaying(bool playing) {
  playing_ = playing;
  ask();
}

void LivePreview::setQuiet(bool quiet) {
  quiet_ = quiet;
  if (quiet) emit silenced();
  ask();
}

void LivePreview::setLimits(DisplayLimits limits) {
  limits_ = limits;
  ask();
}

}  // namespace cellreel::ui
