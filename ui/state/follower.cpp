#include "ui/state/follower.hpp"

#include "core/engine/backend_choice.hpp"
#include "core/formats/live/growing_movie.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

std::vector<MovieMeasures> measuresOf(const LiveFindings& findings) {
  std::vector<MovieMeasures> stages;
  stages.reserve(findings.stages.size());
  for (const auto& [id, rates, tables] : findings.stages)
    stages.push_back({id, rates, tables.cells, tables.frame, {}, nullptr, {0}, findings.check.unfit});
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
  runner_.submit([this, movie = document_.movie(), recipe = recipe_, source = document_.source(),
                  backend = preview_.backend()](const std::stop_token& stop) {
    follow(movie, recipe, {source.channel(), source.z()}, backend, stop);
  });
}

void Follower::follow(const MovieChoice& movie, const Recipe& recipe, Selection selection, BackendChoice backend,
                      const std::stop_token& stop) {
  constexpr double betweenNewsMs = 300;
  GrowingMovie recording(movie.location, movie.options);
  std::optional<LiveAnalysis> analysis;
  while (const auto longer = recording.waitForMore(HUGE_VAL, stop)) {
    if (!analysis)
      analysis.emplace(chooseEngine(preview_.engines(), backend, recipe, longer->info().size), recipe, selection, stop);
    const auto send = [&](const std::string& problem) {
      post(this, [this, stop, news = std::make_shared<const News>(News{longer, analysis->findings(), problem})] {
        if (!stop.stop_requested()) news_ = news;
      });
    };
    Stopwatch sinceNews;
    send(analysis->catchUp(longer, [&](int /*frame*/) {
      if (sinceNews.elapsedMs() < betweenNewsMs) return;
      send({});
      sinceNews = {};
    }));
  }
}

void Follower::showNews() {
  const bool drawn = preview_.picture() != nullptr && preview_.picture()->complete && !preview_.outdated();
  if (!news_ || !(drawn || preview_.idle())) return;
  const auto news = std::exchange(news_, {});
  if (std::exchange(shown_, news->movie) != news->movie) document_.grow(Source(news->movie));
  results_.showSoFar(measuresOf(news->findings));
  inspector_.showSoFar(news->findings.check);
  for (; framesWarnedOf_ < news->findings.frames; ++framesWarnedOf_)
    for (const std::string& warning : news->findings.warningsAt(framesWarnedOf_)) emit warned(qt(warning));
  if (std::exchange(problem_, news->problem) != news->problem && !problem_.empty()) emit warned(qt(problem_));
}

}  // namespace cellreel::ui
