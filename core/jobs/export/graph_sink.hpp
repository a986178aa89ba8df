#pragma once

#include "core/formats/frame_sink.hpp"
#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

enum class GraphFormat { Geff, TrackMate };

/// Takes tracked labels of 32 bits, and writes each cell's outline and links in the movie's pixels.
std::unique_ptr<FrameSink> openGraphSink(const Path& path, GraphFormat format, const SinkSpec& spec,
                                         const MovieInfo& movie, std::shared_ptr<const Lineage> lineage,
                                         bool overwrite);

}  // namespace cellreel
