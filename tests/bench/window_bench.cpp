// Drives the real window through playback, edits and seeks, on a movie in the page cache.
// Usage: cellreel-window-bench [SIDE [FRAMES [memory|correct|explore|classes|turn]]]

#include <fmt/format.h>

#include <QSlider>
#include <QTableView>
#include <QTest>
#include <fstream>

#include "core/base/statistics.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/memory_movie.hpp"
#include "gpu/gpu_backend.hpp"
#include "tests/support/support.hpp"
#include "tests/ui/driver.hpp"
#include "ui/common/theme.hpp"
#include "ui/results/cell_plot.hpp"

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
      // The first costly stage, so that nearly the whole recipe runs again.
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

/// Squares of 14 px, 24 px apart, that wander a little and differ in brightness.
void writeGridOfCells(Engine& engine, const Path& path, int side, int length) {
  Frames frames;
  for (int frame = 0; frame < 8; ++frame)
    frames.push_back(makeFrame({side, side}, PixelType::U16, [=](int x, int y) {
      const u64 cell = mixBits(x / 24 + 1000 * (y / 24) + 1);
      const auto left = static_cast<int>(2 + mixBits(cell + frame) % 4);
      const auto width = static_cast<int>(10 + cell % 7);
      return x % 24 >= left && x % 24 < left + width && y % 24 >= 4 && y % 24 < 18
                 ? 1000 + mixBits(cell + frame + 99) % 2000
                 : 100;
    }));
  exportMovie(engine, {Source(std::make_shared<MemoryMovie>(frames, length)), {}, path});
}

Recipe trackedSquares() {
  return chain(R"({"type": "threshold", "method": "manual", "value": 500}, {"type": "label"}, {"type": "track"})");
}

/// Times corrections, on top of a thousand that lie in the frame on view.
void correct(Engines& engines, const std::string& movie, int side) {
  const auto cellAt = [perRow = side / 24](int index) {
    return Point{24.0 * (index % perRow) + 9, 24.0 * (index / perRow % perRow) + 10};
  };
  const auto editOf = [&](int index, bool ofTracks) {
    const Point cell = cellAt(index);
    if (ofTracks) return Edit{EditKind::Break, 1, {cell}};
    const std::array kinds{EditKind::Delete, EditKind::Split, EditKind::Paint, EditKind::Erase};
    return Edit{kinds.at(index % 4), 1,
                index % 4 == 0 ? std::vector{cell} : std::vector{cell - Point{0, 4}, cell + Point{0, 4}}, 0, 2};
  };
  for (const bool ofTracks : {false, true}) {
    Recipe recipe = trackedSquares();
    for (int index = 0; index < 1000; ++index) recipe.markup.edits.push_back(editOf(index, ofTracks));
    Driver driver(engines, {1280, 800});
    driver.open(movie, trackedSquares());
    driver.document().useRecipe(recipe);
    driver.document().setFrame(1);
    std::vector<double> ms;
    for (int index = 1000; index < 1030; ++index) {
      driver.settle();
      const auto add = [&] {
        driver.document().edit([&](Recipe& changed) { changed.markup.edits.push_back(editOf(index, ofTracks)); });
      };
      ms.push_back(msUntilShown(driver, add,
                                [&] { return ofTracks ? driver.preview().settled() : !driver.preview().outdated(); }));
    }
    report(ofTracks ? "correction of a track to painted frame" : "correction of a cell to painted frame", ms);
  }
}

/// Times strokes of two classes in turn, from the end of each to the picture of the new model.
void teachClasses(Engines& engines, const std::string& movie, int side) {
  Driver driver(engines, {1280, 800});
  driver.open(movie, chain(R"({"type": "classify_pixels"})"));
  driver.document().selectStage(0);
  std::vector<double> ms;
  for (int stroke = 0; stroke < 20; ++stroke) {
    driver.settle();
    driver.control<QComboBox>("Class to mark").setCurrentText(stroke % 2 == 0 ? "one" : "other");
    const int row = (stroke + 1) * side / 22;
    const Recipe before = driver.document().recipe();
    ms.push_back(msUntilShown(
        driver, [&] { Driver::drag(driver.view(), driver.pointOf(side / 4, row), driver.pointOf(side / 2, row)); },
        [&] { return driver.document().recipe() != before && driver.preview().settled(); }));
  }
  report("stroke to painted classes", ms);
}

/// Times each action until its plots and table are painted.
void explore(Engines& engines, const std::string& movie) {
  Driver driver(engines, {1280, 800});
  driver.open(movie, trackedSquares());
  driver.press(Qt::Key_R);
  driver.showPanel("Plots");
  waitUntil([&] { return driver.results().current() && driver.results().measures(); }, "the measures", 600'000);
  fmt::print("{} rows\n", driver.results().measures()->cells.rowCount());
  const auto time = [&](const char* what, const std::function<void(int)>& action) {
    std::vector<double> ms;
    for (int step = 0; step < 8; ++step) {
      driver.settle();
      const Stopwatch clock;
      action(step);
      for (int pass = 0; pass < 3; ++pass) QApplication::processEvents();
      ms.push_back(clock.elapsedMs());
    }
    report(what, ms);
  };
  driver.showPanel("Explore");
  auto& scatter = driver.control<ui::CellPlot>("Scatter plot");
  time("a gate on the scatter plot", [&](int step) { Driver::drag(scatter, {100 + step, 30}, {300, 90}); });
  auto& column = driver.control<QComboBox>("Scatter x");
  time("another column", [&](int step) {
    column.setCurrentIndex(3 + step);
    emit column.activated(3 + step);
  });
  time("another frame", [&](int step) { driver.document().setFrame(step + 1); });
  driver.showPanel("Table");
  driver.choose("Rows", "Cells in all");
  auto& table = driver.control<QTableView>("Table");
  time("scrolling the table",
       [&](int step) { table.scrollTo(table.model()->index(table.model()->rowCount() * step / 8, 0)); });
  time("sorting the table", [&](int step) { table.sortByColumn(10 + step, Qt::AscendingOrder); });
}

/// `slices` of the demo's last embryo, repeated to fill the sides.
void turnVolume(Engines& engines, const std::string& movie, int side, int slices) {
  const Frame embryo = Source(makeEmbryoDemo()).read(23);
  const Size size{side, side, slices, embryo.size().zStep};
  const Frame volume = makeFrame(size, PixelType::U16, [&](int x, int row) {
    return embryo.view<u16>()(mirrored(x, embryo.width()), mirrored(row % side, embryo.height()),
                              mirrored(row / side, embryo.depth()));
  });
  exportMovie(engines.cpu(), {sourceOf({volume}), {}, movie});
  Driver driver(engines, {1280, 800});
  driver.open(movie, loadRecipe("cells-3d"));
  fmt::print("{}\n", driver.control<QLabel>("Display path").text().toStdString());
  auto& view = driver.part<ui::VolumeView>();
  int swaps = 0;
  QObject::connect(&view, &ui::VolumeView::frameSwapped, [&] { ++swaps; });
  for (const VolumeLayout layout : {VolumeLayout::All, VolumeLayout::Rendered})
    for (const bool shaded : {false, true}) {
      driver.document().changeView([=](ViewSettings& settings) {
        std::tie(settings.volume.layout, settings.volume.shaded) = std::tie(layout, shaded);
      });
      driver.settle();
      std::vector<double> ms;
      QTest::mousePress(&view, Qt::LeftButton, {}, {10, 10});
      for (int step = 1; step <= 120; ++step) {
        const Stopwatch clock;
        const int before = swaps;
        QMouseEvent move(QEvent::MouseMove, QPointF(10 + 6 * step, 10), QPointF(), Qt::NoButton, Qt::LeftButton, {});
        QApplication::sendEvent(&view, &move);
        while (swaps == before) QApplication::processEvents();
        ms.push_back(clock.elapsedMs());
      }
      QTest::mouseRelease(&view, Qt::LeftButton, {}, {730, 10});
      report(fmt::format("turning {} × {}, {}", view.width(), view.height(), shaded ? "shaded" : "maximum"), ms);
    }
  QObject::disconnect(&view, &ui::VolumeView::frameSwapped, nullptr, nullptr);
}

void run(int argc, char** argv) {
  const int side = argc > 1 ? parseInteger(argv[1]).value_or(0) : 2048;
  const int length = argc > 2 ? parseInteger(argv[2]).value_or(0) : 400;
  if (side < 1 || length < 2)
    throw InputError("Usage: cellreel-window-bench [SIDE [FRAMES [memory|correct|explore|classes|turn]]]");
  const PrivateHome home;
  Engines engines(probeGpu);
  const std::string mode = argc > 3 ? argv[3] : "";
  if (mode != "turn")
    (mode == "correct" || mode == "explore" ? writeGridOfCells : writeMovie)(engines.cpu(), home / "movie.tif", side,
                                                                             length);
  ui::MovieView::chooseSurfaceFormat(0);
  const QApplication application(argc, argv);
  ui::theme::apply();
  if (mode == "correct") return correct(engines, home / "movie.tif", side);
  if (mode == "explore") return explore(engines, home / "movie.tif");
  if (mode == "turn") return turnVolume(engines, home / "movie.tif", side, length);
  if (mode == "classes") return teachClasses(engines, home / "movie.tif", side);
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
