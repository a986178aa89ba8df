#include "core/formats/sequence/sequence_layout.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/sequence/axis_keys.hpp"
#include "core/formats/sequence/folder_reading.hpp"

namespace cellreel {
namespace {

/// Where most files belong to a series, a file that belongs to none is no frame. Where not, names say only the order.
void keepSeries(FrameNames& names, std::vector<std::string>& notices) {
  std::map<std::string, std::size_t> sizes;
  for (const FrameName& name : names) ++sizes[name.pattern];
  const auto lone = [&](const FrameName& name) { return sizes.at(name.pattern) == 1; };
  const auto strays = std::ranges::count_if(names, lone);
  if (2 * strays >= std::ssize(names)) {
    for (int index = 0; FrameName & name : names) name = {.path = name.path, .time = std::to_string(index++)};
    return;
  }
  if (strays > 0)
    notices.push_back(fmt::format("{}{} named unlike the frames, and left out.",
                                  inQuotes(std::ranges::find_if(names, lone)->path.filename()),
                                  strays > 1 ? fmt::format(" and {} more are", strays - 1) : " is"));
  if (std::ssize(sizes) - strays > 1)
    for (FrameName& name : names) name.position = trimmed(name.pattern + " " + name.position);
  std::erase_if(names, lone);
}

auto placeOf(const FrameName& name) {
  return std::tie(name.position, name.channel, name.slice, name.time);
}

/// Unexplained numbers are the time; or, beside a stated time that repeats, the position.
void placeOtherNumbers(FrameNames& names, std::vector<std::string>& notices) {
  std::set<std::size_t> varying;
  std::set<std::string> times;
  std::set<decltype(placeOf(names.front()))> places;
  for (const FrameName& name : names) {
    times.insert(name.time);
    places.insert(placeOf(name));
    for (std::size_t index = 0; index < name.others.size(); ++index)
      if (index >= names.front().others.size() || name.others[index] != names.front().others[index])
        varying.insert(index);
  }
  if (places.size() == names.size()) return;
  const bool timed = times.size() > 1;
  for (FrameName& name : names) {
    std::string& key = timed ? name.position : name.time;
    for (const std::size_t index : varying)
      if (index < name.others.size()) addToKey(key, name.others[index]);
  }
  if (!timed && varying.size() > 1)
    notices.emplace_back(
        "The names differ in several numbers, and all are read as time. Mark channels and positions as in 'c2' and "
        "'s3'.");
}

/// A file that is a movie by itself is never a frame of another, unless the names number the time and it has no
/// interval.
bool areMovies(const FrameNames& names) {
  try {
    const MovieInfo first = openMovieFile(names.front().path)->info();
    return first.frames > 1 && (names.front().time.empty() || first.calibration.frameIntervalS);
  } catch (const InputError&) {
    return false;  // a stray, which is left out or reported later
  }
}

void makeEachAPosition(FrameNames& names) {
  const bool oneFolder = names.front().path.parent_path() == names.back().path.parent_path();
  const auto allName = [&](std::string FrameName::* axis) {
    return std::ranges::none_of(names, &std::string::empty, axis);
  };
  const bool parts = allName(&FrameName::channel) || allName(&FrameName::slice);
  for (FrameName& name : names) {
    if (parts) {
      name.position =
          joined(split(joined({name.pattern, name.position, name.time, joined(name.others, " ")}, " "), " "), " ");
    } else {
      const Path path = name.path;
      name = {};
      name.path = name.place.file = path;
      name.position = (oneFolder ? path.stem() : path.parent_path().filename() / path.stem()).string();
    }
    name.time.clear();
  }
}

/// The files of several experiments in one folder are further positions.
void keepExperimentsApart(FrameNames& names) {
  if (std::ranges::count(names, names.front().pattern, &FrameName::pattern) == std::ssize(names)) return;
  for (FrameName& name : names) {
    name.position = trimmed(name.pattern + " " + name.position);
    name.place.plate = name.pattern;
    if (!name.place.name.empty()) name.place.name = name.pattern + " " + name.place.name;
  }
}

void keepGapsOf(AxisKeys& times, std::vector<std::string>& notices) {
  if (!times.keepGaps())
    notices.push_back(
        fmt::format("The {} frames are numbered too unevenly, from {} to {}, to say which are missing. They are read "
                    "one after another.",
                    times.count(), times.keys().front(), times.keys().back()));
}

/// A folder's frames, by position.
struct Plate {
  std::shared_ptr<const FolderReading> reading;
  bool movies = false;
  std::vector<std::string> notices;
  std::vector<Position> places;
  std::vector<FrameNames> positions;
  /// For each experiment, the times and the channels of the position that has the most files.
  std::map<std::string, std::pair<AxisKeys, AxisKeys>> fullest;
  std::shared_ptr<std::vector<Path>> files = std::make_shared<std::vector<Path>>();
  /// That of the file by which the folder was opened.
  int ownPosition = 0;

  Plate(const Path& member, std::shared_ptr<const FolderReading> read, bool ofMovies)
      : reading(std::move(read)), movies(ofMovies), notices(reading->notices) {
    FrameNames names = reading->names;
    if (movies) {
      makeEachAPosition(names);
    } else if (reading->guessed) {
      keepSeries(names, notices);
      placeOtherNumbers(names, notices);
    } else {
      keepExperimentsApart(names);
    }
    const AxisKeys keys(names, &FrameName::position);
    positions.resize(keys.count());
    for (const FrameName& name : names) {
      files->push_back(name.path);
      positions[keys.numberOf(name)].push_back(name);
      if (name.path.filename() == member.filename()) ownPosition = keys.numberOf(name);
    }
    describePositions();
  }

  void describePositions() {
    std::map<std::string, const FrameNames*> largest;
    std::map<std::string, int> namesakes;
    for (const FrameNames& own : positions) {
      const FrameNames*& most = largest[own.front().pattern];
      if (most == nullptr || own.size() > most->size()) most = &own;
      ++namesakes[own.front().place.name];
    }
    for (const auto& [experiment, names] : largest)
      fullest.try_emplace(experiment, AxisKeys(*names, &FrameName::time), AxisKeys(*names, &FrameName::channel));
    for (const FrameNames& own : positions)
      if (Position& place = places.emplace_back(own.front().place); place.name.empty() || namesakes[place.name] > 1)
        place.name = trimmed(place.name + " " + own.front().position);
  }
};

/// The last is remembered, since a batch opens it for each position.
std::shared_ptr<const Plate> plateOf(const Path& member, const FolderChoice& choice) {
  const auto reading = readFolder(member, choice);
  if (reading->names.empty()) throw InputError(fmt::format("{} holds no TIFF, PNG or JPEG frames.", inQuotes(member)));
  const bool movies = reading->guessed && reading->names.size() > 1 && areMovies(reading->names);
  static std::mutex mutex;
  static std::array<std::shared_ptr<const Plate>, 2> lastByUse;
  std::shared_ptr<const Plate>& last = lastByUse.at(choice.asLabels ? 1 : 0);
  const std::scoped_lock lock(mutex);
  if (!last || last->reading != reading || last->movies != movies)
    last = std::make_shared<Plate>(member, reading, movies);
  return last;
}

}  // namespace

SequenceLayout layOutSequence(const Path& member, std::optional<int> position, const FolderChoice& choice) {
  const auto plate = plateOf(member, choice);
  SequenceLayout layout;
  MovieInfo& info = layout.info;
  info.notices = plate->notices;
  info.setPosition(position, std::ssize(plate->positions), plate->ownPosition);
  info.positionList = plate->places;
  info.calibration = plate->reading->calibration;
  const bool named =
      !plate->reading->guessed && (plate->reading->filesHoldSlices || !plate->reading->names.front().slice.empty());
  info.slicesAre = named ? Slices::Named : Slices::Bare;
  layout.filesHoldSlices = plate->reading->filesHoldSlices;
  info.filesOfAllPositions = plate->files;
  const FrameNames& names = plate->positions.at(info.position);
  for (const FrameName& name : names) info.files.push_back(name.path);

  AxisKeys times(names, &FrameName::time);
  AxisKeys channels(names, &FrameName::channel);
  const AxisKeys slices(names, &FrameName::slice);
  const auto& [usualTimes, usualChannels] = plate->fullest.at(names.front().pattern);
  times.alignWith(usualTimes, false);
  channels.alignWith(usualChannels, true);
  if (!names.front().timeIsAClock) keepGapsOf(times, info.notices);
  info.setAxes(member, times.count(), channels.count(), slices.count());
  if (std::ranges::any_of(names, [](const FrameName& name) { return name.timeS.has_value(); }))
    info.timesS.assign(info.frames, NAN);
  if (plate->reading->guessed && !plate->movies && std::max({info.positions, info.channels, info.slices}) > 1)
    info.notices.push_back(
        fmt::format("The names are read as {} × {} × {} × {} positions, channels, slices and frames. If that is wrong, "
                    "give their pattern.",
                    info.positions, info.channels, info.slices, info.frames));
  info.channelNames.resize(info.channels);
  layout.grid.resize(info.planeCount());
  for (const FrameName& name : names) {
    Path& cell = layout.grid[info.numberOf({times.numberOf(name), channels.numberOf(name), slices.numberOf(name)})];
    if (!cell.empty())
      throw InputError(
          fmt::format("{} and {} name the same frame. Move one of them away.", inQuotes(cell), inQuotes(name.path)));
    cell = name.path;
    if (!info.timesS.empty() && std::isnan(info.timesS[times.numberOf(name)]))
      info.timesS[times.numberOf(name)] = name.timeS.value_or(NAN);
    info.channelNames[channels.numberOf(name)] = name.channelName;
  }
  return layout;
}

}  // namespace cellreel
