#include "tests/support/support.hpp"

#include <random>

#include "core/base/system/machine.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/memory_movie.hpp"
#include "gpu/gpu_backend.hpp"

namespace cellreel::test {

Engines& engines() {
  // Never destroyed: the CUDA driver may shut down before static destructors run.
  static Engines& shared =
      *std::make_unique<Engines>(probeGpu, Resources{0, std::size_t{1} << 30U, std::size_t{2} << 30U}).release();
  return shared;
}

bool gpuRequired() {
  const char* value = std::getenv("CELLREEL_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

Path sourceFolder() {
  return std::filesystem::exists(CELLREEL_SOURCE_DIR "/CMakeLists.txt") ? Path(CELLREEL_SOURCE_DIR)
                                                                        : std::filesystem::current_path();
}

Path dataFolder() {
  const char* given = std::getenv("CELLREEL_DATA");
  return given != nullptr ? Path(given) : sourceFolder().parent_path() / "shared/data";
}

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::temp_directory_path() / fmt::format("cellreel-test-{:x}", std::random_device()())) {
  std::filesystem::create_directories(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> TemporaryFolder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    found.push_back(entry.path().filename().string());
  return found;
}

PrivateHome::PrivateHome() {
  for (const char* name :
       {"XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "APPDATA", "LOCALAPPDATA"})
    setVariable(name, path().string());
  std::filesystem::permissions(path(), std::filesystem::perms::owner_all);
}

Frame makeFrame(Size size, PixelType type, const PixelRule& rule) {
  Frame frame = Frame::onHost(size, type);
  visitPixelType(type, [&]<class T>(T) {
    for (int y = 0; y < size.rows(); ++y)
      for (int x = 0; x < size.width; ++x) frame.view<T>()(x, y) = static_cast<T>(rule(x, y));
  });
  return frame;
}

Frame randomFrame(Size size, PixelType type, int seed, int levels) {
  std::mt19937 random(seed);
  return makeFrame(size, type, [&](int /*x*/, int /*y*/) {
    const auto level = static_cast<double>(random() % levels);
    return type == PixelType::F32 ? (level - 0.3 * levels) / 7 : level;
  });
}

Frames randomFrames(int count, Size size, PixelType type, int levels) {
  Frames frames(count);
  for (int index = 0; index < count; ++index) frames[index] = randomFrame(size, type, index + size.width, levels);
  return frames;
}

std::vector<Size> awkwardSizes() {
  return {{1, 1}, {1, 9}, {7, 1}, {2, 3}, {33, 17}, {263, 131}};
}

Source sourceOf(Frames frames) {
  return Source(std::make_shared<MemoryMovie>(std::move(frames)));
}

Frames framesOf(const Source& source) {
  Frames frames(source.frameCount());
  for (int frame = 0; frame < source.frameCount(); ++frame) frames[frame] = source.read(frame);
  return frames;
}

Recipe chain(const std::string& stages) {
  return loadRecipe(R"({"version": 1, "stages": [)" + stages + "]}");
}

Recipe withoutTheNetwork(const std::string& name) {
  Recipe recipe = loadRecipe(name);
  const auto network = std::ranges::find(recipe.stages, findStageType("find_cells"), &Stage::type);
  std::vector<Stage> classical = loadRecipe("nuclei").stages;
  classical.back().id = network->id;
  recipe.stages.insert(recipe.stages.erase(network), classical.begin(), classical.end());
  return recipe;
}

Frames process(Engine& engine, const Source& source, const Recipe& recipe) {
  Lane lane(engine, {Priority::Interactive, CachePolicy::Bypass, false});
  const Plan plan = bindRecipe(lane, source, recipe);
  Frames results(source.frameCount());
  for (int frame = 0; frame < source.frameCount(); ++frame) {
    results[frame] = lane.worker().download(lane.frameOf(plan, plan.output(), frame));
    EXPECT_EQ(results[frame].type(), plan.nodes()[plan.output()].type) << "a descriptor names the wrong output type";
  }
  return results;
}

testing::AssertionResult matches(const Frame& actual, const PixelRule& expected, double tolerance) {
  for (int y = 0; y < actual.size().rows(); ++y)
    for (int x = 0; x < actual.width(); ++x)
      if (const double wanted = expected(x, y); !(std::abs(actual.floats()(x, y) - wanted) <= tolerance))
        return testing::AssertionFailure()
               << fmt::format("at ({}, {}) of {}×{}: {} instead of {}", x, y, actual.width(), actual.height(),
                              actual.floats()(x, y), wanted);
  return testing::AssertionSuccess();
}

testing::AssertionResult matches(const Frame& actual, const Frame& expected, double tolerance) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  return matches(actual, expected.floats(), tolerance);
}

testing::AssertionResult matches(const Frames& actual, const Frames& expected) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " frames instead of " << expected.size();
  for (std::size_t frame = 0; frame < actual.size(); ++frame)
    if (auto result = matches(actual[frame], expected[frame]); !result) return result << " in frame " << frame;
  return testing::AssertionSuccess();
}

double equalShare(const Frame& a, const Frame& b) {
  return meanOf(
      makeFrame(a.size(), PixelType::U8, [&](int x, int y) { return a.floats()(x, y) == b.floats()(x, y) ? 1 : 0; }));
}

double meanOf(const Frame& frame) {
  double sum = 0;
  for (int y = 0; y < frame.size().rows(); ++y)
    for (int x = 0; x < frame.width(); ++x) sum += frame.floats()(x, y);
  return sum / static_cast<double>(frame.size().pixels());
}

std::string failureOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

void OnBackend::SetUp() {
  if (GetParam() == BackendKind::Gpu) {
    CELLREEL_NEED_GPU();
  }
}

}  // namespace cellreel::test
