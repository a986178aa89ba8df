#pragma once

#include "core/engine/binding.hpp"
#include "core/jobs/session/project.hpp"

namespace cellreel {

/// A histogram coarse enough to draw.
struct Distribution {
  Contrast span;
  std::vector<double> counts;
  /// Clips a thousandth of the pixels at each end.
  Contrast automatic;
};

struct Layer {
  /// The key of its style in `ViewSettings::layers`.
  std::string name;
  /// Changes with anything but the frame that changes the pixels.
  Key chain;
  Frame frame;
  /// What goes into the texture: `frame`, shrunk or downloaded if the display needs that.
  Frame shown;
  int shrink = 1;
  std::shared_ptr<const Distribution> distribution;
  /// A channel that this frame lacks.
  bool missing = false;
};

/// Everything that the view draws for one frame. Its layers always belong to that one frame.
struct Picture {
  /// The number of the request that it answers.
  u64 sequence = 0;
  int frame = 0;
  Size size;
  /// The channel that the shown stage was made from, or every channel of a composite.
  std::vector<Layer> raw;
  /// The index in `raw` of that channel.
  int ownChannel = 0;
  /// The first channels are red, green and blue.
  bool colour = false;
  std::optional<Layer> result;
  /// The other measured stages, and what stages draw over the cells.
  std::vector<Layer> outlines;
  std::vector<Trail> trails;
  /// The rings around the pixels without specimen, or null.
  std::shared_ptr<const std::vector<std::vector<Point>>> leftOut;
  /// False for a raw frame that stands in until the result is ready.
  bool complete = false;
  bool provisional = false;
  /// The frame was never acquired. Its layers hold a neighbour's pixels, and must not be shown.
  bool missing = false;
  /// The user has marked the frame as bad, and it has no result.
  bool bad = false;
  Engine* engine = nullptr;
};

/// What the display can take.
struct DisplayLimits {
  bool takesDeviceFrames = false;
  int largestSide = 4096;
  bool operator==(const DisplayLimits&) const = default;
};

struct PictureSpec {
  int frame = 0;
  /// The number of stages whose result is shown.
  int shown = 0;
  bool composite = false;
  DisplayLimits limits;
  bool withDistributions = true;
  /// Only the source frames, as those stages move them.
  bool rawOnly = false;
  int trailFrames = 0;
  bool operator==(const PictureSpec&) const = default;
};

struct MadePicture {
  Picture picture;
  Evaluation evaluation;
  std::optional<double> downloadMs;
};

/// The most channels that a composite mixes.
constexpr int maxCompositeChannels = 8;

std::string channelLayerName(int channel);
std::string stageLayerName(const std::string& id);
MadePicture makePicture(Lane& lane, Plan& plan, const PictureSpec& spec);
std::shared_ptr<const Distribution> distributionOf(Worker& worker, const Frame& frame);

/// One pixel's value. It waits for the backend, so it is not for the interface thread.
double valueAt(Worker& worker, const Frame& frame, int x, int y);

}  // namespace cellreel
