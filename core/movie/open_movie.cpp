#include "core/movie/open_movie.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "core/base/error.hpp"
#include "core/movie/demo/demo.hpp"
#include "core/movie/folder_movie.hpp"
#include "core/movie/image_movie.hpp"
#include "core/movie/tiff/tiff_movie.hpp"

namespace cellreel {
namespace {

using namespace std::string_view_literals;

/// The same planes in the same order, on the axes that the user says they have.
class CorrectedMovie final : public Movie {
 public:
  CorrectedMovie(std::shared_ptr<const Movie> stored, const MovieOptions& options) : stored_(std::move(stored)) {
    info_ = stored_->info();
    if (options.stackChannels || options.stackSlices)
      restack(options.stackChannels.value_or(info_.channels), options.stackSlices.value_or(1));
    else if (info_.frames == 1 && info_.slices > 1 && options.slicesAs == SlicesAs::Unstated)
      info_.notices.push_back(
          fmt::format("The file has {} slices and one time point; they are read as time. If they are a z stack, read "
                      "the slices as depth.",
                      info_.slices));
    const bool slicesAreTime = options.slicesAs == SlicesAs::Time ||
                               (options.slicesAs == SlicesAs::Unstated && info_.frames == 1 && !options.stackSlices);
    if (slicesAreTime)
      info_.frames *= std::exchange(info_.slices, 1);
    else if (options.slicesAs == SlicesAs::Depth && info_.slices == 1)
      std::swap(info_.frames, info_.slices);
    if (options.calibration.pixelSizeUm) info_.calibration.pixelSizeUm = options.calibration.pixelSizeUm;
    if (options.calibration.frameIntervalS) info_.calibration.frameIntervalS = options.calibration.frameIntervalS;
    if (info_.positions > 1 && !options.position)
      info_.notices.push_back(fmt::format("The movie has {} positions; the first is used.", info_.positions));
    nameChannels();
  }

  void read(Plane plane, const Frame& frame) const override {
    stored_->read(stored_->info().planeAt(info_.numberOf(plane)), frame);
  }

 private:
  void restack(int channels, int slices) {
    const i64 planes = info_.planeCount();
    const i64 perFrame = static_cast<i64>(channels) * slices;
    if (channels < 1 || slices < 1 || planes % perFrame != 0)
      throw InputError(
          fmt::format("The movie's {} planes do not divide into {} channels × {} slices.", planes, channels, slices));
    if (channels != info_.channels) {
      info_.colour = false;
      info_.channelNames.clear();
    }
    info_.channels = channels;
    info_.slices = slices;
    info_.frames = static_cast<int>(planes / perFrame);
  }

  void nameChannels() {
    constexpr std::array colours{"Red", "Green", "Blue"};
    info_.channelNames.resize(info_.channels);
    for (std::size_t channel = 0; channel < info_.channelNames.size(); ++channel)
      if (info_.channelNames[channel].empty())
        info_.channelNames[channel] =
            info_.colour && channel < colours.size() ? colours.at(channel) : fmt::format("Channel {}", channel);
  }

  std::shared_ptr<const Movie> stored_;
};

std::string firstBytesOf(const Path& path) {
  std::error_code error;
  const auto bytes = std::filesystem::file_size(path, error);
  std::ifstream stream;
  if (!error) stream.open(path, std::ios::binary);
  if (!error && !stream) error = {errno, std::generic_category()};
  if (error) throw IoError(fmt::format("Cannot open {}: {}.", inQuotes(path), error.message()));
  if (bytes == 0) throw InputError(fmt::format("Cannot open {}: the file is empty.", inQuotes(path)));
  std::string head(16, '\0');
  stream.read(head.data(), std::ssize(head));
  return head;
}

}  // namespace

std::shared_ptr<const Movie> openMovieFile(const Path& path, int position) {
  const std::string head = firstBytesOf(path);
  for (const auto signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})
    if (head.starts_with(signature)) return openTiffMovie(path, position);
  if (head.starts_with("\x89PNG") || head.starts_with("\xFF\xD8\xFF")) return openImageMovie(path);
  throw InputError(fmt::format(
      "Cannot open {}: it is not a TIFF, PNG or JPEG image. Save other formats from Fiji as TIFF.", inQuotes(path)));
}

std::shared_ptr<const Movie> openMovie(const std::string& location, const MovieOptions& options) {
  const int position = options.position.value_or(0);
  std::shared_ptr<const Movie> stored;
  std::error_code ignored;
  if (isDemoName(location))
    stored = makeDemo(location);
  else if (std::filesystem::is_directory(location, ignored))
    stored = openFolderMovie(location);
  else
    stored = openMovieFile(location, greater(position, 0));
  if (position < 0 || position >= stored->info().positions)
    throw InputError(fmt::format("There is no position {}: {} has positions 0 to {}.", position, inQuotes(location),
                                 stored->info().positions - 1));
  return std::make_shared<CorrectedMovie>(stored, options);
}

}  // namespace cellreel
