// Times the CPU's non-local means beside OpenCV's, with the same windows, frame and cores.
#include <fmt/core.h>

#include <opencv2/photo.hpp>

#include "core/base/statistics.hpp"
#include "core/base/stopwatch.hpp"
#include "core/cpu/cpu_backend.hpp"
#include "core/movie/demo/demo.hpp"
#include "core/movie/source.hpp"
#include "core/ops/filter_ops.hpp"

namespace {

double medianMs(const std::function<void()>& work) {
  std::vector<double> times(5);
  for (double& ms : times) {
    const cellreel::Stopwatch clock;
    work();
    ms = clock.elapsedMs();
  }
  return cellreel::median(times);
}

}  // namespace

int main() {
  using namespace cellreel;
  const Frame frame = Source(makeDemo("demo:sheet", {2048, 2048})).read(0);
  const auto backend = makeCpuBackend();
  cv::setNumThreads(hardwareThreads());
  const auto worker = backend->makeWorker(Priority::Interactive);
  const cv::Mat words(frame.height(), frame.width(), CV_16U, frame.data());
  cv::Mat bytes;
  cv::normalize(words, bytes, 0, 255, cv::NORM_MINMAX, CV_8U);
  cv::Mat out;
  fmt::print("{}; OpenCV {} with {} threads; 2048 × 2048, patch 7, search 21\n", backend->hardwareName(), CV_VERSION,
             cv::getNumThreads());
  fmt::print("Cellreel, 16-bit  {:8.1f} ms\n",
             medianMs([&] { worker->run(op::NonLocalMeans{frame, 3, 10, 250, 250}); }));
  fmt::print("OpenCV, 8-bit     {:8.1f} ms\n", medianMs([&] { cv::fastNlMeansDenoising(bytes, out, 20, 7, 21); }));
  fmt::print("OpenCV, 16-bit L1 {:8.1f} ms\n",
             medianMs([&] { cv::fastNlMeansDenoising(words, out, std::vector{250.F}, 7, 21, cv::NORM_L1); }));
}
