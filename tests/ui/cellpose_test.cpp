#include <QAbstractButton>
#include <QLabel>

#include "core/base/on_exit.hpp"
#include "core/methods/outside/cellpose_settings.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

/// The Python of the other tests, which has NumPy and SciPy.
Path pythonOfTheTests() {
  const char* given = std::getenv("CELLREEL_TEST_PYTHON");
  return given != nullptr ? given : sourceFolder() / "build/python/bin/python";
}

TEST_F(Window, CellposeIsChosenTrustedAndThenReplacedByTheNetwork) {
  if (!isFile(pythonOfTheTests())) GTEST_SKIP() << "There is no Python at " << pythonOfTheTests();
  unsetenv(cellposeVariable);
  const OnExit forget([] { std::filesystem::remove(CellposeSettings::file()); });
  const Path python = folder_ / "env/bin/python";
  makeFolder(python.parent_path());
  writeTextFile(python, fmt::format("#!/bin/sh\nSTAND_IN_FOLDER='{}' PYTHONPATH='{}' exec '{}' -B \"$@\"\n",
                                    folder_.path().string(), (sourceFolder() / "tests/python/stand_in").string(),
                                    pythonOfTheTests().string()));
  std::filesystem::permissions(python, std::filesystem::perms::owner_all);
  writeTextFile(folder_ / "lab_model", "2000");
  const auto awaitStatus = [&](const QString& part) {
    waitUntil([&] { return control<QLabel>("Program status").text().contains(part); }, part.toStdString(), 360'000);
  };

  open(squareMovie());
  showPanel("Stages");
  Recipe recipe = chain(R"({"type": "cellpose"})");
  recipe.stages.front().set("model", Path(folder_ / "lab_model").string());
  document().useRecipe(recipe);
  awaitMessage("does not know where Cellpose is");

  click("Choose Installation…");
  answerFileDialog(folder_ / "env");
  awaitStatus("Found Cellpose 3.1.0");
  awaitMessage("you have not trusted this one");
  click("Trust Model…");
  control("Trust");
  EXPECT_FALSE(isThere(folder_ / "log"));
  click("Trust");
  settle();
  EXPECT_EQ(CellposeSettings::load().trusted.size(), 1);

  // Another movie cancels the work, which leaves the model loaded.
  const auto log = [&] { return ui::qt(readTextFile(folder_ / "log", "log", maxRecipeBytes)); };
  enter("cell diameter", "999");
  waitUntil([&] { return log().contains("\"diameter\": 999"); }, "the work that hangs");
  open(squareMovie("other.tif"), recipe);
  EXPECT_EQ(log().count("loaded"), 1);

  click("Teach the Fast Network");
  awaitStatus("has taken the place of Cellpose");
  EXPECT_EQ(document().recipe().stages.front().type->name, "find_cells");
  settle();
  document().undo();
  EXPECT_EQ(document().recipe().stages.front().type->name, "cellpose");
}

}  // namespace
}  // namespace cellreel::test
