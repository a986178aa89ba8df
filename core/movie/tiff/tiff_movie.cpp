#include "core/movie/tiff/tiff_movie.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/movie/tiff/tiff_layout.hpp"
#include "core/movie/units.hpp"

namespace cellreel {
namespace {

class TiffMovie final : public Movie {
 public:
  TiffMovie(TiffLayout layout, const Path& path) : layout_(std::move(layout)) {
    keepWholeFrames(path);
    const TiffPage& first = layout_.pages.front().page;
    std::set<Path> files;
    for (std::size_t index = 0; index < layout_.pages.size(); ++index) {
      const auto& [file, page] = layout_.pages[index];
      if (!file)
        throw InputError(fmt::format("Cannot read {}: frame {} lacks a plane, and movies with gaps are not supported.",
                                     inQuotes(path), layout_.info.planeAt(static_cast<i64>(index)).time));
      if (!page.matches(first))
        throw InputError(fmt::format("Cannot read {} as a movie: page {} is {} × {} {}, but the first is {} × {} {}.",
                                     inQuotes(path), index, page.size.width, page.size.height, nameOf(page.type),
                                     first.size.width, first.size.height, nameOf(first.type)));
      files.insert(file->path());
    }
    info_ = layout_.info;
    info_.files.assign(files.begin(), files.end());
    info_.size = first.size;
    info_.sampleType = layout_.valueOffset != 0 ? SampleType::Int16 : first.type;
    info_.colour = first.colour && info_.channels == 1;
    info_.channels *= first.samples;
    if (first.samples > 1) info_.channelNames.clear();
  }

  void read(Plane plane, const Frame& frame) const override {
    const int samples = layout_.pages.front().page.samples;
    const auto& [file, page] =
        layout_.pages.at(layout_.info.numberOf({plane.time, plane.channel / samples, plane.slice}));
    if (layout_.valueOffset == 0) {
      file->read(page, plane.channel % samples, frame);
      return;
    }
    const Frame stored = Frame::onHost(info_.size, PixelType::U16);
    file->read(page, plane.channel % samples, stored);
    std::ranges::transform(stored.values<u16>(), frame.data<float>(),
                           [&](u16 value) { return static_cast<float>(value) + layout_.valueOffset; });
  }

 private:
  void keepWholeFrames(const Path& path) {
    MovieInfo& info = layout_.info;
    const auto firstGap = std::ranges::find(layout_.pages, nullptr, &PageInFile::file);
    const i64 present = firstGap - layout_.pages.begin();
    if (present >= info.planeCount()) return;
    // A single time point is usually a movie saved as slices.
    int& outermost = info.frames == 1 ? info.slices : info.frames;
    const i64 perStep = info.planeCount() / outermost;
    const i64 whole = present / perStep;
    if (whole == 0)
      throw InputError(
          fmt::format("Cannot read {}: it is cut short before the end of its first frame.", inQuotes(path)));
    const auto later = layout_.pages.begin() + lesser((whole + 1) * perStep, static_cast<i64>(layout_.pages.size()));
    if (std::any_of(later, layout_.pages.end(), [](const PageInFile& page) { return page.file != nullptr; })) return;
    info.notices.push_back(fmt::format("{} is cut short: {} of its {} frames are whole, and only those are used.",
                                       inQuotes(path), whole, outermost));
    outermost = static_cast<int>(whole);
    layout_.pages.resize(info.planeCount());
  }

  TiffLayout layout_;
};

}  // namespace

TiffLayout plainLayout(const std::shared_ptr<const TiffFile>& file) {
  TiffLayout layout;
  for (const TiffPage& page : file->pages()) layout.pages.push_back({file, page});
  layout.info.frames = static_cast<int>(layout.pages.size());
  if (file->cutShort())
    layout.info.notices.push_back(
        fmt::format("{} is cut short: only its first {} frames are whole, and only those are used.",
                    inQuotes(file->path()), layout.info.frames));
  // Screen and print resolutions are coarser than this, and are no calibration.
  constexpr double coarsestPixelUm = 30;
  if (const auto width = toMicrometres(file->pixelWidth(), "cm");
      file->measuresInCentimetres() && width && *width < coarsestPixelUm)
    layout.info.calibration.pixelSizeUm = width;
  return layout;
}

std::shared_ptr<const Movie> openTiffMovie(const Path& path, int position) {
  const auto file = std::make_shared<const TiffFile>(path);
  auto layout = omeLayout(file, position);
  if (!layout && (file->isMetaMorphStack() || (file->isLsm() && file->pages().size() > 1)))
    throw InputError(fmt::format("Cannot read {}: {} stacks are not supported. Save it from Fiji as TIFF.",
                                 inQuotes(path), file->isLsm() ? "Zeiss LSM" : "MetaMorph"));
  if (!layout) layout = imageJLayout(file);
  return std::make_shared<TiffMovie>(layout ? std::move(*layout) : plainLayout(file), path);
}

}  // namespace cellreel
