#include <fmt/format.h>

#include <set>

#include "core/base/error.hpp"
#include "core/formats/last_parsed.hpp"
#include "core/formats/provenance.hpp"
#include "core/formats/tiff/tiff_layout.hpp"

namespace cellreel {
namespace {

struct TiffSequel {
  PageInFile last;
  /// For each page of a frame, its place among them in the file.
  std::vector<i64> order;

  std::optional<LaterFrame> operator()() {
    const auto file = std::make_shared<const TiffFile>(last.file->path(), last.page, order.size());
    if (file->pages().size() < order.size()) return {};
    last = {file, file->pages().back()};
    LaterFrame frame;
    for (const i64 place : order)
      for (int sample = 0; sample < last.page.samples; ++sample)
        frame.planes.emplace_back([=](const Frame& pixels) { file->read(file->pages()[place], sample, pixels); });
    return frame;
  }
};

/// Some programs write frames back to back, and their directories only at the end.
void addFramesWithoutDirectories(TiffLayout& layout) {
  const auto [file, page] = layout.pages.front();
  if (!file || !page.plainOffset || (file->binary().size() - *page.plainOffset) % page.plainBytes() != 0) return;
  layout.addPagesBackToBack(maxPlanes);
  layout.info.frames = static_cast<int>(layout.pages.size());
}

class TiffMovie final : public Movie {
 public:
  TiffMovie(TiffLayout layout, const Path& path) : layout_(std::move(layout)) {
    info_ = layout_.info;
    const PageInFile* first = nullptr;
    std::set<const TiffFile*> files;
    for (std::size_t index = 0; index < layout_.pages.size(); ++index) {
      const auto& [file, page] = layout_.pages[index];
      if (!file) continue;
      if (first == nullptr) first = &layout_.pages[index];
      if (!page.matches(first->page))
        throw InputError(fmt::format("Cannot read {} as a movie: page {} is {} × {} {}, but the first is {} × {} {}.",
                                     inQuotes(path), index, page.size.width, page.size.height, nameOf(page.type),
                                     first->page.size.width, first->page.size.height, nameOf(first->page.type)));
      if (files.insert(file.get()).second) info_.files.push_back(file->path());
    }
    if (first == nullptr) failToRead(path, "it is cut short before the end of its first frame");

    if (std::ranges::count(info_.files, path) == 0) info_.files.push_back(path);
    samples_ = first->page.samples;
    info_.size = first->page.size;
    info_.sampleType = first->page.type;
    info_.colour = first->page.colour && info_.channels == 1;
    info_.coloursApart = first->page.samplesApart;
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

  Sequel sequel() const override {
    const i64 count = static_cast<i64>(layout_.info.channels) * info_.slices;
    if (info_.files.size() > 1 || info_.positions > 1 || count * info_.frames > std::ssize(layout_.pages)) return {};
    const auto lastFrame = std::span(layout_.pages).subspan(count * (info_.frames - 1), count);
    if (std::ranges::count(lastFrame, nullptr, &PageInFile::file) > 0) return {};
    const auto numberOfPage = [](const PageInFile& each) { return each.page.number; };
    const auto [first, last] = std::ranges::minmax(lastFrame, {}, numberOfPage);
    // Time must be the slowest axis, and each page have a directory of its own.
    if (last.page.number - first.page.number + 1 != count || first.page.number < count) return {};
    std::vector<i64> order;
    for (const PageInFile& each : lastFrame) order.push_back(each.page.number - first.page.number);
    return TiffSequel{last, order};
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

  static LastParsed<TiffFile> last;
  const auto file = last.of(path, [&] { return std::make_shared<const TiffFile>(path); });
  auto layout = microManagerLayout(file, position);
  if (!layout) layout = omeLayout(file, position);
  if (!layout) layout = metaMorphLayout(file);
  if (!layout) layout = imageJLayout(file);
  if (!layout) layout = shapedLayout(file);
  if (!layout) layout = plainLayout(file);
  if (layout->pages.size() == 1) addMicroManagerNotes(*file, layout->info);
  if (StillRecording::holds() && layout->pages.size() == 1 && layout->info.planeCount() == 1 &&
      file->head().next() == 0)
    addFramesWithoutDirectories(*layout);
  return std::make_shared<TiffMovie>(std::move(*layout), path);
}

}  // namespace cellreel
