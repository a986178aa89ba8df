#pragma once

#include <functional>
#include "core/formats/label_look.hpp"
#include "core/formats/source.hpp"

namespace cellreel {

/// What becomes of labels with one frame over a longer movie.
enum class SingleFrame { HoldsForAll, IsRefused };

/// Labels made elsewhere, as a movie of one channel that has the frames of `over`. Throws unless they fit it.
std::shared_ptr<const Movie> openLabelMovie(const Path& path, const Source& over,
                                            SingleFrame single = SingleFrame::HoldsForAll);

/// The same for labels that are open already. `name` stands for them in messages.
std::shared_ptr<const Movie> labelMovieOf(std::shared_ptr<const Movie> labels, const Path& name, const Source& over);

/// How many a file of labels has.
int positionsOfLabels(const Path& path);

}  // namespace cellreel
