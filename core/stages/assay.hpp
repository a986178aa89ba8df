#pragma once

#include <functional>

#include "core/base/point.hpp"
#include "core/formats/frame_range.hpp"
#include "core/formats/source.hpp"
#include "core/methods/measuring/scene.hpp"
#include "core/stages/findings.hpp"
#include "core/stages/parameter.hpp"

// What a stage adds to the results, beyond its frames.
namespace cellreel {

struct Lineage;

/// `Fronts` is the speed of each of two edges, from the width between them.
enum class RateKind { Growth, Closing, Fronts };

/// A line that is fitted through a column of the table of frames.
struct Rate {
  std::string column;
  RateKind kind = RateKind::Growth;
  /// These lead the names of the rate and of its R² in the summary. Without the second, R² is not reported.
  std::string name;
  std::string fitName{};
  /// As in `Column`.
  bool usual = false;
  /// The column counts cells, so that it rises by chance events.
  bool isCount = false;
};

struct AssayRun {
  Worker& worker;
  const std::string& id;
  const Arguments& arguments;
  const Findings& findings;
  const Lengths& lengths;
  const Source& source;
  int frame;
  /// The cells whose table it adds to. A stage that gives grey frames has none.
  const Scene& scene;
  /// The frames that `Assay::reads` names.
  std::map<std::string, Frame> frames;
  /// What `Assay::claim` gave.
  Frame claimed{};
  /// For `measure`: the number that each cell has in the end, which for tracked cells is its track's.
  std::function<std::vector<u32>()> finalLabels{};
  /// For `measure`: a column of the stage with this id, for each of these cells. See `Ports::parts`.
  std::function<std::vector<double>(const std::string& id, const std::string& column)> ofPart{};
};

/// What an assay's columns follow from.
struct AssaySetting {
  const std::string& id;
  const Arguments& arguments;
  const Findings& findings;
  const Lengths& lengths;
};

struct TrackRun {
  const Arguments& arguments;
  const Findings& findings;
  const MovieInfo& movie;
  FrameRange range;
  /// Null for cells that keep their numbers without being tracked.
  const Lineage* lineage;
};

struct TrackValues {
  /// By label, in the order of `ColumnLists::tracks`. Any beyond those are passed over.
  std::map<u32, std::vector<double>> rows{};
  /// A row for each event of a track, with its `label`; or no columns.
  Table events{};
};

/// The name by which an assay reads its own stage's result.
constexpr const char* resultPort = "result";
constexpr const char* firstStepPort = "first step";

/// Columns for the tables of every measured stage that is made from one port of this stage.
struct Assay {
  /// `resultPort`, or the parameter that names another stage.
  std::string tablesOf = resultPort;
  /// `resultPort`, `firstStepPort`, `inputPort` or such parameters.
  std::vector<std::string> reads{};
  std::function<ColumnLists(const AssaySetting&)> columns;
  /// A mask or labels: pixels outside the cells that are no background either.
  std::function<Frame(const AssayRun&)> claim{};
  /// It comes after the usual measures, whose columns it may read and replace.
  std::function<void(const AssayRun&, const std::vector<MeasuredChannel>&, Columns&)> measure{};
  std::function<std::vector<Rate>(const Lengths&)> rates{};
  /// Its columns for cells depend on the measures of every channel, though their names tell none.
  bool usesAllChannels = false;
  /// For an assay that follows each cell through the movie.
  std::function<TrackValues(const TrackRun&)> ofTracks{};
  /// The word that ends the name of its events' file.
  std::string eventsName{};
};

/// A cell's recent path, in the movie's pixels.
struct Trail {
  u32 label = 0;
  /// Where its track began.
  Point origin;
  std::vector<Point> points;
};

/// A motion in one frame.
struct Arrow {
  Point from;
  Point way;
};

/// What the view draws over the cells.
struct Overlay {
  /// Labels to outline, or nothing.
  Frame outlines{};
  std::vector<Trail> trails{};
};

struct OverlayRun {
  Worker& worker;
  const Arguments& arguments;
  const Findings& findings;
  /// The cells on view.
  Frame labels;
  std::vector<u32> numbers;
  int frame = 0;
  /// How far back trails reach.
  int trailFrames = 0;
};

}  // namespace cellreel
