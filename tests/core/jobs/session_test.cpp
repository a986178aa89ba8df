#include "core/jobs/session/session.hpp"
#include "core/compute/cpu/cpu_backend.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/jobs/bench/sweep.hpp"
#include "core/jobs/session/project.hpp"
#include "core/jobs/session/recipe_history.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

Recipe medianOf(int radius) {
  return chain(fmt::format(R"({{"type": "median", "radius": {}}})", radius));
}

TEST(History, ADragIsOneStepAndANewEditDropsRedo) {
  RecipeHistory history;
  history.edit(medianOf(1));
  history.beginGesture();
  for (const int radius : {2, 3, 4}) history.edit(medianOf(radius));
  history.endGesture();
  history.undo();
  EXPECT_TRUE(history.recipe() == medianOf(1));
  history.redo();
  EXPECT_TRUE(history.recipe() == medianOf(4));
  history.undo();
  history.edit(medianOf(9));
  EXPECT_FALSE(history.canRedo());
}

TEST(Projects, KeepEverythingAndFollowTheirMovieWhenMovedWithIt) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "old");
  writeTextFile(folder / "old/film.tif", "pixels");
  Project project{{folder / "old/film.tif", {1, SlicesAs::Depth, 2, {}, {0.5, {}}}}, loadRecipe("spatiotemporal"), {}};
  project.view = {7,
                  FrameRange{2, 9},
                  "nlm",
                  true,
                  true,
                  {{"channel 0", {Contrast{3, 80}, 0.7, "fire", false}}},
                  OverlayStyle::Fill,
                  0.3,
                  0.4,
                  false,
                  false,
                  4,
                  Camera{2, 10, 20}};
  saveProject(project, folder / "old/p.cellreel");
  EXPECT_TRUE(loadProject(folder / "old/p.cellreel") == project);
  std::filesystem::rename(folder / "old", folder / "new");
  EXPECT_EQ(loadProject(folder / "new/p.cellreel").movie.location, folder / "new/film.tif");
}

TEST(Projects, StoredByVersionOneOpenWhole) {
  const Path stored = sourceFolder() / "tests/stored/version-1.cellreel";
  const TemporaryFolder folder;
  saveProject(loadProject(stored), folder / "again.cellreel");
  const Json again = parseJson(readTextFile(folder / "again.cellreel", "project", maxRecipeBytes)).flatten();
  const Json original = parseJson(readTextFile(stored, "project", maxRecipeBytes)).flatten();
  for (const auto& [place, value] : original.items())
    EXPECT_EQ(again.value(place, Json()), place == "/recipe/version" ? Json(recipeVersion) : value) << place;
}

TEST(Projects, DamageIsNamed) {
  const TemporaryFolder folder;
  writeTextFile(folder / "p.cellreel",
                R"({"movie": {"location": "demo:sheet"}, "recipe": {"stages": []}, "view": {"frame": "third"}})");
  EXPECT_THAT(failureOf([&] { loadProject(folder / "p.cellreel"); }), HasSubstr("'frame' has the wrong type"));
  writeTextFile(folder / "p.cellreel", "[]");
  EXPECT_THAT(failureOf([&] { loadProject(folder / "p.cellreel"); }), HasSubstr("needs a movie"));
}

TEST(Sweeps, TheCrossoverIsWhereTheGpuTakesTheLeadForGood) {
  EXPECT_NEAR(crossoverOf({{50, 2, 1}, {100, 1, 2}, {400, 8, 4}, {800, 30, 5}}).value_or(0), 200, 1e-9);
  EXPECT_EQ(crossoverOf({{50, 2, 1}, {100, 4, 1}}), 50);
  EXPECT_FALSE(crossoverOf({{50, 2, 1}, {100, 1, 2}}));
  EXPECT_FALSE(crossoverOf({{50, 2, {}}}));
}

/// The CPU's code under the GPU's name, so that the choice between backends can be tested anywhere.
class SecondBackend final : public Backend {
 public:
  BackendKind kind() const override { return BackendKind::Gpu; }
  std::string hardwareName() const override { return "Second, \"quoted\""; }
  std::unique_ptr<Worker> makeWorkerOn(int threads, Priority priority) override {
    return cpu_->makeWorkerOn(threads, priority);
  }
  std::size_t defaultBudgetBytes() const override { return cpu_->defaultBudgetBytes(); }

 private:
  std::shared_ptr<Backend> cpu_ = makeCpuBackend();
};

TEST(Sweeps, MeasureBothBackendsAndGuideAuto) {
  Engines both([] { return GpuProbe{std::make_shared<SecondBackend>(), {}}; });
  const Recipe recipe = medianOf(1);
  Sweep sweep = runSweep(both, sourceOf(randomFrames(2, {30, 20}, PixelType::U16)), recipe, {{50, 100}, {1, 3}});
  ASSERT_EQ(sweep.bySide.size() + sweep.byLength.size(), 4);
  EXPECT_TRUE(sweep.bySide[1].cpuMs > 0 && sweep.byLength[1].gpuMs > 0);
  EXPECT_THAT(toCsv(sweep), HasSubstr(R"(,"Second, ""quoted""")"));

  const auto chosen = [&](int side) { return chooseEngine(both, BackendChoice::Auto, recipe, {side, side}).kind(); };
  EXPECT_EQ(chosen(60), BackendKind::Gpu);
  sweep.bySide = {{100, 1, 2}, {400, 8, 4}};
  rememberSweep(sweep, recipe);
  EXPECT_EQ(chosen(150), BackendKind::Cpu);
  EXPECT_EQ(chosen(250), BackendKind::Gpu);
}

/// Opens its movies at once.
class PlainSession : public Session {
  void tell(Change /*change*/) override {}
  void notice(const std::string& /*message*/) override {}
  void startOpening(const MovieChoice& movie) override {
    endOpening(Source(cellreel::openMovie(movie.location, movie.options)));
  }
};

TEST(Sessions, EachPositionKeepsItsMarkupAndLookingIsNoUnsavedWork) {
  PlainSession session;
  session.openMovie({"demo:plate"});
  session.openPosition(1);
  EXPECT_FALSE(session.modified());
  session.edit([](Recipe& recipe) { recipe.markup.badFrames = {2}; });
  session.openPosition(0);
  EXPECT_TRUE(session.recipe().markup.empty());
  EXPECT_TRUE(session.modified());
  session.markProjectSaved("plate.cellreel");
  session.openPosition(1);
  EXPECT_THAT(session.recipe().markup.badFrames, testing::ElementsAre(2));
  EXPECT_FALSE(session.modified());
  session.openMovie({"demo:nuclei"});
  EXPECT_TRUE(session.recipe().markup.empty() && session.projectPath().empty());
}

}  // namespace
}  // namespace cellreel::test
