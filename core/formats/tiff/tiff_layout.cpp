#include "core/formats/tiff/tiff_layout.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/formats/units.hpp"

namespace cellreel {

void TiffLayout::addPagesBackToBack(u64 count) {
  PageInFile next = pages.front();
  if (!next.page.plainOffset) return;
  const u64 start = *next.page.plainOffset;
  const u64 step = next.page.plainBytes();
  for (u64 index = pages.size();
       index < lesser<u64>(count, maxPlanes) && next.file->binary().holds(start + index * step, step); ++index) {
    next.page.plainOffset = start + index * step;
    pages.push_back(next);
  }
}

PlaneOrder::PlaneOrder(std::string_view order, const MovieInfo& info) : info_(info) {
  i64 stride = 1;
  std::string seen;
  for (const char axis : order) {
    if (seen.find(axis) != std::string::npos) continue;
    seen += axis;
    if (axis == 'T') time_ = std::exchange(stride, stride * info.frames);
    if (axis == 'C') channel_ = std::exchange(stride, stride * info.channels);
    if (axis == 'Z') slice_ = std::exchange(stride, stride * info.slices);
  }
}

TiffLayout plainLayout(const TiffPointer& file) {
  TiffLayout layout;
  for (const TiffPage& page : file->pages()) layout.pages.push_back({file, page});
  layout.info.frames = static_cast<int>(layout.pages.size());
  if (file->cutShort())
    layout.info.noteShortfall(
        fmt::format("{} is cut short: only its first {} frames are whole, and only those are used.",
                    inQuotes(file->path()), layout.info.frames));
  // Screen and print resolutions are coarser than this, and are no calibration.
  constexpr double coarsestPixelUm = 30;
  if (const auto width = toMicrometres(file->pixelWidth(), "cm");
      file->measuresInCentimetres() && width && *width < coarsestPixelUm)
    layout.info.calibration.pixelSizeUm = width;
  layout.info.calibration.setPixelHeight(toMicrometres(file->pixelHeight(), "cm"));
  return layout;
}

std::optional<TiffLayout> shapedLayout(const TiffPointer& file) {
  if (!file->description().starts_with(R"({"shape":)")) return {};
  std::vector<u32> shape;
  std::string axes;
  try {
    const Json json = parseJson(file->description());
    shape = json.at("shape").get<std::vector<u32>>();
    axes = json.value("axes", "");
  } catch (const std::exception&) {
    return {};
  }
  const std::size_t inAPage = file->pages().front().samples > 1 ? 3 : 2;
  if (shape.size() <= inAPage) return {};
  axes.resize(axes.size() == shape.size() ? shape.size() : 0);
  axes.resize(shape.size() - inAPage, 'Q');

  std::map<char, i64> counts{{'T', 1}, {'C', 1}, {'Z', 1}};
  std::string order;
  bool named = true;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (shape[axis] == 1) continue;
    named = named && counts.contains(axes[axis]) && order.find(axes[axis]) == std::string::npos;
    counts[axes[axis]] = shape[axis];
    order.insert(order.begin(), axes[axis]);
  }

  TiffLayout layout = plainLayout(file);
  MovieInfo& info = layout.info;
  if (!named && order.size() > 1)
    info.notices.push_back(
        fmt::format("The file holds an array of {} whose axes are not known, so its planes are read as time. If some "
                    "are channels or slices, give their number.",
                    fmt::join(shape, " × ")));
  if (!named) return layout;

  info.setAxes(file->path(), counts['T'], counts['C'], counts['Z']);
  if (layout.pages.size() == 1) layout.addPagesBackToBack(info.planeCount());
  if (std::ssize(layout.pages) > info.planeCount()) return {};
  info.notices.clear();
  const PlaneOrder stored(order, info);
  const std::vector<PageInFile> pages = std::exchange(layout.pages, std::vector<PageInFile>(info.planeCount()));
  for (i64 index = 0; index < std::ssize(pages); ++index)
    layout.pages[info.numberOf(stored.planeAt(index))] = pages[index];
  return layout;
}

}  // namespace cellreel
