#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/formats/loose_json.hpp"
#include "core/formats/provenance.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/sequence/next_name.hpp"
#include "core/formats/sequence/sequence_layout.hpp"
#include "core/formats/units.hpp"

namespace cellreel {
namespace {

std::string shapeOf(const MovieInfo& info) {
  return fmt::format("{} × {} {} with {} plane{}", info.size.width, info.size.height, nameOf(info.sampleType),
                     info.planeCount(), info.planeCount() == 1 ? "" : "s");
}

/// What the files of one channel are like.
struct MemberKind {
  MovieInfo info;
  bool asLabels = false;

  /// `within` counts in `info`.
  void read(const Path& path, Plane within, const Frame& frame) const {
    const auto file = openMovieFile(path, {}, asLabels);
    if (shapeOf(file->info()) != shapeOf(info))
      throw InputError(fmt::format("{} is {}, but the folder's first frame is {}.", inQuotes(path),
                                   shapeOf(file->info()), shapeOf(info)));
    const Plane own = file->info().planeAt(info.numberOf(within));
    if (!file->has(own)) failToRead(path, "it lacks some of its planes");
    if (frame.type() == loadedType(info.sampleType)) return file->read(own, frame);
    // Another channel has floats.
    const Frame whole = Frame::onHost(frame.size(), PixelType::U16);
    file->read(own, whole);
    std::ranges::copy(whole.values<u16>(), frame.data<float>());
  }
};

/// It looks for the names that go on counting, since to list a folder takes longer the more it holds.
struct FolderSequel {
  struct Member {
    Path earlier;
    Path latest;
    Plane within;
    std::shared_ptr<const MemberKind> kind;
  };

  /// For each plane of a frame.
  std::vector<Member> members;

  std::optional<LaterFrame> operator()() {
    std::vector<Member> next = members;
    LaterFrame frame;
    for (Member& member : next) {
      member = {member.latest, nameAfter(member.earlier, member.latest), member.within, member.kind};
      if (!std::filesystem::exists(member.latest)) return {};
      frame.planes.emplace_back(
          [member](const Frame& pixels) { member.kind->read(member.latest, member.within, pixels); });
    }
    if (!next.front().kind->info.timesS.empty())
      if (const auto file = openMovieFile(next.front().latest); !file->info().timesS.empty())
        frame.timeS = file->info().timesS.front();
    members = next;
    return frame;
  }
};

class SequenceMovie final : public Movie {
 public:
  SequenceMovie(const Path& member, SequenceLayout layout, MovieInfo first, bool asLabels)
      : layout_(std::move(layout)), first_(std::move(first)) {
    info_ = layout_.info;
    info_.sampleType = first_.sampleType;
    lookAtEachChannel(asLabels);
    // Where the names hold no time, the files may. Otherwise whatever a file stacks is depth.
    timeInFiles_ = info_.frames == 1 && !layout_.filesHoldSlices;
    info_.setAxes(member, timeInFiles_ ? first_.frames : info_.frames,
                  static_cast<i64>(info_.channels) * first_.channels, static_cast<i64>(info_.slices) * stacked());
    info_.size = first_.size;
    info_.colour = first_.colour;
    info_.coloursApart = first_.coloursApart;
    info_.calibration = layout_.info.calibration.orElse(first_.calibration);
    if (layout_.info.channels == 1 && (first_.channels > 1 || info_.channelNames.front().empty()))
      info_.channelNames = first_.channelNames;
    if (layout_.info.channels > 1 && first_.channels > 1) info_.channelNames.clear();
    if (!timeInFiles_ && stacked() > 1 && !layout_.filesHoldSlices)
      info_.notices.push_back(
          fmt::format("Each file is read as one time point with {} slices. If a file is a whole movie, open that file "
                      "instead of the folder.",
                      stacked()));

    for (const Path& path : layout_.grid) stamps_.push_back(path.empty() ? Stamp() : stampOf(path));
    const Path& named = *std::ranges::find_if_not(layout_.grid, &Path::empty);
    if (const Path sidecar = sidecarOf(named); !sidecar.empty())
      info_.provenance = readTextFile(sidecar, "description", maxMetadataBytes);
    if (timeInFiles_) {
      info_.timesS = first_.timesS;
    } else {
      dropAnUnfinishedFile();
      if (info_.timesS.empty() && !readMicroManagerNotes(named.parent_path() / "metadata.txt")) readTimes();
    }
    keepWholeFrames(member);
  }

  bool has(Plane plane) const override {
    const MovieInfo& own = kindOf(plane)->info;
    return !layout_.grid.at(cellOf(plane)).empty() && own.numberOf(withinFile(plane)) < own.planeCount();
  }

  void read(Plane plane, const Frame& frame) const override {
    requireUnchanged(plane);
    kindOf(plane)->read(layout_.grid.at(cellOf(plane)), withinFile(plane), frame);
    requireUnchanged(plane);
  }

  Sequel sequel() const override {
    if (timeInFiles_ || info_.frames < 3) return {};
    FolderSequel sequel;
    for (i64 number = 0; number < info_.planeCount() / info_.frames; ++number) {
      const Plane plane = info_.planeAt(number);
      const auto fromEnd = [&](int steps) {
        return layout_.grid[cellOf({info_.frames - steps, plane.channel, plane.slice})];
      };
      if (!has({info_.frames - 1, plane.channel, plane.slice}) || nameAfter(fromEnd(3), fromEnd(2)) != fromEnd(1))
        return {};
      sequel.members.push_back({fromEnd(2), fromEnd(1), withinFile(plane), kindOf(plane)});
    }
    return sequel;
  }

  void requireUnchanged(Plane plane) const override {
    if (const Path& path = layout_.grid.at(cellOf(plane)); !mayChange_ && stampOf(path) != stamps_.at(cellOf(plane)))
      throw IoError(
          fmt::format("{} has changed or vanished since it was opened. Open the movie again.", inQuotes(path)));
  }

 private:
  using Stamp = std::filesystem::file_time_type;
  static Stamp stampOf(const Path& path) { return stateOf(path).written; }
  /// A flat channel may lie beside a stacked one, and one of 8 bits beside deeper ones.
  void lookAtEachChannel(bool asLabels) {
    kinds_.assign(info_.channels, std::make_shared<const MemberKind>(MemberKind{first_, asLabels}));
    for (int channel = 0; info_.channels > 1 && channel < info_.channels; ++channel) {
      auto number = static_cast<std::size_t>(channel);
      while (number < layout_.grid.size() && layout_.grid[number].empty()) number += info_.channels;
      if (number >= layout_.grid.size()) continue;
      MovieInfo own;
      try {
        own = openMovieFile(layout_.grid[number], {}, asLabels)->info();
      } catch (const InputError&) {
        continue;  // it may be unfinished, and to read it says what is wrong
      }
      const bool stacksAlike =
          own.planeCount() == first_.planeCount() || lesser(own.planeCount(), first_.planeCount()) == own.channels;
      if (own.size != first_.size || own.channels != first_.channels || !stacksAlike) continue;
      if (loadedType(own.sampleType) == PixelType::F32 || info_.sampleType == SampleType::UInt8)
        info_.sampleType = own.sampleType;
      if (own.planeCount() > first_.planeCount()) first_ = own;
      kinds_[channel] = std::make_shared<const MemberKind>(MemberKind{own, asLabels});
    }
  }

  const std::shared_ptr<const MemberKind>& kindOf(Plane plane) const {
    return kinds_.at(plane.channel / first_.channels);
  }
  int stacked() const { return timeInFiles_ ? first_.slices : first_.slices * first_.frames; }
  Plane withinFile(Plane plane) const {
    return {timeInFiles_ ? plane.time : 0, plane.channel % first_.channels, plane.slice % stacked()};
  }
  i64 cellOf(Plane plane) const {
    return layout_.info.numberOf(
        {timeInFiles_ ? 0 : plane.time, plane.channel / first_.channels, plane.slice / stacked()});
  }

  /// A recording that was stopped may leave its last file half written.
  void dropAnUnfinishedFile() {
    const auto last =
        std::find_if(layout_.grid.rbegin(), layout_.grid.rend(), [](const Path& path) { return !path.empty(); });
    try {
      openMovieFile(*last);
    } catch (const InputError&) {
      last->clear();
    }
  }

  bool readMicroManagerNotes(const Path& path) {
    LooseJson notes;
    try {
      notes = LooseJson::inFile(path);
    } catch (const InputError&) {
      return false;  // other programs use the name too, and a stopped run leaves it unclosed
    }
    if (!notes["Summary"]) return false;
    if (const auto size = toMicrometres(notes["Summary"]["PixelSize_um"].number(), "um"))
      info_.calibration.pixelSizeUm = size;
    info_.calibration.frameIntervalS = toSeconds(notes["Summary"]["Interval_ms"].number(), "ms");
    info_.calibration.zStepUm = toMicrometres(std::abs(notes["Summary"]["z-step_um"].number().value_or(0)), "um");
    if (!notes["FrameKey-0-0-0"]) return false;
    for (int frame = 0; frame < info_.frames; ++frame)
      info_.timesS.push_back(notes[fmt::format("FrameKey-{}-0-0", frame)]["ElapsedTime-ms"].number().value_or(NAN) /
                             1000);
    return true;
  }

  /// Each stamp costs opening a file, so a long movie has them read at intervals, and the rest is interpolated.
  void readTimes() {
    constexpr int mostStamps = 2000;
    if (first_.timesS.empty() || !std::isfinite(first_.timesS.front())) return;
    info_.timesS.assign(info_.frames, NAN);
    for (int frame = 0; frame < info_.frames; frame += divideUp(info_.frames, mostStamps)) {
      if (!has({frame, 0, 0})) continue;
      const MoviePointer file = openMovieFile(layout_.grid[cellOf({frame, 0, 0})]);
      if (!file->info().timesS.empty()) info_.timesS[frame] = file->info().timesS.front();
    }
  }

  SequenceLayout layout_;
  /// That of the channel with the most planes, and those of the names' channels.
  MovieInfo first_;
  std::vector<std::shared_ptr<const MemberKind>> kinds_;
  std::vector<Stamp> stamps_;
  bool timeInFiles_ = false;
  bool mayChange_ = StillRecording::holds();
};

}  // namespace

MoviePointer openSequenceMovie(const Path& member, std::optional<int> position, const FolderChoice& choice) {
  SequenceLayout layout = layOutSequence(member, position, choice);
  const Path named = *std::ranges::find_if_not(layout.grid, &Path::empty);
  const MoviePointer first = openMovieFile(named, {}, choice.asLabels);
  // A lone stack, or a set that knows its own files and positions.
  if ((layout.info.allFiles().size() == 1 && sidecarOf(named).empty() && layout.info.calibration == Calibration() &&
       !layout.info.positionList.front().well) ||
      first->info().files.size() > 1 || first->info().positions > 1)
    return position ? openMovieFile(named, position, choice.asLabels) : first;
  return std::make_shared<SequenceMovie>(member, std::move(layout), first->info(), choice.asLabels);
}

}  // namespace cellreel
