#include "core/movie/folder_movie.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/movie/open_movie.hpp"

namespace cellreel {
namespace {

std::vector<Path> framesIn(const Path& folder) {
  // Only the commonest kind counts, so that a preview picture among the frames is left out.
  std::array<std::vector<Path>, 3> kinds;
  const std::map<std::string, int> kindOfExtension{{".tif", 0}, {".tiff", 0}, {".png", 1}, {".jpg", 2}, {".jpeg", 2}};
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string extension = extensionOf(entry.path());
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && kindOfExtension.contains(extension) && entry.is_regular_file())
      kinds.at(kindOfExtension.at(extension)).push_back(entry.path());
  }
  std::vector<Path> files = std::ranges::max(kinds, {}, &std::vector<Path>::size);
  if (error) throw IoError(fmt::format("Cannot read the folder {}: {}.", inQuotes(folder), error.message()));
  if (files.empty())
    throw InputError(fmt::format("The folder {} holds no TIFF, PNG or JPEG frames.", inQuotes(folder)));
  std::ranges::sort(files,
                    [](const Path& a, const Path& b) { return naturalLess(a.stem().string(), b.stem().string()); });
  return files;
}

std::string shapeOf(const MovieInfo& info) {
  return fmt::format("{} × {} {} with {} plane{}", info.size.width, info.size.height, nameOf(info.sampleType),
                     info.planeCount(), info.planeCount() == 1 ? "" : "s");
}

class FolderMovie final : public Movie {
 public:
  explicit FolderMovie(std::vector<Path> files) : first_(openMovieFile(files.front(), 0)->info()) {
    info_ = first_;
    // Each file is one time point, so whatever it stacks is depth.
    info_.slices *= info_.frames;
    info_.frames = static_cast<int>(files.size());
    info_.positions = 1;
    info_.files = std::move(files);
    if (info_.slices > 1)
      info_.notices.push_back(
          fmt::format("Each file is read as one time point with {} slices. If a file is a whole movie, open that file "
                      "instead of the folder.",
                      info_.slices));
  }

  void read(Plane plane, const Frame& frame) const override {
    const Path& path = info_.files.at(plane.time);
    const auto file = openMovieFile(path, 0);
    if (shapeOf(file->info()) != shapeOf(first_))
      throw InputError(fmt::format("{} is {}, but the folder's first frame is {}.", inQuotes(path),
                                   shapeOf(file->info()), shapeOf(first_)));
    file->read(file->info().planeAt(info_.numberOf({0, plane.channel, plane.slice})), frame);
  }

 private:
  MovieInfo first_;
};

}  // namespace

std::shared_ptr<const Movie> openFolderMovie(const Path& folder) {
  std::vector<Path> files = framesIn(folder);
  auto first = openMovieFile(files.front(), 0);
  // A lone stack, or an OME set that already spans its files.
  if (first->info().files.size() == files.size()) return first;
  return std::make_shared<FolderMovie>(std::move(files));
}

}  // namespace cellreel
