#include "ui/state/follower.hpp"

#include "core/base/stopwatch.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

std::vector<MovieMeasures> measuresOf(const LiveFindings& findings) {
  std::vector<MovieMeasures> stages;
  stages.reserve(findings.stages.size());
  for (const MovieTables& stage : findings.stages)
    stages.push_back({stage.id, stage.rates, stage.cells, stage.frames, {}, nullptr, {0}, findings.check.unfit});
  return stages;
}

}  // namespace

Follower::Follower(Document& document, LivePreview& preview, Results& results, Inspector& inspector)
    : document_(document), preview_(preview), results_(results), inspector_(inspector) {
  connect(&task_, &Task::failed, this, &Follower::failed);
  for (const auto change : {&Document::followingChanged, &Document::movieChanged})
    connect(&document, change, this, [this] {
      framesWarnedOf_ = 0;
      restart();
    });
  connect(&document, &Document::recipeChanged, this, [this] {
    if (document_.following() && document_.usableRecipe() != recipe_) restart();
  });
  connect(&preview, &LivePreview::ticked, this, &Follower::showNews);
}

void Follower::restart() {
  task_.cancel();
  news_.reset();
  if (!document_.following()) return;
  recipe_ = document_.usableRecipe();
  const MovieChoice& movie = document_.movie();
  const Source& source = document_.source();
  const FollowRequest request{
      movie.location, movie.options, recipe_, {source.channel(), source.z()}, preview_.backend()};
  task_.restart([this, request](const Task::Run& run) { follow(request, run); });
}

void Follower::follow(const FollowRequest& request, const Task::Run& run) {
  constexpr double betweenNewsMs = 300;
  Stopwatch sinceNews;
  const auto send = [&](const LiveFindings& findings) {
    run.deliver([this, news = std::make_shared<const LiveFindings>(findings)] { news_ = news; });
    sinceNews = {};
  };
  const auto sendNowAndThen = [&](const LiveFindings& findings, int /*frame*/) {
    if (sinceNews.elapsedMs() > betweenNewsMs) send(findings);
  };
  bool hasBegun = false;
  const auto warnAfresh = [&](const Source& /*firstFrames*/) {
    if (std::exchange(hasBegun, true)) run.deliver([this] { framesWarnedOf_ = 0; });
  };
  const auto tell = [&](const std::string& notice) { run.deliver([this, notice] { emit warned(qt(notice)); }); };
  followRecording(preview_.engines(), request, {warnAfresh, sendNowAndThen, send, tell}, run.stop);
}

void Follower::showNews() {
  const bool drawn = preview_.picture() != nullptr && preview_.picture()->complete && !preview_.outdated();
  if (!news_ || !(drawn || preview_.idle())) return;
  const auto news = std::exchange(news_, {});
  if (std::exchange(shown_, news->movie) != news->movie) document_.grow(Source(news->movie));
  results_.showSoFar(measuresOf(*news));
  inspector_.showSoFar(news->check);
  for (; framesWarnedOf_ < news->frames; ++framesWarnedOf_)
    for (const std::string& warning : news->warningsAt(framesWarnedOf_)) emit warned(qt(warning));
}

}  // namespace cellreel::ui
