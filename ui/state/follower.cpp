#include "ui/state/follower.hpp"

#include "core/base/stopwatch.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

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
    : document_(document),
      preview_(preview),
      results_(results),
      inspector_(inspector),
      runner_([this](const std::string& message) { post(this, [this, message] { emit failed(qt(message)); }); }) {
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
  runner_.cancel();
  news_.reset();
  if (!document_.following()) return;
  recipe_ = document_.usableRecipe();
  const MovieChoice& movie = document_.movie();
  const Source& source = document_.source();
  const FollowRequest request{
      movie.location, movie.options, recipe_, {source.channel(), source.z()}, preview_.backend()};
  runner_.submit([this, request](const std::stop_token& stop) { follow(request, stop); });
}

void Follower::follow(const FollowRequest& request, const std::stop_token& stop) {
  constexpr double betweenNewsMs = 300;
  const auto onTheWindowsThread = [&](const auto& work) {
    post(this, [stop, work] {
      if (!stop.stop_requested()) work();
    });
  };
  Stopwatch sinceNews;
  const auto send = [&](const LiveFindings& findings) {
    onTheWindowsThread([this, news = std::make_shared<const LiveFindings>(findings)] { news_ = news; });
    sinceNews = {};
  };
  const auto sendNowAndThen = [&](const LiveFindings& findings, int /*frame*/) {
    if (sinceNews.elapsedMs() > betweenNewsMs) send(findings);
  };
  bool hasBegun = false;
  const auto warnAfresh = [&](const Source& /*firstFrames*/) {
    if (std::exchange(hasBegun, true)) onTheWindowsThread([this] { framesWarnedOf_ = 0; });
  };
  const auto tell = [&](const std::string& notice) { onTheWindowsThread([this, notice] { emit warned(qt(notice)); }); };
  followRecording(preview_.engines(), request, {warnAfresh, sendNowAndThen, send, tell}, stop);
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
