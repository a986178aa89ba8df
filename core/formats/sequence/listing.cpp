#include "core/formats/sequence/listing.hpp"

#include <fmt/format.h>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/movie.hpp"

namespace cellreel {
namespace {

/// It never repeats for a folder that changed so lately that its clock may not show the next change.
std::filesystem::file_time_type stampOfFolder(const Path& folder) {
  const auto written = stateOf(folder).written;
  const auto now = std::filesystem::file_time_type::clock::now();
  return written < now - std::chrono::milliseconds(50) ? written : now;
}

bool hasOneOf(const Path& file, std::initializer_list<std::string_view> wanted) {
  std::string name = lowerCase(file.stem().string());
  std::ranges::replace_if(name, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  // A dye, and a way of imaging.
  name = replaced(replaced(name, "cell mask", ""), "label free", "");
  const std::vector<std::string> words = split(name, " ");
  return std::ranges::find_first_of(words, wanted) != words.end();
}

bool isNamedAsMasks(const Path& file) {
  return hasOneOf(file, {"mask", "masks", "label", "labels", "seg", "segmentation"});
}

}  // namespace

std::optional<int> imageKindOf(const Path& file) {
  static const std::map<std::string, int> kinds{{".tif", 0}, {".tiff", 0}, {".stk", 0},
                                                {".png", 1}, {".jpg", 2},  {".jpeg", 2}};
  const std::string name = lowerCase(file.filename().string());
  const auto found = kinds.find(extensionOf(file));
  const bool stray = name.starts_with('.') || name.find("_thumb") != std::string::npos;
  return stray || found == kinds.end() ? std::nullopt : std::optional(found->second);
}

bool isNamedAsAResult(const Path& file) {
  const std::string stem = file.stem().string();
  return isNamedAsMasks(file) || hasOneOf(file, {"outlines", "flows", "probabilities"}) || stem.ends_with("_dP") ||
         stem.ends_with("_cp_output");
}

Listing::Listing(const Path& member, const FolderChoice& choice)
    : member_(member), whole_(std::filesystem::is_directory(member)) {
  folder_ = whole_ ? member : fullPath(member).parent_path();
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  if (!whole_) BinaryFile(member).requireUnchanged();
  std::vector<Path> subfolders = add(folder_);
  // Instruments nest up to two folders. Those beside frames hold something else, unless the frames are projections.
  if (!whole_ || !images_.empty())
    std::erase_if(subfolders,
                  [&](const Path& each) { return !whole_ || !each.filename().string().starts_with("ZStep_"); });
  for (const Path& subfolder : subfolders)
    for (const Path& inner : add(subfolder)) add(inner);
  std::ranges::sort(metaMorphIndexes_);
  chooseImages(choice);
}

/// Returns the subfolders.
std::vector<Path> Listing::add(const Path& folder) {
  stamps_.emplace_back(folder, stampOfFolder(folder));
  std::vector<Path> subfolders;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::error_code ignored;
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (imageKindOf(entry.path()) && entry.is_regular_file(ignored))
      images_.push_back(entry.path());
    else if (!hidden && entry.is_directory(ignored))
      subfolders.push_back(entry.path());
    else if (!hidden && folder == folder_ && extensionOf(entry.path()) == ".nd")
      metaMorphIndexes_.push_back(entry.path());
    if (++entries_ > maxPlanes) failToRead(folder_, fmt::format("it holds more than {} images", maxPlanes));
  }
  if (error && folder == folder_)
    throw IoError(fmt::format("Cannot read the folder {}: {}.", inQuotes(folder), error.message()));
  return subfolders;
}

void Listing::chooseImages(const FolderChoice& choice) {
  if (whole_ && choice.pattern.empty()) {
    const auto rest = std::ranges::stable_partition(
        images_, [&](const Path& image) { return choice.asLabels ? isNamedAsMasks(image) : !isNamedAsAResult(image); });
    if (rest.begin() != images_.begin()) {
      if (!choice.asLabels) results_.assign(rest.begin(), rest.end());
      images_.erase(rest.begin(), rest.end());
    }
  }
  std::array<std::size_t, 3> counts{};
  for (const Path& image : images_) ++counts.at(*imageKindOf(image));
  const auto commonest = static_cast<int>(std::ranges::max_element(counts) - counts.begin());
  const int kind = whole_ ? commonest : imageKindOf(member_).value_or(commonest);
  std::erase_if(images_, [&](const Path& image) { return imageKindOf(image) != kind; });
}

std::string Listing::nameOf(const Path& image) const {
  return Path((image.parent_path() / image.stem()).string().substr(folder_.string().size() + 1)).generic_string();
}

bool Listing::unchanged() const {
  return std::ranges::all_of(stamps_, [](const auto& entry) { return stampOfFolder(entry.first) == entry.second; });
}

}  // namespace cellreel
