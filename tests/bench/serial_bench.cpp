// Times reconstruction and registration on the GPU against one CPU thread, on 2048² demo frames or a movie's own.
// Usage: cellreel-serial-bench [MOVIE]
#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/base/stopwatch.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/open_movie.hpp"
#include "core/methods/registration/aligner.hpp"
#include "gpu/gpu_backend.hpp"
#include "tests/support/plain_regions.hpp"

namespace cellreel::test {
namespace {

constexpr Size benchSize{2048, 2048};

double medianMs(const std::function<void()>& work) {
  work();
  std::vector<double> runs;
  for (const Stopwatch spent; runs.size() < 3 || (runs.size() < 21 && spent.elapsedMs() < 1000);) {
    const Stopwatch clock;
    work();
    runs.push_back(clock.elapsedMs());
  }
  return median(runs);
}

void benchReconstruction(Worker& gpu, const Frame& frame) {
  constexpr float h = 300;
  const Frame marker =
      makeFrame(benchSize, PixelType::U16, [&](int x, int y) { return greater(0.F, frame.floats()(x, y) - h); });
  std::vector<u16> expected;
  const double serialMs =
      medianMs([&] { expected = vincentReconstruction(marker.view<const u16>(), frame.view<const u16>()); });
  const Frame resident = gpu.upload(frame);
  Frame result;
  const double gpuMs = medianMs([&] {
    result = gpu.run(op::Reconstruct{resident, {}, h});
    gpu.finish();
  });
  if (!std::ranges::equal(gpu.download(result).values<u16>(), expected)) throw Error("The reconstructions differ.");
  fmt::print("  reconstruct, h = 300: Vincent's hybrid {:.1f} ms, GPU {:.2f} ms, {:.0f} times\n", serialMs, gpuMs,
             serialMs / gpuMs);
}

double registrationMs(Worker& worker, const Frame& frame) {
  const Frame reference = worker.upload(frame);
  const Frame moving = worker.run(op::Warp{reference, Pose{7.3, -4.6, 1.2}.transform(benchSize).map(), benchSize});
  const Aligner aligner(worker, {false, AlignmentModel::Rigid, 0, 0, benchSize});
  return medianMs([&] {
    const Transform found =
        aligner.align(aligner.prepare(reference), aligner.prepare(moving), {}).value_or(Transform());
    if (std::abs(Pose::of(found, benchSize).angleDeg + 1.2) > 0.05) throw Error("The registration is wrong.");
  });
}

void benchAll(const std::vector<std::string>& movies) {
  Engines machine(probeGpu, {1, 0, 0});
  const auto gpu = machine.requireGpu().backend().makeWorker(Priority::Interactive);
  const auto cpu = machine.cpu().backend().makeWorker(Priority::Interactive);
  fmt::print("{}; {}\n", machine.cpu().backend().hardwareName(), machine.requireGpu().backend().hardwareName());
  for (const std::string& movie : movies) {
    const Frame first = Source(isDemoName(movie) ? makeDemo(movie, benchSize) : openMovie(movie)).read(0);
    const Frame frame = makeFrame(benchSize, PixelType::U16, [&](int x, int y) {
      return first.floats()(mirrored(x, first.width()), mirrored(y, first.height()));
    });
    fmt::print("{}\n", movie);
    benchReconstruction(*gpu, frame);
    const double serialMs = registrationMs(*cpu, frame);
    const double gpuMs = registrationMs(*gpu, frame);
    fmt::print("  register, NMI, rigid, one pair: one thread {:.1f} ms, GPU {:.2f} ms, {:.0f} times\n", serialMs, gpuMs,
               serialMs / gpuMs);
  }
}

}  // namespace
}  // namespace cellreel::test

int main(int argc, char** argv) {
  try {
    cellreel::test::benchAll(argc > 1 ? std::vector<std::string>(argv + 1, argv + argc)
                                      : std::vector<std::string>{"demo:nuclei", "demo:sheet"});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
