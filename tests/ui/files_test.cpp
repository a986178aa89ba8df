#include "core/formats/open_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "core/jobs/export/result_recipe.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::test {
namespace {

TEST_F(Window, OneNumberedFrameOffersItsSequence) {
  exportMovie(engines().cpu(), {Source(openMovie(squareMovie())), {}, folder_ / "frames/<b>a###.tif"});
  drop(folder_ / "frames/<b>a003.tif");
  awaitMessage("one of 12 files");
  click("Open them as a movie");
  waitUntil([&] { return document().frameCount() == 12; }, "the sequence");
  EXPECT_TRUE(document().movie().options.sequence);
}

TEST_F(Window, AProjectAsksForItsMovedMovie) {
  Project project{{folder_ / "gone.tif"}, smoothAndCut(), {}};
  project.view.frame = 5;
  saveProject(project, folder_ / "work.cellreel");
  const std::string moved = squareMovie();
  drop(folder_ / "work.cellreel");
  awaitMessage("no longer at");
  click("Find the file…");
  answerFileDialog(moved);
  waitUntil([&] { return document().hasMovie(); }, "the movie");
  EXPECT_EQ(document().frame(), 5);
  EXPECT_EQ(document().recipe(), project.recipe);
  EXPECT_TRUE(document().modified());
}

TEST_F(Window, AProjectWhoseMovieDoesNotOpenIsNotSavedOver) {
  const std::string movie = squareMovie();
  writeTextFile(folder_ / "broken.tif", "no image");
  saveProject({{movie}, smoothAndCut(), {}}, folder_ / "good.cellreel");
  for (const auto& [other, complaint] : {std::pair{"broken.tif", "not a TIFF"}, {"gone.tif", "no longer at"}}) {
    Project project{{folder_ / other}, smoothAndCut(), {}};
    project.recipe.markup.badFrames = {3};
    saveProject(project, folder_ / "other.cellreel");
    drop(folder_ / "good.cellreel");
    waitUntil([&] { return document().projectPath() == folder_ / "good.cellreel"; }, "the project");
    drop(folder_ / "other.cellreel");
    waitUntil([&] { return !document().opening() && document().projectPath().empty(); }, complaint);
    EXPECT_EQ(document().movie().location, movie);
    EXPECT_TRUE(document().recipe().markup.empty());
  }
}

TEST_F(Window, AStaleWindowDoesNotSaveOverAnothersCorrections) {
  const Path path = folder_ / "work.cellreel";
  Project project{{squareMovie()}, smoothAndCut(), {}};
  saveProject(project, path);
  drop(path.string());
  waitUntil([&] { return document().projectPath() == path; }, "the project");
  project.recipe.markup.badFrames = {3};
  saveProject(project, path);
  command("Save Project");
  awaitMessage("saved elsewhere");
  EXPECT_EQ(loadProject(path).recipe, project.recipe);
  click("Replace it");
  EXPECT_TRUE(loadProject(path).recipe.markup.empty());
}

TEST_F(Window, AProjectNeedsACalibrationAboveZero) {
  Project project{{squareMovie()}, smoothAndCut(), {}};
  project.movie.options.calibration.pixelSizeUm = -1;
  saveProject(project, folder_ / "work.cellreel");
  drop(folder_ / "work.cellreel");
  awaitMessage("above 0");
  EXPECT_FALSE(document().hasMovie());
}

TEST_F(Window, APatternSaysHowTheFramesAreNamed) {
  exportMovie(engines().cpu(), {Source(openMovie(squareMovie())), {}, folder_ / "frames/a###.tif"});
  open(folder_ / "frames");
  showPanel("Movie");
  enter("File names", "a0{c}{t}");
  waitUntil([&] { return document().source().info().channels == 2; }, "two channels");
  EXPECT_EQ(document().movie().options.pattern, "a0{c}{t}");
}

TEST_F(Window, AMovieThatVanishesIsReportedEvenIfItsFramesAreCached) {
  open(squareMovie(), smoothAndCut());
  waitUntil([&] { return preview().readyFrames().size() == 12; }, "the work ahead");
  std::filesystem::remove(folder_ / "square.tif");
  awaitMessage("moved or deleted");
  waitUntil([&] { return view().badge().contains("changed"); }, "the badge");
}

TEST_F(Window, AMissingFrameIsShownAsMissing) {
  const Source square(openMovie(squareMovie()));
  for (const char* name : {"gap/c0_t###.tif", "gap/c1_t###.tif"})
    exportMovie(engines().cpu(), {square, {}, folder_ / name});
  std::filesystem::remove(folder_ / "gap/c0_t001.tif");
  open(folder_ / "gap", smoothAndCut());
  click("Composite");
  EXPECT_NE(colourAt(15, 22), QColor(Qt::black));
  press(Qt::Key_Right);
  settle();
  EXPECT_TRUE(preview().picture()->missing);
  EXPECT_EQ(colourAt(15, 21), QColor(Qt::black));
}

TEST_F(Window, EveryFormatIsExportedAndGivesItsRecipeBack) {
  open(squareMovie(), smoothAndCut());
  for (const auto& [format, result] :
       {std::pair{"OME-Zarr", "out.ome.zarr"}, {"A folder of TIFF", "out"}, {"ImageJ outlines", "out.zip"}}) {
    press(QKeySequence("Ctrl+E"));
    fill("File", ui::qt(folder_ / "out"));
    choose("Format", format);
    click("Export");
    waitUntil([&, name = result] { return std::filesystem::exists(folder_ / name) && control("Export").isEnabled(); },
              "the export");
    EXPECT_EQ(loadRecipeOrResult(folder_ / result).upTo(2).stages, smoothAndCut().stages);
  }
}

}  // namespace
}  // namespace cellreel::test
