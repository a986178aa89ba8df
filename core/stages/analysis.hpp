#pragma once

#include <functional>

#include "core/base/cache.hpp"
#include "core/base/column.hpp"
#include "core/compute/framing.hpp"
#include "core/compute/worker.hpp"
#include "core/formats/source.hpp"
#include "core/methods/markup/markup.hpp"
#include "core/methods/signals/trace.hpp"
#include "core/stages/findings.hpp"
#include "core/stages/parameter.hpp"

namespace cellreel {

/// The part of the work on a frame that must follow the order of the frames.
using Delivery = std::function<void()>;

/// Whether a cell has one number throughout the movie.
enum class Numbers { ByFrame, FromAFile, Kept };

/// The tables of a stage's input, for a stage with `Ports::tables`.
struct InputTables {
  /// Those of its cells, and as "ID.COLUMN" those of their other parts.
  std::vector<Column> columns{};
  Numbers numbers = Numbers::ByFrame;
  /// Measures the whole movie. Each trace has the frames in which the cell has all of these columns.
  std::function<std::vector<Traces>(const std::vector<std::string>& columns)> tracesOf{};
  bool areTracked = false;
};

struct Lineage;

/// What a stage that tracks is told, besides its cells.
struct TrackingInput {
  /// The user's corrections, in the movie's pixels.
  std::vector<Edit> edits{};
  /// The tracks without them, whose numbers are to stay; null if there are no corrections.
  std::shared_ptr<const Lineage> uncorrected{};
  /// It may draw a cell that was not found.
  bool mayFillIn = false;
  /// The true places of the objects with these centres, if their own stage can `locate` them.
  std::function<std::vector<Point>(int frame, const std::vector<Point>& centres)> locate{};
};

struct AnalysisRun {
  Worker& worker;
  const Arguments& arguments;
  /// What its earlier analyses found.
  const Findings& known;
  /// The movie, with the recipe's own channel.
  const Source& source;
  int frameCount;
  /// The fixed frames that "auto" values come from, whatever range is exported.
  std::vector<int> sampleFrames;
  /// Of the stage's input.
  Framing framing;
  /// The stage's input at any frame. Rising order is the fastest.
  std::function<Frame(int frame)> input;
  /// The fastest way through many rising frames. `prepare` runs on several threads, each with its own worker, and its
  /// deliveries on the caller's.
  std::function<void(const std::vector<int>& frames,
                     const std::function<Delivery(Worker&, int frame, const Frame& input)>& prepare)>
      forEachInput;
  /// The same, with the pixels of the input's channel too.
  std::function<void(
      const std::vector<int>& frames,
      const std::function<Delivery(Worker&, int frame, const Frame& input, const Frame& movie)>& prepare)>
      forEachInputOnTheMovie;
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
  TrackingInput tracking;
  /// No stage has filtered the input.
  bool inputIsRaw = false;
  /// The channel that its input was made from.
  int inputChannel = 0;
  InputTables measures{};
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

}  // namespace cellreel
