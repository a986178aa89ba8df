#pragma once

#include "core/base/table.hpp"
#include "core/formats/frame_range.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

std::vector<Column> trackColumns(const MovieInfo& info);
/// One row for each track, over the part of it that lies within `range`.
Table trackTable(const Lineage& lineage, const MovieInfo& info, FrameRange range);
/// A column of `cells`, or if they lack it, the value of each cell's track.
std::vector<double> columnOfCellOrTrack(const Table& cells, const Table& tracks, std::string_view name);

}  // namespace cellreel
