#include <gtest/gtest.h>

#include <opencv2/core.hpp>

namespace cellreel::test {
namespace {

/// OpenCV makes what `zeros` needs on first use, behind a guard that ThreadSanitizer cannot see.
class StartedOpenCv : public testing::Environment {
 public:
  void SetUp() override { ASSERT_EQ(cv::countNonZero(cv::Mat::zeros(1, 1, CV_8U)), 0); }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): tests are registered so too
const testing::Environment* const started = testing::AddGlobalTestEnvironment(new StartedOpenCv);

}  // namespace
}  // namespace cellreel::test
