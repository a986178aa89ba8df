#pragma once

#include <functional>

#include "core/base/cache.hpp"
#include "core/base/table.hpp"
#include "core/compute/framing.hpp"
#include "core/compute/worker.hpp"
#include "core/formats/source.hpp"
#include "core/methods/markup/markup.hpp"
#include "core/stages/assay.hpp"
#include "core/stages/parameter.hpp"

namespace cellreel {

/// The part of the work on a frame that must follow the order of the frames.
using Delivery = std::function<void()>;

struct AnalysisRun {
  Worker& worker;
  const Arguments& arguments;
  /// What its earlier analyses found.
  const Findings& known;
  /// The movie, with the recipe's own channel.
  const Source& source;
  int frameCount;
  /// Of the stage's input.
  Framing framing;
  /// The stage's input at any frame. Rising order is the fastest.
  std::function<Frame(int frame)> input;
  /// The fastest way through many rising frames. `prepare` runs on several threads, each with its own worker, and its
  /// deliveries on the caller's.
  std::function<void(const std::vector<int>& frames,
                     const std::function<Delivery(Worker&, int frame, const Frame& input)>& prepare)>
      forEachInput;
  /// As `input`, for a parameter that names a stage or a channel; nothing if it names none.
  std::function<Frame(const std::string& parameter, int frame)> named;
  /// Any channel's source frame, after earlier drift correction.
  std::function<Frame(int channel, int frame)> channel;
  std::function<void(double share)> report;
  /// False for a frame that is missing or marked as bad, whose input is a neighbour's.
  std::function<bool(int frame)> has;
  /// Equal where the input at a frame is, for keys into `tables`.
  std::function<Key(int frame)> contentOf;
  Cache& tables;
  /// For a stage that honours regions, the mask of the pixels that count; nothing means all.
  Frame included;
  /// The user's corrections, in the movie's pixels, for a stage that tracks.
  const std::vector<Edit>& edits;
  /// No stage has filtered the input.
  bool inputIsRaw = false;
  /// For a stage that tracks: the true places of the objects with these centres, if their own stage can `locate` them.
  std::function<std::vector<Point>(int frame, const std::vector<Point>& centres)> locate{};

  /// The fixed frames that "auto" values come from, whatever range is exported.
  std::vector<int> sampleFrames() const {
    if (frameCount < 3) return {0};
    return {frameCount / 6, frameCount / 2, frameCount * 5 / 6};
  }
};

enum class Reading { FewFrames, WholeMovie };

/// A look at a stage's input that must end before the stage's result is final.
struct Analysis {
  std::string name;
  /// A whole-movie pass runs in the background, and until it ends the stage runs without its findings.
  Reading reading = Reading::FewFrames;
  /// The parameters that the findings depend on.
  std::vector<std::string> parameters;
  std::function<bool(const Arguments&)> needed;
  std::function<Findings(const AnalysisRun&)> run;
  /// Makes the result of its own type again from the rest of the findings, so that these can be kept on disk.
  std::function<void(Findings&)> restore{};
};

struct StageRun {
  Worker& worker;
  /// Numbers where the recipe has "auto" or a share of a cell.
  const Arguments& arguments;
  const Findings& findings;
  /// The input from `reach` frames before to `reach` after.
  std::vector<Frame> window;
  /// The frames that parameters of type Stage and Channel name.
  std::map<std::string, Frame> named;
  int frame = 0;
  /// As in `AnalysisRun`.
  Frame included{};
  int frameCount = 1;

  const Frame& input() const { return window[window.size() / 2]; }
  template <class Op>
  auto operator()(const Op& op) const {
    return worker.run(op);
  }
};

/// Among the findings of a stage that has `columnsRead`, unless a pass that they need has not ended.
struct MeasuredInput {
  /// The column `label` of the input's table in the run's frame, and then the columns that the stage reads.
  std::function<Table(const StageRun&)> table;
};

/// The stage runs `passes` times, each over `reach` frames to either side of the pass before.
struct TimeWindow {
  int reach = 0;
  int passes = 1;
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
  ImportsNumbers
};

/// A stage that `SetsCellSize` gives what its estimate rests on in these findings. See `SizeEstimate`.
constexpr const char* coverFinding = "cover";
constexpr const char* countFinding = "objects";

/// What the user shows a stage in the view, to set it up.
enum class Examples { None, Strokes, Cells, Regions };

/// The kinds that a stage is given, by `inputPort` and by parameter.
using PortKinds = std::map<std::string, Kind>;

/// Everything that the program knows about a kind of stage. Controls, help, checks and cache keys derive from it.
struct StageType {
  std::string name;
  std::string title;
  std::string family;
  /// One line.
  std::string help;
  std::string definition;
  /// The kinds of its input. There are none for a stage with a `source`.
  std::vector<Kind> accepts;
  /// Nothing where the input's type is kept.
  std::optional<PixelType> output;
  std::vector<Parameter> parameters;
  /// Without it, the input passes unchanged.
  std::function<Frame(const StageRun&)> run;
  std::function<TimeWindow(const Arguments&)> window{};
  /// Memory in use while it runs, beyond its input and output.
  int scratchBytesPerPixel = 8;
  std::vector<Analysis> analyses{};
  /// The grey values to mark on the input's histogram.
  std::function<std::vector<double>(const StageRun&)> marks{};
  /// Sets the values that put the mark where the user has dragged it.
  std::function<void(Arguments&, double value)> moveMark{};
  /// Why these values make no sense together, or nothing.
  std::function<std::string(const Arguments&)> objection{};
  std::function<Motion(const Arguments&)> motion{};
  /// It is told which pixels lie within the user's regions.
  bool honoursRegions = false;
  /// Sets values that give the same result without the findings, where these are more than a number for an "auto".
  std::function<void(Arguments& settled, const Findings&)> freeze{};

  /// `output` holds for grey input only: a mask stays a mask, and labels stay labels.
  bool keepsKind = false;
  /// Why these inputs make no sense together, or nothing.
  std::function<std::string(const Arguments&, const PortKinds&)> kindObjection{};
  /// The port whose labels keep their numbers in the result. If it gives no labels, the stage numbers afresh.
  std::string numbersFrom = inputPort;
  Role role = Role::None;
  /// For a stage that starts a branch: what it reads in place of an input. The findings may still be missing.
  std::function<Source(const Source& movie, const Arguments&, const Findings&)> source{};
  /// For a stage whose findings differ by frame: stands for those that one frame depends on. It is empty
  /// where that frame passes unchanged.
  std::function<Key(const Findings&, int frame)> keyAt{};
  std::vector<Assay> assays{};
  std::function<Overlay(const OverlayRun&)> overlay{};
  /// Further memory in use while it runs, which does not grow in step with the frame.
  std::function<std::size_t(const Arguments&, Size)> scratchBytes{};
  /// For a stage whose result has another size: where that lies in its input. Throws if it lies nowhere.
  std::function<Framing(const Arguments&, Size input)> reframe{};
  /// What moves the raw pixels that tables measure, where `run` would mix them.
  const StageType* forMeasuring = nullptr;
  /// For a stage that goes by the measures of its input's cells: the columns, which it finds in a `MeasuredInput`.
  std::function<std::vector<std::string>(const Arguments&)> columnsRead{};
  /// For a stage with a `source`: it finds every channel in `StageRun::named`, under `channelPort`.
  bool readsAllChannels = false;
  Examples learnsFrom = Examples::None;
  /// A costly first step, which its assays and arrows read too, and which only the step's own parameters change. `run`
  /// gets that result as its input, and the stage's input under `inputPort`.
  const StageType* groundwork = nullptr;
  /// If there are any, the view draws them over the movie in place of the result.
  std::function<std::vector<Arrow>(Worker&, const Arguments&, const Frame& groundwork, Size)> arrows{};

  /// For a stage whose objects have places finer than their pixels: those near `centres` in its input.
  std::function<std::vector<Point>(Worker&, const Arguments&, const Frame& input, const std::vector<Point>& centres)>
      locate{};

  /// It reads a source of its own, and nothing of the stages before it.
  bool readsOnlyItsSource() const { return source && !readsAllChannels; }
  bool classifies() const { return learnsFrom == Examples::Strokes || learnsFrom == Examples::Cells; }
  PixelType outputFor(PixelType input) const {
    return keepsKind && kindOf(input) != Kind::Grey ? input : output.value_or(input);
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
