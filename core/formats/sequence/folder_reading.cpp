#include "core/formats/sequence/folder_reading.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <set>

#include "core/base/text.hpp"
#include "core/formats/sequence/metamorph_index.hpp"
#include "core/formats/sequence/plate_index.hpp"

namespace cellreel {
namespace {

/// ImageXpress keeps a stack's projection as its step 0, and there too the channels that have no stack.
void dropProjections(FrameNames& names) {
  const auto isProjection = [](const FrameName& name) { return name.slice.empty() || name.slice == "0"; };
  std::set<std::string> stacked;
  for (const FrameName& name : names)
    if (!isProjection(name)) stacked.insert(name.channel);
  std::erase_if(names, [&](const FrameName& name) { return isProjection(name) && stacked.contains(name.channel); });
  for (FrameName& name : names)
    if (isProjection(name)) name.slice = "1";
}

/// Incucyte exports each channel by itself, and users end the export's name in it.
void takeChannelsFromExports(FrameNames& names) {
  for (FrameName& name : names) {
    const std::size_t start = name.pattern.find_last_of("_- ") + 1;
    if (!name.channel.empty() || !namesAChannel(name.pattern.substr(start))) continue;
    name.channel = name.channelName = name.pattern.substr(start);
    name.pattern.resize(start);
  }
}

/// A channel that one position takes in several actions is as many channels.
void tellActionsApart(FrameNames& names) {
  std::map<std::array<std::string, 3>, std::set<int>> actions;
  const auto actionsLike = [&](const FrameName& name) -> auto& {
    return actions[{name.pattern, name.position, name.channel}];
  };
  const auto actionOf = [](const FrameName& name) { return parseInteger(name.action).value_or(0); };
  for (const FrameName& name : names) actionsLike(name).insert(actionOf(name));
  for (FrameName& name : names) {
    const std::set<int>& all = actionsLike(name);
    const auto turn = std::distance(all.begin(), all.find(actionOf(name)));
    if (turn == 0) continue;
    addToKey(name.channel, std::to_string(turn));
    if (!name.channelName.empty()) addToKey(name.channelName, std::to_string(turn + 1));
  }
}

/// Adds nothing unless one instrument's layout explains most of the images.
void readAsAnInstrument(const Listing& listing, FolderReading& reading) {
  for (const auto& [instrument, pattern] : instrumentLayouts()) {
    FrameNames names = namesThatFit(listing, pattern);
    if (2 * names.size() <= listing.images().size()) continue;
    if (!listing.ownFrame().empty() && std::ranges::count(names, listing.ownFrame(), &FrameName::path) == 0) continue;
    reading.names = std::move(names);
    if (instrument == "ImageXpress") dropProjections(reading.names);
    // Its channels may share a number.
    if (instrument == "Cytation")
      for (FrameName& name : reading.names) addToKey(name.channel, name.channelName);
    if (instrument == "Incucyte") takeChannelsFromExports(reading.names);
    try {
      if (instrument == "Operetta") addOperettaIndex(reading);
      if (instrument == "Yokogawa") addYokogawaIndex(reading);
    } catch (const Error& error) {
      reading.notices.push_back(std::string(error.what()) + " The frames are read without what it says.");
    }
    if (instrument == "Yokogawa") tellActionsApart(reading.names);
    return;
  }
}

/// Adds nothing unless the indexes in the folder explain most of the images, or the one that it was opened by.
void readByMetaMorphIndexes(const Listing& listing, FolderReading& reading) {
  FolderReading indexed;
  for (const Path& index : listing.metaMorphIndexes()) readMetaMorphIndex(index, listing, indexed);
  if (listing.ownFrame().empty() ? 2 * indexed.names.size() > listing.images().size()
                                 : std::ranges::count(indexed.names, listing.ownFrame(), &FrameName::path) > 0)
    reading = std::move(indexed);
}

FrameNames guessedNames(const Listing& listing) {
  std::vector<Path> images = listing.images();
  std::erase_if(images, [&](const Path& image) {
    const Path folder = image.parent_path();
    return folder != listing.folder() && (folder.parent_path() != listing.folder() || !namesAnAxis(folder));
  });
  return readFrameNames(listing.folder(), images);
}

void keepSeriesOf(const Path& frame, FrameNames& names) {
  const auto own = std::ranges::find(names, frame, &FrameName::path);
  const auto pattern = own == names.end() ? std::nullopt : std::optional(own->pattern);
  std::erase_if(names, [&](const FrameName& name) { return name.pattern != pattern; });
}

void sortNaturally(const Listing& listing, FrameNames& names) {
  std::vector<std::pair<std::string, FrameName>> keyed;
  keyed.reserve(names.size());
  for (FrameName& name : names) keyed.emplace_back(listing.nameOf(name.path), name);
  std::ranges::sort(keyed, [](const auto& a, const auto& b) { return naturalLess(a.first, b.first); });
  for (std::size_t index = 0; index < names.size(); ++index) names[index] = std::move(keyed[index].second);
}

FolderReading readNames(const Listing& listing, const Path& member, const std::string& pattern) {
  FolderReading reading;
  const bool indexed = extensionOf(member) == ".nd";
  if (!pattern.empty())
    reading.names = namesThatFit(listing, NamePattern(pattern));
  else if (indexed)
    readMetaMorphIndex(member, listing, reading);
  else
    readByMetaMorphIndexes(listing, reading);
  if (pattern.empty() && !indexed && reading.names.empty()) readAsAnInstrument(listing, reading);
  if (!pattern.empty() && reading.names.empty() && !listing.images().empty())
    throw InputError(fmt::format("No image fits the pattern '{}'. It is matched with names such as '{}'.", pattern,
                                 listing.nameOf(listing.images().front())));
  reading.guessed = reading.names.empty() && !indexed;
  if (reading.guessed) reading.names = guessedNames(listing);
  if (!listing.ownFrame().empty()) keepSeriesOf(listing.ownFrame(), reading.names);
  const std::size_t others = listing.images().size() - reading.names.size();
  if (others > 0 && !reading.guessed && !indexed && listing.ownFrame().empty())
    reading.notices.push_back(
        fmt::format("{} of the images are projections or named unlike the frames, and left out.", others));
  if (!listing.results().empty())
    reading.notices.push_back(fmt::format("{} of the images, such as {}, are masks or other results, and left out.",
                                          listing.results().size(),
                                          inQuotes(std::ranges::min(listing.results()).filename())));
  sortNaturally(listing, reading.names);
  return reading;
}

}  // namespace

FrameNames namesThatFit(const Listing& listing, const NamePattern& pattern, const std::string& prefix) {
  FrameNames names;
  for (const Path& image : listing.images()) {
    const std::string name = listing.nameOf(image);
    if (auto found = name.starts_with(prefix) ? pattern.read(name.substr(prefix.size())) : std::nullopt)
      names.emplace_back(std::move(*found)).path = image;
  }
  return names;
}

std::shared_ptr<const FolderReading> readFolder(const Path& member, const FolderChoice& choice) {
  struct Remembered {
    std::string asked;
    Listing listing;
    std::shared_ptr<const FolderReading> reading;
  };
  static std::mutex mutex;
  // A batch may take turns between a movie and its labels.
  static std::array<std::optional<Remembered>, 2> lastByUse;
  std::optional<Remembered>& last = lastByUse.at(choice.asLabels ? 1 : 0);
  const std::scoped_lock lock(mutex);
  const std::string asked =
      fmt::format("{}\n{}\n{}{}", resolved(member).string(), member.string(), stampOf(member), choice.pattern);
  if (!last || last->asked != asked || !last->listing.unchanged()) {
    const Listing listing(member, choice);
    last = {asked, listing, std::make_shared<const FolderReading>(readNames(listing, member, choice.pattern))};
  }
  return last->reading;
}

int sequenceLengthOf(const Path& frame, bool asLabels) {
  if (!imageKindOf(frame) || frame.stem().string().find_first_of("0123456789") == std::string::npos) return 0;
  try {
    return static_cast<int>(readFolder(frame, {.asLabels = asLabels})->names.size());
  } catch (const Error&) {
    return 0;  // the file itself is readable, even if its folder is not
  }
}

}  // namespace cellreel
