#include <fstream>

#include "core/base/shell.hpp"
#include "core/base/system/folder_lock.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(FolderLocks, OnlySharedOnesAreHeldTogetherAndNoneLeavesAFile) {
  const TemporaryFolder folder;
  for (const bool firstShared : {false, true}) {
    const FolderLock first(folder.path(), firstShared);
    EXPECT_THROW(const FolderLock second(folder.path()), IoError);
    if (firstShared)
      EXPECT_NO_THROW(const FolderLock second(folder.path(), true));
    else
      EXPECT_THROW(const FolderLock second(folder.path(), true), IoError);
    EXPECT_THROW(const FolderLock third(folder.path()), IoError);
  }
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(FileStates, FollowAFileThatIsOpenForWriting) {
  const TemporaryFolder folder;
  std::ofstream recording(folder / "movie", std::ios::binary);
  recording << "abc" << std::flush;
  const FileState before = stateOf(folder / "movie");
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  recording << "de" << std::flush;
  EXPECT_EQ(before.size, 3);
  EXPECT_GT(stateOf(folder / "movie").written, before.written);
  EXPECT_LT(std::chrono::abs(std::filesystem::file_time_type::clock::now() - before.written), std::chrono::hours(1));
  EXPECT_EQ(readTextFile(folder / "movie", "movie", 9), "abcde");
  EXPECT_EQ(stateOf(folder / "none").error, std::errc::no_such_file_or_directory);
}

TEST(ShellLines, KeepEachWordWhole) {
  EXPECT_EQ(posixLine({"cli", "it's $HOME", "", "--a=b"}), R"(cli 'it'\''s $HOME' '' --a=b)");
  EXPECT_EQ(powerShellLine({R"(C:\My Programs\cli.exe)", "it's ‘$HOME’", "--a=b", "-1.5", "a,b"}),
            R"(& 'C:\My Programs\cli.exe' 'it''s ‘‘$HOME’’' --a=b '-1.5' 'a,b')");
  EXPECT_EQ(
      powerShellLine({"cli", R"({"id":"a \"b\""})", R"(D:\my plate\)"}),
      R"(& { $PSNativeCommandArgumentPassing = 'Legacy'; & cli '{\"id\":\"a\u0020\\\"b\\\"\"}' '"D:\my plate\\"' })");
}

}  // namespace
}  // namespace cellreel::test
