#pragma once

#include <functional>

#include "core/base/cache.hpp"
#include "core/compute/worker.hpp"
#include "core/methods/markup/markup.hpp"
#include "core/stages/parameter.hpp"

namespace cellreel {

struct Lineage;

/// What analyses learnt about a movie. It is small, and outlives the frames that it came from.
struct Findings {
  /// A value named like a parameter replaces that parameter's "auto".
  std::map<std::string, double> values;
  /// One number for each frame. The window plots them and exports list them, so their names carry their units.
  std::map<std::string, std::vector<double>> series;
  std::vector<std::string> notices;
  std::shared_ptr<const Lineage> lineage;
  /// In host memory. For a stage that honours regions, the pixels that count; none means all.
  Frame mask;
  /// The corrections that this stage applies, and those of them that found no cell.
  std::vector<Edit> edits;
  std::vector<Edit> unapplied;

  std::size_t bytes() const { return lineage || mask ? SIZE_MAX : 0; }
  Frame maskFor(Worker& worker) const { return mask ? worker.upload(mask) : Frame(); }

  std::optional<double> at(const std::string& name, int frame) const {
    const auto found = series.find(name);
    return found == series.end() ? std::nullopt : std::optional(found->second.at(frame));
  }
};

struct AnalysisRun {
  Worker& worker;
  const Arguments& arguments;
  int frameCount;
  int channelCount;
  /// The stage's input at any frame. Rising order is the fastest.
  std::function<Frame(int frame)> input;
  /// Any channel's source frame, after earlier drift correction.
  std::function<Frame(int channel, int frame)> channel;
  std::function<void(double share)> report;
  /// What the stage has been given so far.
  const Findings& known;
  /// False for a frame that is missing or marked as bad, whose input is a neighbour's.
  std::function<bool(int frame)> has;
  /// Equal where the input at a frame is, for keys into `memo`.
  std::function<std::string(int frame)> contentOf;
  Cache& memo;
  Size size;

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
};

struct StageRun {
  Worker& worker;
  /// Numbers where the recipe has "auto" or a share of a cell.
  const Arguments& arguments;
  const Findings& findings;
  /// The input from `reach` frames before to `reach` after.
  std::vector<Frame> window;
  /// The frames that parameters of type Stage name.
  std::map<std::string, Frame> named;
  int frame = 0;

  const Frame& input() const { return window[window.size() / 2]; }
  template <class Op>
  auto operator()(const Op& op) const {
    return worker.run(op);
  }
};

/// The stage runs `passes` times, each over `reach` frames to either side of the pass before.
struct TimeWindow {
  int reach = 0;
  int passes = 1;
};

/// Whom the stage moves when it shifts pixels: nobody, the chain's own channel, or all channels.
enum class Motion { None, OwnChannel, AllChannels };

/// Everything that the program knows about a kind of stage. Controls, help, checks and cache keys derive from it.
struct StageType {
  std::string name;
  std::string title;
  std::string family;
  /// One line.
  std::string help;
  std::string definition;
  std::vector<Kind> accepts;
  /// Nothing where the input's type is kept.
  std::optional<PixelType> output;
  std::vector<Parameter> parameters;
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
  /// It leaves the pixels outside the user's regions out of its statistics.
  bool honoursRegions = false;
  /// Sets values that give the same result without the findings, where these are more than a number for an "auto".
  std::function<void(Arguments& settled, const Findings&)> freeze{};

  const Parameter* parameter(std::string_view parameterName) const;
  Arguments defaults() const;
};

/// The stages that measuring and correcting know by name.
constexpr std::string_view trackType = "track";
constexpr std::string_view woundType = "wound";
constexpr std::string_view ringType = "ring";

const std::vector<StageType>& stageTypes();
const StageType* findStageType(std::string_view name);

/// "grey frames", "a mask" or "labels".
std::string nameOf(Kind kind);

}  // namespace cellreel
