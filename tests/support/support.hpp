#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/engine/binding.hpp"
#include "core/engine/engines.hpp"
#include "core/results/movie_measures.hpp"

/// Skips without a GPU, or fails where CELLREEL_REQUIRE_GPU=1.
#define CELLREEL_NEED_GPU()                                                                \
  if (cellreel::test::engines().gpu() == nullptr) {                                        \
    ASSERT_FALSE(cellreel::test::gpuRequired()) << cellreel::test::engines().gpuAbsence(); \
    GTEST_SKIP() << cellreel::test::engines().gpuAbsence();                                \
  }

/// Skips without the sample data.
#define CELLREEL_NEED_DATA()                                  \
  if (!std::filesystem::exists(cellreel::test::dataFolder())) \
  GTEST_SKIP() << "No sample data in " << cellreel::test::dataFolder()

#define CELLREEL_ON_BOTH_BACKENDS(Suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(BackendKind::Cpu, BackendKind::Gpu), \
                           [](const auto& backend) { return nameOf(backend.param); })

namespace cellreel::test {

using Frames = std::vector<Frame>;
/// In a volume, y counts the rows of all slices.
using PixelRule = std::function<double(int x, int y)>;

Engines& engines();
bool gpuRequired();
Path sourceFolder();
/// CELLREEL_DATA, or else `../shared/data`.
Path dataFolder();

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  const Path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return (path_ / name).make_preferred().string(); }
  std::vector<std::string> names() const;

 private:
  Path path_;
};

/// Keeps the tests away from the user's settings and measurements.
class PrivateHome : public TemporaryFolder {
 public:
  PrivateHome();
};

Frame makeFrame(Size size, PixelType type, const PixelRule& rule);
/// Uniform over `levels` whole values; floats are also shifted below zero and scaled to fractions.
Frame randomFrame(Size size, PixelType type, int seed, int levels = 65536);
Frames randomFrames(int count, Size size, PixelType type, int levels = 65536);
/// 1×1, single rows and columns, odd sizes, and one that spans several tiles.
std::vector<Size> awkwardSizes();

Source sourceOf(Frames frames);
Frames framesOf(const Source& source);
/// `stages` is the JSON between the brackets of a recipe's list.
Recipe chain(const std::string& stages);
/// A built-in recipe with the threshold of `nuclei` in place of its network, which is slow under the sanitizers.
Recipe withoutTheNetwork(const std::string& name);
/// Every frame's result, in host memory.
Frames process(Engine& engine, const Source& source, const Recipe& recipe);

testing::AssertionResult matches(const Frame& actual, const PixelRule& expected, double tolerance = 0);
testing::AssertionResult matches(const Frame& actual, const Frame& expected, double tolerance = 0);
testing::AssertionResult matches(const Frames& actual, const Frames& expected);
double equalShare(const Frame& a, const Frame& b);
double meanOf(const Frame& frame);

/// The message of the error that `work` throws.
std::string failureOf(const std::function<void()>& work);

/// A suite that runs on the CPU and on the GPU.
class OnBackend : public testing::TestWithParam<BackendKind> {
 protected:
  void SetUp() override;
  static Engine& engine() { return GetParam() == BackendKind::Cpu ? engines().cpu() : engines().requireGpu(); }
  static Frames apply(const std::string& stages, const Frames& frames) {
    return process(engine(), sourceOf(frames), chain(stages));
  }
  static std::vector<MovieMeasures> tablesOf(const Source& source, const Recipe& recipe) {
    Lane lane(engine());
    return measureMovie(lane, bindRecipe(lane, source, recipe));
  }
  static Frame apply(const std::string& stages, const Frame& frame) { return apply(stages, Frames{frame}).front(); }
};

}  // namespace cellreel::test
