#include "core/formats/sequence/folder_reading.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "core/base/text.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/sequence/name_pattern.hpp"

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

/// The images that a folder, one of its frames or an index file may stand for.
class Listing {
 public:
  explicit Listing(const Path& member) : member_(member), whole_(std::filesystem::is_directory(member)) {
    folder_ = whole_ ? member : std::filesystem::absolute(member).parent_path();
    if (!folder_.has_filename()) folder_ = folder_.parent_path();
    if (!whole_) BinaryFile(member).requireUnchanged();
    // Instruments nest up to two folders, but subfolders beside frames hold something else.
    const std::vector<Path> subfolders = add(folder_);
    if (whole_ && std::ranges::all_of(kinds_, &std::vector<Path>::empty))
      for (const Path& subfolder : subfolders)
        for (const Path& inner : add(subfolder)) add(inner);
  }

  const Path& folder() const { return folder_; }
  /// The frame that stands for its series, or nothing.
  Path ownFrame() const { return !whole_ && imageKindOf(member_) ? folder_ / member_.filename() : Path(); }
  /// Only one kind counts, so that a preview picture among the frames is left out.
  std::vector<Path> images() const {
    const auto ownKind = whole_ ? std::nullopt : imageKindOf(member_);
    return ownKind ? kinds_.at(*ownKind) : std::ranges::max(kinds_, {}, &std::vector<Path>::size);
  }
  /// From the folder, without the ending.
  std::string nameOf(const Path& image) const {
    return (image.parent_path() / image.stem()).generic_string().substr(folder_.string().size() + 1);
  }
  bool unchanged() const {
    return std::ranges::all_of(stamps_, [](const auto& entry) { return stampAt(entry.first) == entry.second; });
  }

 private:
  /// It never repeats for a folder that changed so lately that its clock may not show the next change.
  static std::filesystem::file_time_type stampAt(const Path& folder) {
    std::error_code ignored;
    const auto written = std::filesystem::last_write_time(folder, ignored);
    const auto now = std::filesystem::file_time_type::clock::now();
    return now - written > std::chrono::milliseconds(50) ? written : now;
  }

  /// Returns the subfolders.
  std::vector<Path> add(const Path& folder) {
    stamps_.emplace_back(folder, stampAt(folder));
    std::vector<Path> subfolders;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      std::error_code ignored;
      if (const auto kind = imageKindOf(entry.path()); kind && entry.is_regular_file(ignored))
        kinds_.at(*kind).push_back(entry.path());
      else if (entry.is_directory(ignored) && !entry.path().filename().string().starts_with('.'))
        subfolders.push_back(entry.path());
      if (++entries_ > maxPlanes) failToRead(folder_, fmt::format("it holds more than {} images", maxPlanes));
    }
    if (error && folder == folder_)
      throw IoError(fmt::format("Cannot read the folder {}: {}.", inQuotes(folder), error.message()));
    return subfolders;
  }

  Path member_;
  bool whole_;
  Path folder_;
  std::array<std::vector<Path>, 3> kinds_;
  std::vector<std::pair<Path, std::filesystem::file_time_type>> stamps_;
  int entries_ = 0;
};

/// The images whose names fit, after `prefix`.
FrameNames namesThatFit(const Listing& listing, const NamePattern& pattern, const std::string& prefix = {}) {
  FrameNames names;
  for (const Path& image : listing.images()) {
    const std::string name = listing.nameOf(image);
    if (auto found = name.starts_with(prefix) ? pattern.read(name.substr(prefix.size())) : std::nullopt)
      names.emplace_back(std::move(*found)).path = image;
  }
  return names;
}

/// MetaMorph's index says which parts follow the experiment's name.
NamePattern patternOfIndex(const Path& index) {
  const std::string text = replaced(readTextFile(index, "MetaMorph index", maxMetadataBytes), " ", "");
  const auto part = [&](const std::string& key, const std::string& pattern) {
    return text.find('"' + key + "\",FALSE") == std::string::npos ? pattern : "";
  };
  return NamePattern("[_w{c}{channel}]" + part("DoStage", "[_s{field}]") + part("DoTimelapse", "[_t{t}]"));
}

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

/// Nothing unless one instrument's layout explains most of the images.
FrameNames namesOfAnInstrument(const Listing& listing) {
  for (const auto& [instrument, pattern] : instrumentLayouts()) {
    FrameNames names = namesThatFit(listing, pattern);
    if (2 * names.size() <= listing.images().size()) continue;
    const bool holdsOwn =
        listing.ownFrame().empty() || std::ranges::count(names, listing.ownFrame(), &FrameName::path) > 0;
    if (!holdsOwn) continue;
    if (instrument == "ImageXpress") dropProjections(names);
    return names;
  }
  return {};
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
    reading.names = namesThatFit(listing, patternOfIndex(member), member.stem().string());
  else
    reading.names = namesOfAnInstrument(listing);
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
  sortNaturally(listing, reading.names);
  return reading;
}

}  // namespace

std::shared_ptr<const FolderReading> readFolder(const Path& member, const std::string& pattern) {
  struct Remembered {
    std::string asked;
    Listing listing;
    std::shared_ptr<const FolderReading> reading;
  };
  static std::mutex mutex;
  static std::optional<Remembered> last;
  const std::scoped_lock lock(mutex);
  const std::string asked =
      fmt::format("{}\n{}\n{}{}", resolved(member).string(), member.string(), stampOf(member), pattern);
  if (!last || last->asked != asked || !last->listing.unchanged()) {
    const Listing listing(member);
    last = {asked, listing, std::make_shared<const FolderReading>(readNames(listing, member, pattern))};
  }
  return last->reading;
}

int sequenceLengthOf(const Path& frame) {
  if (!imageKindOf(frame) || frame.stem().string().find_first_of("0123456789") == std::string::npos) return 0;
  try {
    return static_cast<int>(readFolder(frame, {})->names.size());
  } catch (const Error&) {
    return 0;  // the file itself is readable, even if its folder is not
  }
}

}  // namespace cellreel
