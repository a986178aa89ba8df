#pragma once

#include <QSettings>

#include "core/base/system/machine.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "tests/support/support.hpp"
#include "tests/ui/driver.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::test {

/// Forgets what earlier tests' windows stored.
struct FreshSettings {
  FreshSettings() {
    QSettings().clear();
    std::filesystem::remove_all(stateFolder());
  }
};

class Window : public testing::Test, FreshSettings, public Driver {
 protected:
  Window() : Driver(engines()) {}

  /// Twelve frames of 64 × 48: a square of 3000 on 1000, ten pixels wide, whose left edge is at 10 + 2 × frame.
  std::string squareMovie(const std::string& name = "square.tif") {
    Frames frames;
    for (int frame = 0; frame < 12; ++frame)
      frames.push_back(makeFrame({64, 48}, PixelType::U16, [=](int x, int y) {
        return x >= 10 + 2 * frame && x < 20 + 2 * frame && y >= 20 && y < 30 ? 3000 : 1000;
      }));
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder_ / name});
    return folder_ / name;
  }
  static Recipe smoothAndCut() { return chain(R"({"type": "median"}, {"type": "threshold"})"); }
  /// Takes long on the CPU.
  static Recipe slowRecipe() {
    return chain(R"({"type": "nlm", "search_radius": 15}, {"type": "median", "radius": 15}, {"type": "threshold"})");
  }
  const MovieMeasures& measured() {
    waitUntil([&] { return results().current() && results().measures(); }, "the measures");
    settle();
    return *results().measures();
  }
  void awaitFigure() {
    waitUntil([&] { return control("Save figure…").isEnabled(); }, "the figure", 600'000);
  }
  /// The figure on view, once it is final, as the text of an SVG file.
  std::string savedFigure() {
    awaitFigure();
    const Path path = folder_ / ("figure " + std::to_string(actions()) + ".svg");
    click("Save figure…");
    answerFileDialog(path.string());
    waitUntil([&] { return exists(path); }, "the figure's file");
    return readTextFile(path, "figure", 1 << 26);
  }
  double valueOf(int stage, const std::string& parameter) {
    return document().recipe().stages.at(stage).arguments.number(parameter);
  }
  std::vector<std::string> stageIds() {
    std::vector<std::string> ids;
    for (const Stage& stage : document().recipe().stages) ids.push_back(stage.id);
    return ids;
  }

  TemporaryFolder folder_;
};

}  // namespace cellreel::test
