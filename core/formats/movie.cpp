#include "core/formats/movie.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/selection.hpp"

namespace cellreel {

std::optional<double> MovieInfo::timeOf(int frame) const {
  if (unevenPlayback && !calibration.frameIntervalS) return {};
  if (!timesS.empty()) return timesS.at(frame);
  return calibration.frameIntervalS ? std::optional(frame * *calibration.frameIntervalS) : std::nullopt;
}

std::vector<double> MovieInfo::timesOrFrames() const {
  std::vector<double> times(frames);
  for (int frame = 0; frame < frames; ++frame) times[frame] = timeOf(frame).value_or(frame);
  return times;
}

std::vector<std::string> MovieInfo::positionNames() const {
  std::vector<std::string> names(positionList.size());
  std::ranges::transform(positionList, names.begin(), &Position::name);
  return names;
}

std::span<const Path> MovieInfo::ownFiles() const {
  // Of a store, the first folder is this position's, and the next the whole plate.
  const bool store = !files.empty() && std::filesystem::is_directory(files.front());
  return std::span(files).first(store ? 1 : files.size());
}

std::vector<int> MovieInfo::allChannels() const {
  std::vector<int> numbers(channels);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void MovieInfo::setSize(const Path& path, i64 width, i64 height) {
  if (lesser(width, height) < 1 || greater(width, height) > maxFrameSide)
    failToRead(path,
               fmt::format("its frames are {} × {} pixels, and a side must be 1 to {}", width, height, maxFrameSide));
  size = {static_cast<int>(width), static_cast<int>(height)};
}

void MovieInfo::setAxes(const Path& path, i64 frameCount, i64 channelCount, i64 sliceCount) {
  if (std::min({frameCount, channelCount, sliceCount}) < 1) failToRead(path, "it describes an empty movie");
  if (channelCount > maxChannels) failToRead(path, fmt::format("it describes more than {} channels", maxChannels));
  if (static_cast<double>(frameCount) * static_cast<double>(channelCount) * static_cast<double>(sliceCount) > maxPlanes)
    failToRead(path, fmt::format("it describes more than {} planes", maxPlanes));
  frames = static_cast<int>(frameCount);
  channels = static_cast<int>(channelCount);
  slices = static_cast<int>(sliceCount);
}

void MovieInfo::setPosition(std::optional<int> wanted, i64 count, int usual) {
  positions = static_cast<int>(clamped<i64>(count, 1, maxPlanes));
  position = clamped(wanted.value_or(usual), 0, positions - 1);
}

void Movie::keepWholeFrames(const Path& path) {
  // A single time point is usually a movie saved as slices.
  int& outermost = info_.frames == 1 ? info_.slices : info_.frames;
  const i64 planesInAStep = info_.planeCount() / outermost;
  const auto presentIn = [&](int step) {
    std::vector<bool> present(planesInAStep);
    for (i64 plane = 0; plane < planesInAStep; ++plane)
      present[plane] = has(info_.planeAt(step * planesInAStep + plane));
    return present;
  };

  int whole = outermost;
  while (whole > 0 && std::ranges::count(presentIn(whole - 1), true) == 0) --whole;
  if (whole == 0) failToRead(path, "it is cut short before the end of its first frame");
  // Some channels are taken only every few frames, so the last frame is whole if an earlier one is like it.
  const std::vector<bool> last = presentIn(whole - 1);
  bool usual = whole == 1 || std::ranges::count(last, false) == 0;
  for (int step = 0; step < whole - 1 && !usual; ++step) usual = presentIn(step) == last;
  if (!usual) --whole;
  if (whole == outermost) return;

  info_.noteShortfall(fmt::format("{} is cut short: {} of its {} frames are whole, and only those are used.",
                                  inQuotes(path), whole, outermost));
  outermost = whole;
  if (std::ssize(info_.timesS) > info_.frames) info_.timesS.resize(info_.frames);
}

int channelNamed(const MovieInfo& info, std::string_view name) {
  if (parseInteger(name) || name == "luminance") return parseChannel(name);
  std::vector<int> found;
  for (int channel = 0; channel < std::ssize(info.channelNames); ++channel)
    if (lowerCase(trimmed(info.channelNames[channel])) == lowerCase(name)) found.push_back(channel);
  if (found.size() == 1) return found.front();
  throw InputError(fmt::format("{} channel is named '{}'. From 0, the movie's are: {}.",
                               found.empty() ? "No" : "More than one", name, joined(info.channelNames)));
}

Path pathFor(std::string pattern, const MovieInfo& movie) {
  Path stem = normalPath(movie.location);
  if (!stem.has_filename()) stem = stem.parent_path();
  // A dot in a folder's name starts no ending.
  if (extensionOf(stem) == ".zarr" || !isFolder(stem)) stem.replace_extension();
  if (extensionOf(stem) == ".ome") stem.replace_extension();
  pattern = replaced(std::move(pattern), "{position}", std::to_string(movie.position));
  return replaced(std::move(pattern), "{movie}", stem.string());
}

}  // namespace cellreel
