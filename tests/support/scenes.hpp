#pragma once

#include <numbers>
#include <numeric>

#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/memory_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "tests/support/opencv.hpp"

namespace cellreel::test {

// Generated movies whose right answers are known.

using Image = cv::Mat_<double>;
using Images = std::vector<Image>;
using Places = std::vector<Point>;

inline Image drawn(Size size, const PixelRule& rule) {
  return toMat(makeFrame(size, PixelType::F32, rule));
}

/// Labels from 1, in the order of the centres. A centre of NaN gives none. The last radius holds for the rest.
inline Image disksAt(Size size, const Places& centres, const std::vector<double>& radii) {
  Image labels(size.height, size.width, 0.0);
  for (std::size_t index = 0; index < centres.size(); ++index) {
    const Point centre = centres[index];
    const double radius = radii[lesser(index, radii.size() - 1)];
    if (std::isnan(centre.x)) continue;
    for (int y = greater(0, cvFloor(centre.y - radius)); y < lesser<double>(size.height, centre.y + radius); ++y)
      for (int x = greater(0, cvFloor(centre.x - radius)); x < lesser<double>(size.width, centre.x + radius); ++x)
        if (std::hypot(x - centre.x, y - centre.y) < radius) labels(y, x) = 1.0 + static_cast<double>(index);
  }
  return labels;
}

/// 1 where it is above 0.
inline Image covered(const Image& labels) {
  return Image(labels > 0) / 255;
}

/// Seeded chance, and the pictures that need it.
class Chance : public cv::RNG {
 public:
  explicit Chance(int seed) : cv::RNG(1000 + seed) {}

  /// The places of a grid, row by row, each moved a little.
  Places scattered(int across, double pitch) {
    Places places(static_cast<std::size_t>(across) * across);
    for (int index = 0; Point & place : places) {
      const auto [row, column] = std::div(index++, across);
      place = Point{column + uniform(0.3, 0.7), row + uniform(0.3, 0.7)} * pitch;
    }
    return places;
  }
  /// By frame.
  std::vector<Places> walks(Places places, int frames, double step) {
    std::vector<Places> all(frames);
    for (Places& own : all) {
      for (Point& place : places) place = place + Point{gaussian(step), gaussian(step)};
      own = places;
    }
    return all;
  }
  Image noise(cv::Size size, double mean, double deviation) {
    Image values(size);
    fill(values, cv::RNG::NORMAL, mean, deviation);
    return values;
  }
  Image grain(cv::Size size, double sigma) {
    const Image values = openCvGaussian(noise(size, 0, 1), sigma);
    return values / (cv::norm(values) / std::sqrt(size.area()));
  }
  /// Grainy nuclei, about 300 above nothing.
  Image glow(const Image& labels, double diameter = 24) {
    return openCvGaussian(covered(labels).mul(300 + 40 * grain(labels.size(), diameter / 25)), diameter / 25);
  }
  /// With shot noise and a camera's offset.
  Image photograph(const Image& light) {
    Image deviation;
    cv::sqrt(cv::max(light, 0) + 10, deviation);
    return 110 + cv::max(light, 0) + deviation.mul(noise(light.size(), 0, 1));
  }
  /// Eight-bit phase contrast: texture where cells are, and plain grey with noise elsewhere.
  Image sheet(const Image& cells) {
    const Image grey = noise(cells.size(), 125, 1.3) + 30 * grain(cells.size(), 1.6).mul(openCvGaussian(cells, 1));
    return cv::min(cv::max(grey, 1), 254);
  }
};

/// With several channels, the images take turns among them.
inline Source filmed(const Images& images, PixelType type = PixelType::U16,
                     std::vector<std::string> channels = {"Channel 0"}) {
  Frames frames;
  for (const Image& image : images)
    frames.push_back(makeFrame({image.cols, image.rows}, type, [&](int x, int y) {
      return type == PixelType::F32 ? image(y, x) : clamped(std::round(image(y, x)), 0.0, 65535.0);
    }));
  return Source(std::make_shared<MemoryMovie>(frames, 0, std::move(channels)), {0, {}});
}

/// What an export tells of a movie, with the first measured stage's tables.
struct Analysed : ExportReport {
  Analysed(const Source& source, const Recipe& recipe)
      : ExportReport(
            exportMovie(engines().cpu(), {.source = source, .recipe = recipe, .path = {}, .reportsCells = true})) {}
  Analysed(const Images& images, const std::string& recipe) : Analysed(filmed(images), loadRecipe(recipe)) {}

  std::vector<double> ofCells(std::string_view column) const { return tables.front().cells.column(column); }
  std::vector<double> ofFrames(std::string_view column) const { return tables.front().frames.column(column); }
  Json rate(const std::string& name) const {
    const RateSummary summary = rates({});
    return (summary.rates.contains(name) ? summary.rates : summary.details).at(name);
  }
};

inline double meanOf(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

inline auto within(double share, double of) {
  return testing::DoubleNear(of, share * std::abs(of));
}

}  // namespace cellreel::test
