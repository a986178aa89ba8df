#include <fmt/format.h>

#include <set>

#include "core/base/error.hpp"
#include "core/formats/provenance.hpp"
#include "core/formats/tiff/tiff_layout.hpp"

namespace cellreel {
namespace {

class TiffMovie final : public Movie {
 public:
  TiffMovie(TiffLayout layout, const Path& path) : layout_(std::move(layout)) {
    const PageInFile* first = nullptr;
    std::set<const TiffFile*> files;
    std::vector<Path> paths;
    for (std::size_t index = 0; index < layout_.pages.size(); ++index) {
      const auto& [file, page] = layout_.pages[index];
      if (!file) continue;
      if (first == nullptr) first = &layout_.pages[index];
      if (!page.matches(first->page))
        throw InputError(fmt::format("Cannot read {} as a movie: page {} is {} × {} {}, but the first is {} × {} {}.",
                                     inQuotes(path), index, page.size.width, page.size.height, nameOf(page.type),
                                     first->page.size.width, first->page.size.height, nameOf(first->page.type)));
      if (files.insert(file.get()).second) paths.push_back(file->path());
    }
    if (first == nullptr) failToRead(path, "it is cut short before the end of its first frame");

    info_ = layout_.info;
    info_.files = paths;
    if (std::ranges::count(info_.files, path) == 0) info_.files.push_back(path);
    samples_ = first->page.samples;
    info_.size = first->page.size;
    info_.sampleType = first->page.type;
    info_.colour = first->page.colour && info_.channels == 1;
    info_.setAxes(path, info_.frames, static_cast<i64>(info_.channels) * samples_, info_.slices);
    if (samples_ > 1 && std::ssize(info_.channelNames) != info_.channels) info_.channelNames.clear();
    keepWholeFrames(path);
  }

  bool has(Plane plane) const override {
    return numberOf(plane) < std::ssize(layout_.pages) && layout_.pages[numberOf(plane)].file;
  }

  void read(Plane plane, const Frame& frame) const override {
    const auto& [file, page] = layout_.pages.at(numberOf(plane));
    file->read(page, plane.channel % samples_, frame);
  }

  void requireUnchanged(Plane plane) const override {
    layout_.pages.at(numberOf(plane)).file->binary().requireUnchanged();
  }

 private:
  i64 numberOf(Plane plane) const { return layout_.info.numberOf({plane.time, plane.channel / samples_, plane.slice}); }

  TiffLayout layout_;
  int samples_ = 1;
};

}  // namespace

MoviePointer openTiffMovie(const Path& path, std::optional<int> position) {
  if (const BinaryFile binary(path);
      TiffDirectory(binary).has(lsmTag) &&
      TiffDirectory(binary).text(TiffFile::descriptionTag).find("<OME") == std::string::npos)
    return openLsmMovie(path, position);

  const auto file = std::make_shared<const TiffFile>(path);
  auto layout = microManagerLayout(file, position);
  if (!layout) layout = omeLayout(file, position);
  if (!layout) layout = metaMorphLayout(file);
  if (!layout) layout = imageJLayout(file);
  if (!layout) layout = shapedLayout(file);
  if (!layout) layout = plainLayout(file);
  if (layout->pages.size() == 1) addMicroManagerNotes(*file, layout->info);
  return std::make_shared<TiffMovie>(std::move(*layout), path);
}

}  // namespace cellreel
