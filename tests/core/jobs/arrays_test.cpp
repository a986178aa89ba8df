#include "core/formats/array/array_movie.hpp"
#include "core/jobs/arrays/stage_call.hpp"
#include "gpu/gpu_backend.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

class ArrayMovies : public OnBackend {
 protected:
  /// Three frames of 31 × 17, one below the other in the backend's memory. Odd sizes misalign the later ones.
  Source stackOf(const Frame& frames) {
    const Frame placed = worker_->upload(frames);
    worker_->finish();
    const u64 pixel = bytesPerPixel(frames.type());
    return Source(movieOf({{std::make_shared<Frame>(placed), placed.data()},
                           frames.type() == PixelType::F32 ? SampleType::Float32 : SampleType::UInt16,
                           {3, 1, 1, 17, 31},
                           {pixel * 31 * 17, 0, 0, pixel * 31, pixel},
                           GetParam() == BackendKind::Gpu ? probeGpu().backend : nullptr}));
  }

  void SetUp() override {
    OnBackend::SetUp();
    if (!IsSkipped() && !HasFailure()) worker_ = engine().backend().makeWorker(Priority::Interactive);
  }

  std::unique_ptr<Worker> worker_;
};

TEST_P(ArrayMovies, AStageGivesWhatItsRecipeDoesAndNoImageLeavesTheBackend) {
  for (const PixelType type : {PixelType::U16, PixelType::F32}) {
    const Source source = stackOf(randomFrame({31, 51}, type, 1));
    StageCall call("median_xyt", {{inputPort, {source}}}, {{"repeat", "2"}});
    const Progress ignoring = [](const std::string& /*task*/, double /*share*/) {};
    const std::size_t downloaded = engine().backend().downloads().imageBytes;
    const Frame result = worker_->allocate({31, 51}, call.bind(engine(), ignoring, {}).type);
    worker_->finish();
    call.write(result.data(), result.memory(), ignoring);
    EXPECT_EQ(engine().backend().downloads().imageBytes, downloaded);

    const Frames expected = apply(R"({"type": "median_xyt", "repeat": 2})", framesOf(source));
    EXPECT_TRUE(matches(worker_->download(result), [&](int x, int y) { return expected[y / 17].floats()(x, y % 17); }));
  }
}

CELLREEL_ON_BOTH_BACKENDS(ArrayMovies);

}  // namespace
}  // namespace cellreel::test
