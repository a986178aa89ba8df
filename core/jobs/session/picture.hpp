#pragma once

#include "core/compute/section.hpp"
#include "core/engine/part_of_a_frame.hpp"
#include "core/jobs/session/distribution.hpp"

namespace cellreel {

/// What the view knows about one labelled cell. Places are in the movie's pixels.
struct CellMark {
  u32 label = 0;
  Point centre;
  /// Decides its colour. It stays when other cells change.
  Point anchor;
  /// The one that is drawn. It is its label, unless tracking is running again.
  u32 number = label;
  /// Its recent path, from now back.
  std::vector<Point> trail{};
  /// From 0, in a layer that has classes.
  std::optional<int> ofClass{};
  double certainty = 1;
  /// That of a ball with its volume; 0 in a flat frame.
  double radius = 0;
};

struct Layer {
  /// The key of its style in `ViewSettings::layers`.
  std::string name;
  /// Changes with anything but the frame that changes the pixels.
  Key content;
  Frame frame;
  /// What goes into the textures: the sections of `frame` by `Axis`, shrunk or downloaded if the display needs that. A
  /// flat frame has only the first.
  std::array<Frame, 3> shown{};
  int shrink = 1;
  /// A volume for the rendered view, likewise.
  Frame solid{};
  std::shared_ptr<const Distribution> distribution{};
  /// A channel that this frame lacks.
  bool missing = false;
  /// Of a raw layer.
  int channel = 0;
  /// Of labels, in their order.
  std::shared_ptr<const std::vector<CellMark>> cells{};
  std::vector<std::string> classNames{};
};

/// Everything that the view draws for one frame. Its layers always belong to that one frame.
struct Picture {
  /// The number of the request that it answers.
  u64 sequence = 0;
  int frame = 0;
  /// Where its pixels lie in the movie's.
  Framing framing;
  /// As in `PictureSpec`.
  Point cursor;
  /// The channel that the shown stage was made from, and the others of a composite.
  std::vector<Layer> raw;
  /// The index in `raw` of that channel.
  int ownChannel = 0;
  /// The first channels are red, green and blue.
  bool colour = false;
  std::optional<Layer> result;
  /// The other measured stages, and what stages draw over the cells.
  std::vector<Layer> outlines;
  /// In the movie's pixels. They stand in place of the result.
  std::vector<Arrow> arrows;
  /// The rings around the pixels without specimen, or null.
  std::shared_ptr<const std::vector<std::vector<Point>>> leftOut;
  /// False for a raw frame or a glimpse, which stand in until the result is ready.
  bool complete = false;
  /// It holds only what is on screen, and was computed from that alone.
  bool glimpse = false;
  bool provisional = false;
  /// The frame was never acquired. Its layers hold a neighbour's pixels, and must not be shown.
  bool missing = false;
  /// The user has marked the frame as bad, and it has no result.
  bool bad = false;
  Engine* engine = nullptr;

  /// The masks and labels: the result first, if it is one.
  std::vector<const Layer*> overlays() const;
};

/// What the display can take.
struct DisplayLimits {
  bool takesDeviceFrames = false;
  int largestSide = 4096;
  bool operator==(const DisplayLimits&) const = default;
};

struct PictureSpec {
  int frame = 0;
  /// Those of a composite, in order.
  std::vector<int> channels{};
  DisplayLimits limits{};
  bool withDistributions = true;
  /// Only the source frames, as the stages move them.
  bool rawOnly = false;
  int trailFrames = 0;
  /// Of a volume: where its sections meet, in the movie's pixels and slices, and whether it is rendered too.
  Point cursor{};
  bool withSolids = false;
  bool operator==(const PictureSpec&) const = default;
};

struct MadePicture {
  Picture picture;
  Evaluation evaluation;
  std::optional<double> downloadMs;
};

std::string channelLayerName(int channel);
std::string stageLayerName(const std::string& id);
/// Shows the last stage of the plan. With a `part`, the picture is a glimpse.
MadePicture makePicture(Lane& lane, const Plan& plan, const PictureSpec& spec, PartOfAFrame* part = nullptr);
/// While tracking runs again, the cells that lie where they did in `before` keep their colours, numbers and trails.
void keepTracks(Picture& picture, const Picture& before);

/// One pixel's value. It waits for the backend, so it is not for the interface thread.
double valueAt(Worker& worker, const Frame& frame, int x, int y);

}  // namespace cellreel
