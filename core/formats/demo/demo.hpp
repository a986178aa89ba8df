#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/formats/movie.hpp"

namespace cellreel {

/// A generated movie whose true cells are known. Every frame follows from its number alone.
class Demo : public Movie {
 public:
  static constexpr Size defaultSize{768, 576};
  static constexpr int length = 60;

  void read(Plane plane, const Frame& frame) const override;
  /// The objects that a channel shows, in all slices.
  Frame trueLabels(int time, int channel = 0) const;

 protected:
  struct Camera {
    float offset = 0;
    float readNoise = 0;
    /// The variance that each grey level of signal adds.
    float shotVariance = 0;
  };

  /// Movies with different ones get different noise.
  u64 seed_ = 0;

  Demo(Size size, Camera camera, Calibration calibration);
  /// Draws the noiseless signal and the labels over zeros.
  virtual void draw(Plane plane, View<float> signal, View<u32> labels) const = 0;

 private:
  std::pair<Frame, Frame> scene(Plane plane) const;

  Camera camera_;
};

/// A seeded number from -1 to 1.
inline float scatter(u64 item, u64 trait) {
  return static_cast<float>(mixBits(mixBits(item + 1) + trait) >> 40U) / (1U << 23U) - 1;
}

constexpr const char* demoNames =
    "demo:sheet, demo:nuclei, demo:foci, demo:wound, demo:calcium, demo:colony, demo:embryo or demo:plate";

bool isDemoName(std::string_view location);
std::shared_ptr<const Demo> makeDemo(std::string_view name, Size size = Demo::defaultSize,
                                     std::optional<int> position = {});
std::shared_ptr<const Demo> makeSheetDemo(Size size);
std::shared_ptr<const Demo> makeNucleiDemo(Size size);
std::shared_ptr<const Demo> makeFociDemo(Size size);
std::shared_ptr<const Demo> makeWoundDemo(Size size);

/// Cells that fire, and that are stimulated at this time.
constexpr double calciumDemoStimulusS = 40;
std::shared_ptr<const Demo> makeCalciumDemo(Size size);
/// When the cell with this true label begins each of its peaks.
std::vector<double> calciumDemoStartsS(u32 cell);

/// Rods of this width, whose length doubles in this time.
constexpr double colonyDemoWidthUm = 1;
constexpr double colonyDemoDoublingS = 1800;
std::shared_ptr<const Demo> makeColonyDemo(Size size);

/// Volumes of nuclei that divide, from four to about thirty.
std::shared_ptr<const Demo> makeEmbryoDemo();
/// The true label of each cell's mother, by its own.
std::map<u32, u32> embryoDemoMothers();
/// Thirty wells of growing nuclei. The count at the end falls with a drug's dose, by half of its range at this one.
constexpr std::string_view plateDemoName = "demo:plate";
constexpr double plateDemoEc50Nm = 100;
std::shared_ptr<const Demo> makePlateDemo(std::optional<int> position);
/// As a list in CSV.
std::string plateDemoConditions();

}  // namespace cellreel
