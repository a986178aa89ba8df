#pragma once

#include "core/jobs/session/picture.hpp"

namespace cellreel {

/// The automatic contrast of each layer, by name. It holds still while the frames change, or playback would flicker.
class AutoContrast {
 public:
  const std::map<std::string, Contrast>& all() const { return shown_; }
  std::shared_ptr<const Distribution> distributionOf(const std::string& layer) const {
    return latest_.contains(layer) ? latest_.at(layer) : nullptr;
  }

  void learn(const Picture& picture) {
    // A glimpse sets only a contrast that is missing, or the whole frame would change it again.
    const auto counts = [&](const Layer& layer) { return !picture.glimpse || !shown_.contains(layer.name); };
    for (const Layer& layer : picture.raw)
      if (counts(layer)) learn(layer, {});
    if (picture.result && counts(*picture.result)) learn(*picture.result, picture.result->content);
  }
  /// To the frame that was seen last.
  void fit(const std::string& layer) {
    if (latest_.contains(layer)) shown_[layer] = latest_.at(layer)->automatic;
  }
  void startOver() { fittedTo_.clear(); }
  /// Slices share a contrast, which the next picture widens to suit it too.
  void widen() {
    for (const auto& [layer, content] : fittedTo_) toWiden_.insert(layer);
  }

 private:
  void learn(const Layer& layer, Key content) {
    if (!layer.distribution) return;
    latest_[layer.name] = layer.distribution;
    if (!fittedTo_.contains(layer.name) || fittedTo_[layer.name] != content) fit(layer.name);
    fittedTo_[layer.name] = content;
    const Contrast own = layer.distribution->automatic;
    Contrast& shown = shown_[layer.name];
    if (toWiden_.erase(layer.name) > 0) shown = {lesser(shown.low, own.low), greater(shown.high, own.high)};
  }

  std::map<std::string, Contrast> shown_;
  std::map<std::string, std::shared_ptr<const Distribution>> latest_;
  std::map<std::string, Key> fittedTo_;
  std::set<std::string> toWiden_;
};

}  // namespace cellreel
