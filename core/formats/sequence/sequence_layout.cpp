#include "core/formats/sequence/sequence_layout.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/sequence/frame_name.hpp"

namespace cellreel {
namespace {

using FrameNames = std::vector<FrameName>;

std::optional<int> imageKindOf(const Path& file) {
  static const std::map<std::string, int> kinds{{".tif", 0}, {".tiff", 0}, {".stk", 0},
                                                {".png", 1}, {".jpg", 2},  {".jpeg", 2}};
  const std::string name = lowerCase(file.filename().string());
  const auto found = kinds.find(extensionOf(file));
  const bool stray = name.starts_with('.') || name.find("_thumb") != std::string::npos;
  return stray || found == kinds.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Path> imagesBelow(const Path& folder, bool descend) {
  std::vector<Path> files;
  std::vector<Path> subfolders;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::error_code ignored;
    if (imageKindOf(entry.path()) && entry.is_regular_file(ignored)) files.push_back(entry.path());
    if (descend && entry.is_directory(ignored) && namesAnAxis(entry.path())) subfolders.push_back(entry.path());
    if (files.size() > maxPlanes) failToRead(folder, fmt::format("it holds more than {} images", maxPlanes));
  }
  if (error) throw IoError(fmt::format("Cannot read the folder {}: {}.", inQuotes(folder), error.message()));
  if (files.empty())
    for (const Path& subfolder : subfolders)
      std::ranges::copy(imagesBelow(subfolder, false), std::back_inserter(files));
  return files;
}

/// The frames that `member` stands for, in natural order.
FrameNames framesNamedBy(const Path& member) {
  const bool whole = std::filesystem::is_directory(member);
  Path folder = whole ? member : std::filesystem::absolute(member).parent_path();
  if (!folder.has_filename()) folder = folder.parent_path();
  const bool byList = !whole && extensionOf(member) == ".nd";
  if (!whole) BinaryFile(member).requireUnchanged();

  // Only one kind counts, so that a preview picture among the frames is left out.
  std::array<std::vector<Path>, 3> kinds;
  for (const Path& file : imagesBelow(folder, whole))
    if (!byList || file.filename().string().starts_with(member.stem().string() + "_"))
      kinds.at(imageKindOf(file).value_or(0)).push_back(file);
  const auto ownKind = whole ? std::nullopt : imageKindOf(member);
  FrameNames names =
      readFrameNames(folder, ownKind ? kinds.at(*ownKind) : std::ranges::max(kinds, {}, &std::vector<Path>::size));

  if (!whole && !byList) {
    const auto own = std::ranges::find(names, folder / member.filename(), &FrameName::path);
    const auto pattern = own == names.end() ? std::nullopt : std::optional(own->pattern);
    std::erase_if(names, [&](const FrameName& name) { return name.pattern != pattern; });
  }
  std::vector<std::pair<std::string, FrameName>> keyed;
  for (FrameName& name : names)
    keyed.emplace_back((name.path.parent_path() / name.path.stem()).string().substr(folder.string().size()),
                       std::move(name));
  std::ranges::sort(keyed, [](const auto& a, const auto& b) { return naturalLess(a.first, b.first); });
  for (std::size_t index = 0; index < names.size(); ++index) names[index] = std::move(keyed[index].second);
  return names;
}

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
      if (index < name.others.size()) key.append(key.empty() ? "" : " ").append(name.others[index]);
  }
  if (!timed && varying.size() > 1)
    notices.emplace_back(
        "The names differ in several numbers, and all are read as time. Mark channels and positions as in 'c2' and "
        "'s3'.");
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

}  // namespace

int sequenceLengthOf(const Path& frame) {
  if (!imageKindOf(frame) || frame.stem().string().find_first_of("0123456789") == std::string::npos) return 0;
  try {
    return static_cast<int>(framesNamedBy(frame).size());
  } catch (const Error&) {
    return 0;  // the file itself is readable, even if its folder is not
  }
}

SequenceLayout layOutSequence(const Path& member, std::optional<int> position) {
  FrameNames names = framesNamedBy(member);
  if (names.empty()) throw InputError(fmt::format("{} holds no TIFF, PNG or JPEG frames.", inQuotes(member)));
  SequenceLayout layout;
  MovieInfo& info = layout.info;
  keepSeries(names, info.notices);
  placeOtherNumbers(names, info.notices);

  const AxisKeys positions(names, &FrameName::position);
  int own = 0;
  for (const FrameName& name : names) {
    info.files.push_back(name.path);
    if (name.path.filename() == member.filename()) own = positions.numberOf(name);
  }
  info.setPosition(position, std::ssize(positions.keys()), own);
  info.positionNames = positions.keys();
  std::erase_if(names, [&](const FrameName& name) { return positions.numberOf(name) != info.position; });

  const AxisKeys times(names, &FrameName::time);
  const AxisKeys channels(names, &FrameName::channel);
  const AxisKeys slices(names, &FrameName::slice);
  info.setAxes(member, std::ssize(times.keys()), std::ssize(channels.keys()), std::ssize(slices.keys()));
  noticeSkippedNumbers(times.keys(), info.notices);
  info.channelNames.resize(info.channels);
  layout.grid.resize(info.planeCount());
  for (const FrameName& name : names) {
    Path& cell = layout.grid[info.numberOf({times.numberOf(name), channels.numberOf(name), slices.numberOf(name)})];
    if (!cell.empty())
      throw InputError(
          fmt::format("{} and {} name the same frame. Move one of them away.", inQuotes(cell), inQuotes(name.path)));
    cell = name.path;
    info.channelNames[channels.numberOf(name)] = name.channelName;
  }
  return layout;
}

}  // namespace cellreel
