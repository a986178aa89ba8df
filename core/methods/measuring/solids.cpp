#include "core/methods/measuring/solids.hpp"

#include <numbers>
#include <opencv2/core.hpp>

#include "core/compute/ops/solid_ops.hpp"
#include "core/methods/measuring/cell_mean.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {
namespace {

/// A crossing's weight for each square pixel of surface.
constexpr double weightOfAPixel = 1 << 16;

/// A surface is four times its mean shadow, and a shadow is the count of the steps that leave the cell. The steps to
/// the next slice reach as far aside as along z, so that their directions spread evenly at any z step.
op::Crossings crossingsFor(Size volume, double aspect) {
  const int aside = greater(1, static_cast<int>(std::lround(volume.zStep)));
  const int deep = greater(1, static_cast<int>(std::lround(1 / volume.zStep)));
  op::Crossings ways;
  std::array<Point, op::Crossings::count> steps;
  for (int way = 0; way < op::Crossings::count; ++way) {
    // The 13 neighbours that follow the middle one.
    const auto [x, y, z] = std::array{(way + 14) % 3 - 1, (way + 14) / 3 % 3 - 1, (way + 14) / 9 - 1};
    ways.dx[way] = z == 0 ? x : x * aside;
    ways.dy[way] = z == 0 ? y : y * aside;
    ways.dz[way] = x == 0 && y == 0 ? z : z * deep;
    steps.at(way) = {1.0 * ways.dx[way], aspect * ways.dy[way], 1.0 * volume.zStep * ways.dz[way]};
  }
  // Each direction stands for the part of the sphere that is nearest to it.
  constexpr int samples = 4000;
  std::array<double, op::Crossings::count> shares{};
  for (int sample = 0; sample < samples; ++sample) {
    const double z = (sample + 0.5) / samples;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * sample;
    const Point direction{std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
    const auto* nearest =
        std::ranges::max_element(steps, {}, [&](Point step) { return std::abs(step.dot(direction)) / step.length(); });
    shares.at(nearest - steps.data()) += 1.0 / samples;
  }
  for (int way = 0; way < op::Crossings::count; ++way)
    ways.weights[way] = static_cast<u32>(
        std::lround(weightOfAPixel * 4 * shares.at(way) * aspect * volume.zStep / steps.at(way).length()));
  return ways;
}

/// Of the ellipsoid with the cell's second moments, the longest first.
cv::Vec3d axesOf(const op::ShapeSums& flat, const op::SolidSums& solid, const cv::Vec3d& voxel) {
  const auto mean = [&](u64 sum) { return static_cast<double>(sum) / static_cast<double>(flat.area); };
  const cv::Vec3d centre(mean(flat.x), mean(flat.y), mean(flat.z));
  const cv::Matx33d squares(mean(flat.xx), mean(flat.xy), mean(solid.xz), mean(flat.xy), mean(flat.yy), mean(solid.yz),
                            mean(solid.xz), mean(solid.yz), mean(solid.zz));
  const cv::Matx33d scale = cv::Matx33d::diag(voxel);
  cv::Vec3d axes;
  cv::eigen(scale * (squares - centre * centre.t()) * scale, axes);
  for (double& axis : axes.val) axis = 2 * std::sqrt(5 * greater(axis, 0.0));
  return axes;
}

}  // namespace

std::vector<ColumnFill> measureSolids(Worker& worker, const Scene& scene, const Lengths& lengths) {
  const Size size = scene.cells.labels.size();
  const auto flat = worker.fetchTable<op::ShapeSums>(worker.run(op::SumShapes{scene.cells}));
  const auto solid = worker.fetchTable<op::SolidSums>(
      worker.run(op::SumSolids{scene.cells, crossingsFor(size, lengths.aspect), scene.included}));
  worker.finish();
  const std::string& unit = lengths.unit;
  const auto shapeOf = [=](int rank) {
    const double volume = lengths.sizePerPixel() * static_cast<double>(flat[rank].area);
    const double surface = std::pow(lengths.perPixel, 2) * static_cast<double>(solid[rank].crossings) / weightOfAPixel;
    const cv::Vec3d axes = axesOf(flat[rank], solid[rank], cv::Vec3d(1, lengths.aspect, size.zStep) * lengths.perPixel);
    return std::array{1.0 * flat[rank].label,
                      volume,
                      surface,
                      std::numbers::pi * std::pow(diameterOfBall(volume), 2) / surface,
                      axes[0],
                      axes[1],
                      axes[2],
                      flat[rank].onBorder != 0 || solid[rank].cutOff != 0 ? 1.0 : 0.0};
  };
  return {placesOf(lengths, [=](int rank) { return centreIn(size, flat[rank]); }),
          {{"label", lengths.size().name, "surface_" + lengths.areaUnit(), "sphericity", "major_axis_" + unit,
            "middle_axis_" + unit, "minor_axis_" + unit, cutColumn},
           shapeOf}};
}

}  // namespace cellreel
