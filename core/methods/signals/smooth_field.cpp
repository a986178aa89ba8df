#include "core/methods/signals/smooth_field.hpp"

#include <numeric>
#include <opencv2/core.hpp>

#include "core/compute/blur.hpp"

namespace cellreel {
namespace {

double middleOfBlock(int start, const op::BlockGrid& grid) {
  return start + (grid.side - 1) / 2.0;
}

}  // namespace

SmoothField::Terms SmoothField::legendreAt(double place, int length) {
  const double x = (2 * place + 1) / length - 1;
  Terms values{1, x};
  for (int n = 1; n < highestDegree; ++n)
    values.at(n + 1) = ((2 * n + 1) * x * values.at(n) - n * values.at(n - 1)) / (n + 1);
  return values;
}

SmoothField::SmoothField(const op::BlockGrid& grid, std::span<const op::BlockSample> blocks,
                         const std::vector<double>& weights, int degree)
    : size_(grid.frame) {
  std::vector<std::pair<int, int>> degrees;
  for (int inY = 0; inY <= degree; ++inY)
    for (int inX = 0; inX + inY <= degree; ++inX) degrees.emplace_back(inX, inY);
  // For each column, its polynomials and then the products of each two, of which only half differ.
  const auto productAt = [&](int a, int b) {
    return degree + 1 + greater(a, b) * (greater(a, b) + 1) / 2 + lesser(a, b);
  };
  const int width = productAt(degree, degree) + 1;
  cv::Mat1d ofColumns(grid.count.width, width);
  for (int column = 0; column < grid.count.width; ++column) {
    const Terms terms = legendreAt(middleOfBlock(grid.left(column), grid), size_.width);
    for (int a = 0; a <= degree; ++a) {
      ofColumns(column, a) = terms.at(a);
      for (int b = 0; b <= a; ++b) ofColumns(column, productAt(a, b)) = terms.at(a) * terms.at(b);
    }
  }
  // Around one block's level, an even field comes out exactly.
  const double origin = blocks[std::ranges::max_element(weights) - weights.begin()].mean;
  // Each term is a product of one in x and one in y, so a row is summed before it meets the terms in y.
  const auto count = static_cast<int>(degrees.size());
  cv::Mat1d normal = cv::Mat1d::zeros(count, count);
  cv::Mat1d sums = cv::Mat1d::zeros(count, 1);
  for (int row = 0, block = 0; row < grid.count.height; ++row) {
    std::array<double, (highestDegree + 1) * (highestDegree + 4) / 2> ofRow{};
    for (int column = 0; column < grid.count.width; ++column, ++block) {
      const double weight = weights[block];
      if (weight == 0) continue;
      const double value = weight * (blocks[block].mean - origin);
      const double* own = ofColumns[column];
      for (int index = 0; index <= degree; ++index) ofRow[index] += own[index] * value;
      for (int index = degree + 1; index < width; ++index) ofRow[index] += own[index] * weight;
    }
    const Terms down = legendreAt(middleOfBlock(grid.top(row), grid), size_.height);
    for (int a = 0; a < count; ++a) {
      const auto [inX, inY] = degrees[a];
      sums(a) += ofRow[inX] * down[inY];
      for (int b = 0; b <= a; ++b)
        normal(a, b) += ofRow[productAt(inX, degrees[b].first)] * down[inY] * down[degrees[b].second];
    }
  }
  cv::completeSymm(normal, true);
  for (int a = 1; a < count; ++a) normal(a, a) += 1e-4 * std::pow(4, degrees[a].first + degrees[a].second);
  cv::Mat1d solution;
  cv::solve(normal, sums, solution, cv::DECOMP_CHOLESKY);
  solution(0) += origin;
  for (int a = 0; a < count; ++a) terms_.at(degrees[a].second).at(degrees[a].first) = solution(a);
}

SmoothField::Terms SmoothField::alongRow(double y) const {
  Terms along{};
  for (std::size_t inY = 0; const double factor : legendreAt(y, size_.height)) {
    std::ranges::transform(along, terms_.at(inY++), along.begin(),
                           [&](double sum, double term) { return sum + factor * term; });
  }
  return along;
}

double SmoothField::at(Point place) const {
  const Terms along = alongRow(place.y);
  const double level = std::inner_product(along.begin(), along.end(), legendreAt(place.x, size_.width).begin(), 0.0);
  return std::clamp(level, bounds_.first, bounds_.second);
}

std::vector<double> SmoothField::atBlocks(const op::BlockGrid& grid) const {
  std::vector<Terms> columns(grid.count.width);
  for (int column = 0; column < grid.count.width; ++column)
    columns[column] = legendreAt(middleOfBlock(grid.left(column), grid), size_.width);
  std::vector<double> levels;
  levels.reserve(grid.count.pixels());
  for (int row = 0; row < grid.count.height; ++row)
    for (const Terms along = alongRow(middleOfBlock(grid.top(row), grid)); const Terms& column : columns)
      levels.push_back(std::inner_product(along.begin(), along.end(), column.begin(), 0.0));
  return levels;
}

Frame SmoothField::drawn(Worker& worker, Size size) const {
  const int factor = divideUp(greater(size.width, size.height), 64);
  const Frame coarse =
      worker.allocateForUpload({divideUp(size.width, factor), divideUp(size.height, factor)}, PixelType::F32);
  for (int y = 0; y < coarse.height(); ++y)
    for (int x = 0; x < coarse.width(); ++x)
      coarse.view<float>()(x, y) = static_cast<float>(at(Point{x + 0.5, y + 0.5} * factor - Point{0.5, 0.5}));
  return enlarged(worker, worker.upload(coarse), factor, size);
}

}  // namespace cellreel
