#pragma once

#include "core/base/files.hpp"
#include "core/formats/roi/shape.hpp"

namespace cellreel {

constexpr std::size_t mostShapes = 5000;

/// From an ImageJ ROI or ROI set. Each point of a ROI becomes a shape, and texts and angles are left out.
std::vector<Shape> readShapes(const Path& path);
/// As an ImageJ ROI set, which replaces any file of that name.
void writeShapes(const std::vector<Shape>& shapes, const Path& path);

}  // namespace cellreel
