#include "core/base/system/machine.hpp"
#include "core/jobs/session/project.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(WindowsPaths, AShareKeepsItsTwoBackslashes) {
  const std::string movie = R"(\\server\plates\a.nd2)";
  EXPECT_TRUE(isFullPath(movie));
  EXPECT_EQ(fullPath("//server/plates/a.nd2").string(), movie);
  EXPECT_EQ(normalPath(R"(\\server\plates\old\..\a.nd2)").string(), movie);
  EXPECT_EQ(pathFrom(R"(C:\work)", movie).string(), movie);
  EXPECT_EQ(pathFrom(R"(\\server\plates\projects)", "../a.nd2").string(), movie);
}

TEST(WindowsPaths, CaseAndSlashesDoNotMatter) {
  const TemporaryFolder folder;
  writeTextFile(folder / "Movie.tif", "");
  EXPECT_EQ(resolved(folder.path().generic_string() + "/new/../MOVIE.TIF"), resolved(folder / "Movie.tif"));
  EXPECT_EQ(resolved(folder / "absent/"), resolved(folder.path()) / "absent");
}

TEST(WindowsPaths, AProjectFindsItsMovieOnAnotherDriveOrAShare) {
  const TemporaryFolder folder;
  for (const char* movie : {R"(Q:\plates\a.nd2)", R"(\\server\plates\a.nd2)"}) {
    Project project;
    project.movie.location = movie;
    project.recipe = chain(R"({"type": "median"})");
    saveProject(project, folder / "work.cellreel");
    EXPECT_EQ(loadProject(folder / "work.cellreel").movie.location, movie);
  }
}

TEST(WindowsPaths, MoviesAreWrittenToAShareAndReadFromIt) {
  const std::string share = pathInVariable("CELLREEL_SHARE").string();
  if (share.empty()) GTEST_SKIP() << "CELLREEL_SHARE names no folder on a share.";
  const Frames frames = randomFrames(3, {20, 10}, PixelType::U16, 3000);
  const std::string folder = share + R"(\new\plate)";
  makeFolder(folder);
  for (const auto& [written, read] :
       {std::pair{R"(\a.tif)", R"(\a.tif)"}, {R"(\a.zarr)", R"(\a.zarr)"}, {R"(\film\t#.png)", R"(\film)"}}) {
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder + written});
    EXPECT_TRUE(matches(framesOf(Source(openMovie(folder + read))), frames)) << written;
  }
  std::filesystem::remove_all(share + R"(\new)");
}

TEST(WindowsPaths, SettingsRoamAndCachesStayLocal) {
  EXPECT_EQ(settingsFolder().parent_path(), pathInVariable("APPDATA"));
  EXPECT_TRUE(cacheFolder().string().starts_with(pathInVariable("LOCALAPPDATA").string()));
}

}  // namespace
}  // namespace cellreel::test
