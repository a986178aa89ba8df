#pragma once

#include <set>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/key.hpp"
#include "core/base/point.hpp"
#include "core/compute/frame.hpp"
#include "core/compute/section.hpp"
#include "core/formats/roi/shape.hpp"

namespace cellreel {

struct Region {
  /// Otherwise it is left out.
  bool includes = false;
  std::vector<Point> corners;
  bool operator==(const Region&) const = default;
};

enum class EditKind { Delete, Merge, Split, Paint, Outline, Erase, Break, Join, Parent, Death, Alive };

/// A correction. It names cells by where they are, so that it outlives a change of the labels.
struct Edit {
  EditKind kind = EditKind::Delete;
  int frame = 0;
  /// The cells to delete or merge, the ends of a cut, a stroke, or the corners of a whole cell. For tracks, a cell in
  /// `frame` and one in `otherFrame`; the first is the daughter.
  std::vector<Point> points;
  int otherFrame = 0;
  /// Of the brush or the eraser. In a volume, an outline's cell reaches so far to either side of it.
  double radius = 0;
  /// For what was drawn in a volume: the axis across its section. An outline may have corners in several sections.
  std::optional<Axis> across{};

  bool removes() const { return kind == EditKind::Delete || kind == EditKind::Erase; }
  bool isDrawn() const { return kind >= EditKind::Split && kind <= EditKind::Erase; }
  bool changesTracks() const { return kind >= EditKind::Break; }
  bool namesTwoFrames() const { return kind == EditKind::Join || kind == EditKind::Parent; }
  bool operator==(const Edit&) const = default;
};

/// A place in one frame.
struct Sighting {
  int frame = 0;
  Point place;

  bool operator==(const Sighting&) const = default;
};

/// What the user has drawn on one movie, in that movie's pixels.
struct Markup {
  std::vector<Region> regions;
  std::set<int> badFrames;
  /// In the order made.
  std::vector<Edit> edits;
  /// They change no result of the recipe.
  std::vector<Shape> shapes{};
  /// The doubtful cells that the user has found to be right. They change no result either.
  std::vector<Sighting> accepted{};

  /// Under a name that no other has.
  void add(Shape shape);
  bool empty() const { return *this == Markup(); }
  bool operator==(const Markup&) const = default;
};

/// The mask of the pixels that count, in host memory: within any region that includes, or anywhere if none does, and
/// outside all others.
Frame includedPixels(const std::vector<Region>& regions, const Framing& framing);
/// The same edit in the pixels of a cropped or resampled frame.
Edit framed(Edit edit, const Framing& framing);

Key keyOf(const std::vector<Region>& regions);
Key keyOf(const std::vector<Edit>& edits);

/// "split in frame 12 at 40, 33"
std::string textOf(const Edit& edit);
std::string nameOf(ShapeKind kind);

Json toJson(const Markup& markup);
Markup markupFromJson(const Json& json);

}  // namespace cellreel
