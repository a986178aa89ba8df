// Drives the real window through playback, edits and seeks, on a movie in the page cache.
// Usage: cellreel-window-bench [SIDE [FRAMES [memory]]]

#include <fmt/format.h>

#include <QSlider>
#include <QTest>
#include <fstream>

#include "core/base/machine.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/memory_movie.hpp"
#include "gpu/gpu_backend.hpp"
#include "tests/support/support.hpp"
#include "tests/ui/driver.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::test {
namespace {

void writeMovie(Engine& engine, const Path& path, int side, int length) {
  const Source demo(makeDemo("demo:sheet", {side, side}));
  Frames frames(8);
  for (int index = 0; Frame & frame : frames) frame = demo.read(index++);
  exportMovie(engine, {Source(std::make_shared<MemoryMovie>(frames, length)), {}, path});
}

void report(const std::string& what, const std::vector<double>& ms) {
  fmt::print("{:<44} median {:6.1f} ms, 95th percentile {:6.1f}, longest {:6.1f}\n", what, median(ms),
             quantile(ms, 0.95), quantile(ms, 1));
}

/// From the action until the screen has been handed a picture for which `wanted` holds.
double msUntilShown(Driver& driver, const std::function<void()>& action, const std::function<bool()>& wanted) {
  const QObject scope;
  bool painted = false;
  std::optional<double> ms;
  const Stopwatch clock;
  QObject::connect(&driver.preview(), &ui::LivePreview::painted, &scope, [&] { painted = painted || wanted(); });
  QObject::connect(&driver.view(), &ui::MovieView::frameSwapped, &scope, [&] {
    if (painted && !ms) ms = clock.elapsedMs();
  });
  action();
  waitUntil([&] { return ms.has_value(); }, "the picture");
  return ms.value_or(0);
}

class Bench {
 public:
  Bench(Engines& engines, const std::string& movie) : engines_(engines), driver_(engines, {1280, 800}) {
    driver_.document().useRecipe(loadRecipe("spatiotemporal"));
    msUntilShown(driver_, [&] { driver_.window().files().open(movie.c_str()); }, [] { return true; });
    fmt::print("first picture {:.0f} ms after the window was created\n", sinceStart_.elapsedMs());
    driver_.settle();
    fmt::print("{}\n", driver_.control<QLabel>("Display path").text().toStdString());
    // How late a timer fires shows how long the interface thread was busy.
    QObject::connect(&pulse_, &QTimer::timeout,
                     [this] { gapsMs_.push_back(std::exchange(sincePulse_, {}).elapsedMs()); });
    sincePulse_ = {};
    pulse_.start(2);
  }

  void play() {
    driver_.preview().setPlaying(true);
    forgetFrames();
    driver_.player().settings() = {1000, false, true};
    const Stopwatch clock;
    driver_.player().setPlaying(true);
    waitUntil([&] { return !driver_.player().playing(); }, "playback");
    fmt::print("playback of uncached frames: {:.1f} frames/s\n",
               1000 * (driver_.document().frameCount() - 1) / clock.elapsedMs());
  }

  void edit(int count) {
    std::vector<double> ms;
    ms.reserve(count);
    for (int step = 0; step < count; ++step) {
      // The first costly stage, so that nearly the whole chain runs again.
      ms.push_back(msUntilSettled(
          [&] { driver_.document().edit([&](Recipe& recipe) { recipe.apply(fmt::format("nlm.h={}", 40 + step)); }); }));
    }
    report("parameter change to painted frame", ms);
  }

  void seek(int count) {
    std::vector<double> ms;
    for (int step = 0; step < count; ++step) {
      forgetFrames();
      const int frames = driver_.document().frameCount();
      const int frame = (driver_.document().frame() + 1 + static_cast<int>(mixBits(step + 1) % (frames - 1))) % frames;
      ms.push_back(msUntilSettled([&] { driver_.document().setFrame(frame); }));
    }
    report("random seek to painted frame", ms);
  }

  void reportGaps() const { report("interface thread between two timer events", gapsMs_); }

 private:
  double msUntilSettled(const std::function<void()>& action) {
    // A hand leaves time between two changes, in which the background lanes start.
    const Stopwatch pause;
    waitUntil([&] { return pause.elapsedMs() > 16; }, "the pause");
    return msUntilShown(driver_, action, [&] { return driver_.preview().settled(); });
  }

  void forgetFrames() {
    engines_.cpu().cache().clear();
    if (const Engine* gpu = engines_.gpu()) gpu->cache().clear();
  }

  Stopwatch sinceStart_;
  Engines& engines_;
  Driver driver_;
  QTimer pulse_;
  Stopwatch sincePulse_;
  std::vector<double> gapsMs_;
};

/// Reports the memory held after a long time of changing recipes, stages and frames.
void wander(const std::string& movie) {
  constexpr int actions = 600;
  constexpr std::size_t budget = std::size_t{400} << 20U;
  returnFreedMemory();
  Engines engines(probeGpu, {0, budget, 0});
  Driver driver(engines);
  driver.open(movie);
  ui::Document& document = driver.document();
  for (int step = 0; step < actions; ++step) {
    const auto anyOf = [&](std::size_t count) { return static_cast<int>(mixBits(step + 1) % count); };
    if (step % 20 == 0)
      document.useRecipe(builtInRecipes()[anyOf(builtInRecipes().size())]);
    else if (step % 3 == 0)
      document.selectStage(anyOf(document.recipe().stages.size()));
    else
      document.setFrame(anyOf(document.frameCount()));
    QTest::qWait(50);
  }
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("Rss")) fmt::print("after {} actions within {}, {}\n", actions, formatBytes(budget), line);
}

void run(int argc, char** argv) {
  const int side = argc > 1 ? parseInteger(argv[1]).value_or(0) : 2048;
  const int length = argc > 2 ? parseInteger(argv[2]).value_or(0) : 400;
  if (side < 1 || length < 2) throw InputError("Usage: cellreel-window-bench [SIDE [FRAMES [memory]]]");
  const PrivateHome home;
  Engines engines(probeGpu);
  writeMovie(engines.cpu(), home / "movie.tif", side, length);
  ui::MovieView::chooseSurfaceFormat(0);
  const QApplication application(argc, argv);
  ui::theme::apply();
  if (argc > 3) return wander(home / "movie.tif");
  Bench bench(engines, home / "movie.tif");
  fmt::print("{} × {}; {}; {}\n", side, side, engines.cpu().backend().hardwareName(),
             engines.gpu() != nullptr ? engines.gpu()->backend().hardwareName() : "no GPU");
  bench.play();
  bench.edit(lesser(length, 200));
  bench.seek(lesser(length, 100));
  bench.reportGaps();
}

}  // namespace
}  // namespace cellreel::test

int main(int argc, char** argv) {
  try {
    cellreel::test::run(argc, argv);
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
