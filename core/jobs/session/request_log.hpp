#pragma once

#include "core/jobs/session/preview_work.hpp"

namespace cellreel {

/// Numbers the view's requests, and tells by that number whether an answer is still of use.
class RequestLog {
  static auto contentOf(const PreviewRequest& of) {
    return std::tie(of.recipe.stages, of.recipe.measure, of.recipe.intensities, of.recipe.markup, of.recipe.allPixels,
                    of.shown, of.backend);
  }
  static auto mannerOf(const PreviewRequest& of) {
    return std::tie(of.spec.frame, of.spec.channels, of.spec.limits, of.spec.trailFrames, of.spec.cursor,
                    of.spec.withSolids, of.selected, of.compare, of.playing, of.workAhead, of.passes);
  }

 public:
  const std::optional<PreviewRequest>& last() const { return last_; }
  bool repeats(const PreviewRequest& request) const {
    return hasLastRecipe(request) && mannerOf(*last_) == mannerOf(request);
  }
  bool hasLastSource(const PreviewRequest& request) const {
    return last_ && last_->source.identity() == request.source.identity();
  }
  /// Gives the request its number.
  void add(PreviewRequest& request) {
    request.sequence = last_ ? last_->sequence + 1 : 1;
    if (!hasLastSource(request)) sourceSince_ = request.sequence;
    if (!hasLastRecipe(request)) recipeSince_ = request.sequence;
    last_ = request;
  }

  bool ofThisSource(u64 sequence) const { return sequence >= sourceSince_; }
  bool ofThisRecipe(u64 sequence) const { return sequence >= recipeSince_; }
  /// Whether a picture is news, beside the one on view.
  bool replaces(const Picture& picture, const Picture& shown) const {
    const bool sameFrame = picture.frame == shown.frame;
    if (picture.glimpse) return picture.sequence >= shown.sequence;
    if (sameFrame && picture.complete && !shown.complete) return true;
    const bool takesAway = ofThisSource(shown.sequence) && sameFrame && !picture.complete && shown.complete;
    return !takesAway && picture.sequence > shown.sequence;
  }

 private:
  bool hasLastRecipe(const PreviewRequest& request) const {
    return hasLastSource(request) && contentOf(*last_) == contentOf(request);
  }

  std::optional<PreviewRequest> last_;
  u64 sourceSince_ = 0;
  u64 recipeSince_ = 0;
};

}  // namespace cellreel
