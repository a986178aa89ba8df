#pragma once

#include <functional>
#include "core/formats/source.hpp"

namespace cellreel {

/// What becomes of labels with one frame over a longer movie.
enum class SingleFrame { HoldsForAll, IsRefused };

/// Labels made elsewhere, as a movie of one channel that has the frames of `over`. Throws unless they fit it.
std::shared_ptr<const Movie> openLabelMovie(const Path& path, const Source& over,
                                            SingleFrame single = SingleFrame::HoldsForAll);

/// The same for labels that are open already. `name` stands for them in messages.
std::shared_ptr<const Movie> labelMovieOf(std::shared_ptr<const Movie> labels, const Path& name, const Source& over);

enum class LabelLook { Labels, Mask, Grey };

/// Judged by a few frames. Labels and masks are whole numbers in flat patches.
LabelLook lookOf(const Source& source);
/// The same for frames that `read` gives in host memory.
LabelLook lookOf(int frameCount, const std::function<Frame(int frame)>& read);
/// What to tell a user who gave this as labels; nothing if it is labels.
std::vector<std::string> noticesOf(LabelLook look);

}  // namespace cellreel
