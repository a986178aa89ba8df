#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "core/base/files.hpp"
#include "core/formats/position.hpp"
#include "core/formats/samples.hpp"

namespace cellreel {

constexpr int maxFrameSide = 32768;
/// Of one position.
constexpr int maxPlanes = 2'000'000;
constexpr int maxChannels = 4096;
/// The most that one compressed tile, strip or chunk may unpack to.
constexpr std::size_t maxUnpackedBytes = std::size_t{1} << 31U;

struct Calibration {
  std::optional<double> pixelSizeUm;
  std::optional<double> frameIntervalS;
  /// A pixel's height over its width, which is `pixelSizeUm`.
  double pixelAspect = 1;
  /// From one slice to the next.
  std::optional<double> zStepUm{};
  /// The same in widths of a pixel, where those have no size.
  std::optional<double> zStepPx{};

  /// From either.
  std::optional<double> zStepInPixels() const {
    return zStepUm && pixelSizeUm ? std::optional(*zStepUm / *pixelSizeUm) : zStepPx;
  }
  void forgetZStep() { zStepUm = zStepPx = {}; }

  /// Sets `pixelAspect`, unless the two differ by no more than rounding would give.
  void setPixelHeight(std::optional<double> heightUm) {
    const double aspect = pixelSizeUm && heightUm ? *heightUm / *pixelSizeUm : 1;
    pixelAspect = std::abs(aspect - 1) > 0.002 && aspect > 1e-3 && aspect < 1e3 ? aspect : 1;
  }
  /// With what it leaves open taken from `fallback`.
  Calibration orElse(const Calibration& fallback) const {
    return {pixelSizeUm ? pixelSizeUm : fallback.pixelSizeUm, frameIntervalS ? frameIntervalS : fallback.frameIntervalS,
            pixelSizeUm ? pixelAspect : fallback.pixelAspect, zStepUm ? zStepUm : fallback.zStepUm,
            zStepPx ? zStepPx : fallback.zStepPx};
  }
  /// For pixels whose sides are `step` times as long.
  Calibration resampled(double step) const {
    return {pixelSizeUm ? std::optional(*pixelSizeUm * step) : std::nullopt, frameIntervalS, pixelAspect, zStepUm,
            zStepPx ? std::optional(*zStepPx / step) : std::nullopt};
  }
  bool operator==(const Calibration&) const = default;
};

struct Plane {
  int time = 0;
  int channel = 0;
  int slice = 0;
};

/// How surely a movie's slices are depth.
enum class Slices {
  /// ImageJ calls the planes of any stack slices, so movies are saved as such too.
  Bare,
  /// The format has an axis for time beside that for z.
  OnAnAxis,
  /// An instrument or a pattern names them in the files' names.
  Named
};

struct MovieInfo {
  /// As `openMovie` was given it.
  std::string location;
  Size size;
  int frames = 1;
  int channels = 1;
  int slices = 1;
  int positions = 1;
  /// The one that is open.
  int position = 0;
  SampleType sampleType = SampleType::UInt16;
  /// The first three channels are red, green and blue.
  bool colour = false;
  /// Those are stored one after another, as some programs also store a stack of three frames.
  bool coloursApart = false;
  Slices slicesAre = Slices::OnAnAxis;
  /// Set by a `Source` that reads the slices together.
  bool isVolume = false;
  /// As `Selection::z`, unless that is given. Without it, a telling one is looked for.
  std::optional<int> usualSlice;
  /// Its values number the patches of a picture in colour.
  bool numberedByColour = false;
  Calibration calibration;
  /// When each frame was recorded, or empty. A reader may give any origin and NaN for gaps; `openMovie` gives rising
  /// times from 0.
  std::vector<double> timesS;
  /// They are a video's, so they count only once a given interval has scaled them.
  bool unevenPlayback = false;
  std::vector<std::string> channelNames;
  /// Empty, or one for each position, as far as the reader knows them. See `positionsOf`.
  std::vector<Position> positionList;
  std::vector<std::string> notices;
  /// Those of the notices that say what is missing, which a recording may yet add.
  std::vector<std::string> shortfalls;
  /// The files or folders that hold the pixels, which no export may replace.
  std::vector<Path> files;
  /// Where `files` are only this position's: those of the whole plate, in one list that all positions share.
  std::shared_ptr<const std::vector<Path>> filesOfAllPositions;
  /// The JSON with which Cellreel described this result, or empty.
  std::string provenance;
  /// Planes are best read one at a time and in order: each builds on the one before, or takes much memory to unpack.
  bool readsInTurn = false;
  /// A lone frame has this many like it in its folder, itself included; otherwise 0.
  int sequenceLength = 0;

  void noteShortfall(const std::string& notice) { notices.push_back(shortfalls.emplace_back(notice)); }
  const std::vector<Path>& allFiles() const { return filesOfAllPositions ? *filesOfAllPositions : files; }
  /// Without the rest of a plate's store.
  std::span<const Path> ownFiles() const;
  /// All but the number of frames is alike.
  bool hasPlanesLike(const MovieInfo& other) const {
    return size == other.size && channels == other.channels && slices == other.slices && sampleType == other.sampleType;
  }
  /// 0, 1 and so on.
  std::vector<int> allChannels() const;
  i64 planeCount() const { return static_cast<i64>(frames) * channels * slices; }
  /// Channels run fastest, then slices.
  i64 numberOf(Plane plane) const {
    return plane.channel + channels * (plane.slice + static_cast<i64>(slices) * plane.time);
  }
  Plane planeAt(i64 number) const {
    return {static_cast<int>(number / channels / slices), static_cast<int>(number % channels),
            static_cast<int>(number / channels % slices)};
  }
  /// The recorded time, or else that which the interval gives.
  std::optional<double> timeOf(int frame) const;
  /// That of each frame, or else its number.
  std::vector<double> timesOrFrames() const;
  std::vector<std::string> positionNames() const;

  /// Both throw an InputError that names `path` if a count is below 1 or past its limit.
  void setSize(const Path& path, i64 width, i64 height);
  void setAxes(const Path& path, i64 frameCount, i64 channelCount, i64 sliceCount);
  /// A position that the movie lacks becomes the last, and `openMovie` reports it.
  void setPosition(std::optional<int> wanted, i64 count, int usual = 0);
};

/// The number of the channel that has this number or name, or `Selection::luminance`. Throws if there is none.
int channelNamed(const MovieInfo& info, std::string_view name);
/// `pattern` with the movie's path without its ending for "{movie}", and its position for "{position}".
Path pathFor(std::string pattern, const MovieInfo& movie);

class Worker;

/// A time point that a recording has gained since its movie was opened.
struct LaterFrame {
  /// Each reads one plane, as `Movie::read` does. Channels run fastest.
  std::vector<std::function<void(const Frame&)>> planes;
  double timeS = NAN;
};

/// Each call gives the next time point, or nothing while that lacks a plane.
using Sequel = std::function<std::optional<LaterFrame>()>;

/// One position of a recording. Planes are read on demand, from any thread.
class Movie {
 public:
  virtual ~Movie() = default;
  const MovieInfo& info() const { return info_; }
  /// False for a plane that was never acquired, which must not be read.
  virtual bool has(Plane /*plane*/) const { return true; }
  /// `frame` is host memory of the movie's size and `loadedType`.
  virtual void read(Plane plane, const Frame& frame) const = 0;

  /// Throws if the plane's file has changed or vanished since it was opened. `read` checks this too.
  virtual void requireUnchanged(Plane /*plane*/) const {}

  /// For a movie in a GPU's memory: the plane in a frame of `worker`, without a way through the host. Otherwise
  /// nothing.
  virtual Frame readOnDevice(Worker& /*worker*/, Plane /*plane*/) const { return {}; }

  /// Finds the frames after these at a cost that does not grow with their number. It is empty where the movie must be
  /// opened again instead.
  virtual Sequel sequel() const { return {}; }
  /// Part of the plane reads as a fill value, which in a movie that is being recorded may yet be written.
  virtual bool hasGaps(Plane /*plane*/) const { return false; }
  /// The same planes as one z stack, if they are slices that were only taken for time points. Otherwise null.
  virtual std::shared_ptr<const Movie> asStack() const { return nullptr; }
  /// Another position of its recording, opened as this one was; or null if it cannot be opened again.
  virtual std::shared_ptr<const Movie> otherPosition(int /*position*/) const { return nullptr; }

 protected:
  /// Drops the frames at the end that a stopped recording planned or began, with a notice. Throws if none is left.
  void keepWholeFrames(const Path& path);

  MovieInfo info_;
};

/// A movie that lies in one file.
class FileMovie : public Movie {
 public:
  void requireUnchanged(Plane /*plane*/) const override { file_.requireUnchanged(); }

 protected:
  explicit FileMovie(const Path& path) : file_(path) { info_.files = {path}; }

  BinaryFile file_;
};

}  // namespace cellreel
