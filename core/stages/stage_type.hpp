#pragma once

#include "core/base/table.hpp"
#include "core/stages/analysis.hpp"
#include "core/stages/assay.hpp"
#include "core/stages/outside_program.hpp"

namespace cellreel {

struct StageRun {
  Worker& worker;
  /// Numbers where the recipe has "auto" or a share of a cell.
  const Arguments& arguments;
  const Findings& findings;
  /// The input from `reach` frames before to `reach` after.
  std::vector<Frame> window{};
  /// The frames that parameters of type Stage and Channel name.
  std::map<std::string, Frame> named{};
  int frame = 0;
  /// As in `AnalysisRun`.
  Frame included{};
  int frameCount = 1;
  /// For a stage with `Ports::columns`: the input's `label` and those columns. It has no columns while a pass that they
  /// need has not ended.
  Table measures{};

  /// Nothing where the parameter names none.
  Frame at(const std::string& parameter) const { return named.contains(parameter) ? named.at(parameter) : Frame(); }
  const Frame& input() const { return window[window.size() / 2]; }
  /// The same for one slice of its volumes.
  StageRun onSlice(int z) const;
  template <class Op>
  auto operator()(const Op& op) const {
    return worker.run(op);
  }
};

/// The stage runs `repeats` times, each over `reach` frames to either side of the result before.
struct TimeWindow {
  int reach = 0;
  int repeats = 1;
  /// It needs room for a copy of its frames.
  bool copied = true;
};

/// What else a stage moves by the `Drift` that it yields: nothing, its input's channel, or everything.
enum class Motion { None, OwnChannel, AllChannels };

/// What the engine and the tables must know about a stage's place in a recipe.
enum class Role {
  None,
  /// Its parameter `diameter` is the size that later "0.2 cell" refer to.
  SetsCellSize,
  /// The cells that it drops still cover the ground.
  DropsCells,
  /// It drops cells too, and with them their other parts and the objects in them, wherever these are read later.
  Gates,
  /// Its result is the space between the cells of its input.
  FindsGaps,
  /// It yields a `Tracking`, and renames all labels that share their numbers with its input.
  Tracks,
  /// Its numbers were given elsewhere. A later such stage takes them over where their objects overlap.
  ImportsNumbers,
  /// Once it has its findings, it gives one picture for all frames, so that what follows from that is computed once.
  Holds,
  /// Its findings hold the `GivenBackgrounds` that tables take.
  SetsBackground
};

/// A stage that `SetsCellSize` gives what its estimate rests on in these findings. See `SizeEstimate`.
constexpr const char* coverFinding = "cover";
constexpr const char* countFinding = "objects";

/// Levels by channel.
using GivenBackgrounds = std::map<int, double>;

/// What the user shows a stage in the view, to set it up.
enum class Examples { None, Strokes, Cells, Regions };

/// The kinds that a stage is given, by `inputPort` and by parameter.
using PortKinds = std::map<std::string, Kind>;

struct StageType;

/// Memory in use while a stage runs, beyond its input and output.
struct WorkingMemory {
  int bytesPerPixel = 8;
  /// What does not grow in step with the frame.
  std::size_t (*furtherBytes)(const Arguments&, Size) = nullptr;
};

/// For a stage that reads more than its input, or something else.
struct Ports {
  /// For a stage that starts a branch: what it reads in place of an input. The findings may still be missing.
  std::function<Source(const Source& movie, const Arguments&, const Findings&)> source{};
  /// With a `source`: it finds every channel in `StageRun::named`, under `channelPort`.
  bool allChannels = false;
  /// The measures of its input's cells that it finds in `StageRun::measures`.
  std::function<std::vector<std::string>(const Arguments&)> columns{};
  /// Its analyses read `AnalysisRun::measures`.
  bool tables = false;
  /// The ids of the stages whose columns its assay reads. Their labels are other parts of the same cells.
  std::function<std::vector<std::string>(const Arguments&)> parts{};
  /// It is told which pixels lie within the user's regions.
  bool regions = false;
  /// A costly first step, which its assays and arrows read too, and which only the step's own parameters change. `run`
  /// gets that result as its input, and the stage's input under `inputPort`.
  const StageType* firstStep = nullptr;
  /// `output` holds for grey input only: a mask stays a mask, and labels stay labels.
  bool keepsKind = false;
  /// The port whose labels keep their numbers in the result. If it gives no labels, the stage numbers afresh.
  std::string numbersFrom = inputPort;
  /// Why these inputs make no sense together, or nothing.
  std::function<std::string(const Arguments&, const PortKinds&)> objection{};
};

/// For a stage that moves pixels, or knows places finer than they are.
struct Geometry {
  std::function<Motion(const Arguments&)> motion{};
  /// Where a result of another size lies in its input. Throws if it lies nowhere.
  std::function<Framing(const Arguments&, Size input)> reframe{};
  /// What moves the raw pixels that tables measure, where `run` would mix them.
  const StageType* forMeasuring = nullptr;
  /// The true places of its objects near `centres`.
  std::function<std::vector<Point>(Worker&, const Arguments&, const Frame& input, const std::vector<Point>& centres)>
      locate{};
};

/// For a stage that puts intensities right. Tables take their `corrected_` columns from channels after that.
struct Correction {
  /// It is given a channel's pixels, and that channel's number as the argument `channel`. It gives floats.
  const StageType* step = nullptr;
  /// It corrects all channels, and not only that of its input.
  bool ofAllChannels = false;
};

/// How a stage works on a volume.
enum class OnVolumes {
  /// It runs on each slice, and its analyses see a telling one.
  BySlice,
  Whole,
  /// It gains the parameter `acrossParameter`, by which the user chooses.
  Either,
  Never
};
constexpr const char* acrossParameter = "across";

struct VolumeForm {
  /// By default a filter works slice by slice, and a stage that numbers cells or has assays refuses volumes.
  std::optional<OnVolumes> runs{};
  /// For a stage that takes the whole volume: in pixels, how far away the voxels lie that one result depends on. It can
  /// then run in blocks.
  std::function<double(const Arguments&)> reach{};
};

/// What the window offers for a stage, besides its controls and its result.
struct Display {
  /// The grey values to mark on the input's histogram.
  std::function<std::vector<double>(const StageRun&)> marks{};
  /// Sets the values that put the mark where the user has dragged it.
  std::function<void(Arguments&, double value)> moveMark{};
  std::function<Overlay(const OverlayRun&)> overlay{};
  /// If there are any, the view draws them over the movie in place of the result.
  std::function<std::vector<Arrow>(Worker&, const Arguments&, const Frame& firstStep, Size)> arrows{};
  Examples learnsFrom = Examples::None;
  /// The times to mark in the timeline and in plots: in seconds, or in frames for a movie without times.
  std::function<std::vector<double>(const Arguments&, const MovieInfo&)> stimuli{};
};

/// How much of a stage's findings serves other movies, and outlasts an edit.
struct Reuse {
  /// Sets values that give the same result without the findings, where these are more than a number for an "auto".
  std::function<void(Arguments& settled, const Findings&)> freeze{};
  /// Stands for the findings that one frame depends on. It is empty where that frame passes unchanged.
  std::function<Key(const Findings&, int frame)> keyAt{};
  /// What they keep, such as a model, holds no places, so that the stage can run on a part of the frame.
  bool anywhereInTheFrame = false;
};

/// Everything that the program knows about a kind of stage. Controls, help, checks and cache keys derive from it.
struct StageType {
  std::string name;
  std::string title;
  std::string family;
  /// One line.
  std::string help;
  std::string definition;
  /// The kinds of its input. There are none for a stage with `Ports::source`.
  std::vector<Kind> accepts{};
  /// Nothing where the input's type is kept.
  std::optional<PixelType> output{};
  std::vector<Parameter> parameters{};
  /// Without it, the input passes unchanged.
  std::function<Frame(const StageRun&)> run{};

  // A simple stage ends here.
  std::function<TimeWindow(const Arguments&)> window{};
  WorkingMemory scratch{};
  std::vector<Analysis> analyses{};
  /// Why these values make no sense together, or nothing.
  std::function<std::string(const Arguments&)> objection{};
  Role role = Role::None;
  std::vector<Assay> assays{};
  Ports ports{};
  Geometry geometry{};
  Correction correction{};
  Display display{};
  Reuse reuse{};
  /// For a stage that leaves its work to a program of the user's.
  const OutsideProgram* program = nullptr;
  VolumeForm volumes{};

  /// Never `Either`.
  OnVolumes onVolumes(const Arguments& arguments) const;
  /// `run`, for each slice if need be.
  Frame runOn(const StageRun& whole) const;
  /// It reads a source of its own, and nothing of the stages before it.
  bool readsOnlyItsSource() const { return ports.source && !ports.allChannels; }
  bool classifies() const { return display.learnsFrom == Examples::Strokes || display.learnsFrom == Examples::Cells; }
  PixelType outputFor(PixelType input) const {
    return ports.keepsKind && kindOf(input) != Kind::Grey ? input : output.value_or(input);
  }
  const Parameter* parameter(std::string_view parameterName) const;
  Arguments defaults() const;
};

inline std::string channelPort(int channel) {
  return "channel " + std::to_string(channel);
}

const std::vector<StageType>& stageTypes();
const StageType* findStageType(std::string_view name);

/// "grey frames", "a mask" or "labels".
std::string nameOf(Kind kind);

}  // namespace cellreel
