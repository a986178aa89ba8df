#pragma once

#include <memory>

#include "core/formats/movie.hpp"

// One reader for each format. Each gives the axes as stored. Without a position, it opens the one that the named file
// holds, or else the first.
namespace cellreel {

using MoviePointer = std::shared_ptr<const Movie>;

/// Chooses the reader by the file's first bytes.
MoviePointer openMovieFile(const Path& path, std::optional<int> position = {}, bool asLabels = false);

MoviePointer openTiffMovie(const Path& path, std::optional<int> position);
MoviePointer openNd2Movie(const Path& path, std::optional<int> position);
MoviePointer openCziMovie(const Path& path, std::optional<int> position);
MoviePointer openLifMovie(const Path& path, std::optional<int> position);
constexpr std::size_t deltaVisionSignatureAt = 96;
MoviePointer openDeltaVisionMovie(const Path& path, std::optional<int> position);
MoviePointer openImarisMovie(const Path& path);
/// One PNG or JPEG image. As labels, a PNG with a palette gives its indices.
MoviePointer openImageMovie(const Path& path, bool asLabels);
MoviePointer openVideoMovie(const Path& path);

bool isZarr(const Path& folder);
MoviePointer openZarrMovie(const Path& folder, std::optional<int> position);

/// As in `MovieOptions`.
struct FolderChoice {
  /// Empty, or a `NamePattern`.
  std::string pattern{};
  bool asLabels = false;
};
/// `member` is a folder, one of its frames, or a MetaMorph `.nd` file. The last two choose the frames named like them.
MoviePointer openSequenceMovie(const Path& member, std::optional<int> position, const FolderChoice& choice);
/// The index of the NDTiff data set that this folder is, or that this file belongs to; or an empty path.
Path ndTiffIndexOf(const Path& path);
MoviePointer openNdTiffMovie(const Path& index, std::optional<int> position);
/// How many files in its folder are named like this one.
int sequenceLengthOf(const Path& frame, bool asLabels);

}  // namespace cellreel
