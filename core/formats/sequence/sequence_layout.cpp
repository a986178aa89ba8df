#include "core/formats/sequence/sequence_layout.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/sequence/folder_reading.hpp"

namespace cellreel {
namespace {

using FrameNames = std::vector<FrameName>;

/// Where most files belong to a series, a file that belongs to none is no frame. Where not, names say only the order.
void keepSeries(FrameNames& names, std::vector<std::string>& notices) {
  std::map<std::string, std::size_t> sizes;
  for (const FrameName& name : names) ++sizes[name.pattern];
  const auto lone = [&](const FrameName& name) { return sizes.at(name.pattern) == 1; };
  const auto strays = std::ranges::count_if(names, lone);
  if (2 * strays >= std::ssize(names)) {
    for (int index = 0; FrameName & name : names) name = {name.path, {}, {}, {}, {}, {}, std::to_string(index++), {}};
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
    if (parts)
      name.position =
          joined(split(joined({name.pattern, name.position, name.time, joined(name.others, " ")}, " "), " "), " ");
    if (!parts)
      name = {name.path,
              {},
              (oneFolder ? name.path.stem() : name.path.parent_path().filename() / name.path.stem()).string(),
              {},
              {},
              {},
              {},
              {}};
    name.time.clear();
  }
}

/// The files of several experiments in one folder are further positions.
void keepExperimentsApart(FrameNames& names) {
  if (std::ranges::count(names, names.front().pattern, &FrameName::pattern) == std::ssize(names)) return;
  for (FrameName& name : names) name.position = trimmed(name.pattern + " " + name.position);
}

class AxisKeys {
 public:
  AxisKeys(const FrameNames& names, std::string FrameName::* axis) : axis_(axis) {
    for (const FrameName& name : names) numbers_[name.*axis];
    for (const auto& [key, number] : numbers_) keys_.push_back(key);
    std::ranges::sort(keys_, naturalLess);
    for (int number = 0; const std::string& key : keys_) numbers_[key] = number++;
  }
  const std::vector<std::string>& keys() const { return keys_; }
  int numberOf(const FrameName& name) const { return numbers_.at(name.*axis_); }

 private:
  std::string FrameName::* axis_;
  std::map<std::string, int> numbers_;
  std::vector<std::string> keys_;
};

void noticeSkippedNumbers(const std::vector<std::string>& times, std::vector<std::string>& notices) {
  const auto stepBefore = [&](std::size_t index) {
    return parseNumber(times[index]).value_or(0) - parseNumber(times[index - 1]).value_or(0);
  };
  for (std::size_t index = 2; index < times.size(); ++index)
    if (stepBefore(index) != stepBefore(1)) {
      notices.push_back(
          fmt::format("The frames' numbers are uneven, as in {}, {}, {}. The frames are read one after another.",
                      times[index - 2], times[index - 1], times[index]));
      return;
    }
}

/// A folder's frames, by position.
struct Plate {
  std::shared_ptr<const FolderReading> reading;
  bool movies = false;
  std::vector<std::string> notices;
  std::vector<std::string> positionNames;
  std::vector<FrameNames> positions;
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
    positionNames = keys.keys();
    positions.resize(positionNames.size());
    for (const FrameName& name : names) {
      files->push_back(name.path);
      positions[keys.numberOf(name)].push_back(name);
      if (name.path.filename() == member.filename()) ownPosition = keys.numberOf(name);
    }
  }
};

/// The last is remembered, since a batch opens it for each position.
std::shared_ptr<const Plate> plateOf(const Path& member, const std::string& pattern) {
  const auto reading = readFolder(member, pattern);
  if (reading->names.empty()) throw InputError(fmt::format("{} holds no TIFF, PNG or JPEG frames.", inQuotes(member)));
  const bool movies = reading->guessed && reading->names.size() > 1 && areMovies(reading->names);
  static std::mutex mutex;
  static std::shared_ptr<const Plate> last;
  const std::scoped_lock lock(mutex);
  if (!last || last->reading != reading || last->movies != movies)
    last = std::make_shared<Plate>(member, reading, movies);
  return last;
}

}  // namespace

SequenceLayout layOutSequence(const Path& member, std::optional<int> position, const std::string& pattern) {
  const auto plate = plateOf(member, pattern);
  SequenceLayout layout;
  MovieInfo& info = layout.info;
  info.notices = plate->notices;
  info.setPosition(position, std::ssize(plate->positions), plate->ownPosition);
  info.positionNames = plate->positionNames;
  info.filesOfAllPositions = plate->files;
  const FrameNames& names = plate->positions.at(info.position);
  for (const FrameName& name : names) info.files.push_back(name.path);

  const AxisKeys times(names, &FrameName::time);
  const AxisKeys channels(names, &FrameName::channel);
  const AxisKeys slices(names, &FrameName::slice);
  info.setAxes(member, std::ssize(times.keys()), std::ssize(channels.keys()), std::ssize(slices.keys()));
  if (names.front().timeS)
    info.timesS.assign(info.frames, NAN);
  else
    noticeSkippedNumbers(times.keys(), info.notices);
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
