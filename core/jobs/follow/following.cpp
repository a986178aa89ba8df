#include "core/jobs/follow/following.hpp"

#include "core/engine/plan_facts.hpp"
#include "core/formats/live/growing_movie.hpp"

namespace cellreel {
namespace {

class Following {
 public:
  Following(const FollowRequest& request, const FollowListener& listener, std::stop_token stop)
      : request_(request),
        listener_(listener),
        stop_(std::move(stop)),
        recording_(request.location, request.options,
                   [this](const std::string& cause) { tellOnce("Nothing new can be read. " + cause); }) {}

  /// False once the recording has ended.
  bool waitForMore() {
    movie_ = recording_.waitForMore(request_.patienceS, stop_);
    return movie_ != nullptr;
  }
  Size frameSize() const { return movie_->info().size; }

  void analyseToTheEnd(Engine& engine) {
    if (std::exchange(hasTriedAnEngine_, true)) tellOnce(fellBackNotice);
    std::optional<LiveAnalysis> analysis;
    for (bool more = true; more; more = waitForMore()) {
      const bool begins = std::exchange(beginning_, recording_.beginnings()) != recording_.beginnings();
      if (begins) begin();
      if (begins || !analysis) analysis.emplace(engine, request_.recipe, request_.selection, stop_);
      tellHowItIsRead();
      const auto onFrame = [&](int frame) {
        if (frame == framesTold_) listener_.onFrame(analysis->findings(), framesTold_++);
      };
      for (const std::string& notice : analysis->catchUp(movie_, onFrame)) tellOnce(notice);
      listener_.onCaughtUp(analysis->findings());
    }
  }

 private:
  void begin() {
    if (std::exchange(framesTold_, 0) > 0)
      listener_.onNotice("The files now give other frames or channels than before, so the analysis starts again.");
    listener_.onBeginning(Source(movie_));
  }

  void tellHowItIsRead() {
    Selection known;
    // What the user chose may be yet to come, and then the analysis says so.
    if (request_.selection.channel) known.channel = 0;
    if (request_.selection.z) known.z = 0;
    for (const std::string& notice : noticesOf(Source(movie_, known), request_.recipe)) {
      // Its counts change as frames come.
      std::string kind = notice;
      std::erase_if(kind, [](char letter) { return letter >= '0' && letter <= '9'; });
      if (told_.insert(kind).second) listener_.onNotice(notice);
    }
  }

  void tellOnce(const std::string& notice) {
    if (told_.insert(notice).second) listener_.onNotice(notice);
  }

  const FollowRequest& request_;
  const FollowListener& listener_;
  std::stop_token stop_;
  GrowingMovie recording_;
  std::shared_ptr<const Movie> movie_;
  bool hasTriedAnEngine_ = false;
  int beginning_ = -1;
  int framesTold_ = 0;
  std::set<std::string> told_;
};

}  // namespace

void followRecording(Engines& engines, const FollowRequest& request, const FollowListener& listener,
                     const std::stop_token& stop) {
  Following following(request, listener, stop);
  if (!following.waitForMore()) return;
  runOrFallBack(engines, request.backend, request.recipe, following.frameSize(),
                [&](Engine& engine) { following.analyseToTheEnd(engine); });
}

}  // namespace cellreel
