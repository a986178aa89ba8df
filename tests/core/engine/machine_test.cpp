#include "core/base/system/machine.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(MemoryLimit, IsTheLeastOfAJobsGroupAndThoseAboveIt) {
  const TemporaryFolder root;
  const auto put = [&](const Path& name, const char* text) {
    makeFolder((root.path() / name).parent_path());
    writeTextFile(root.path() / name, text);
  };
  put("proc/self/cgroup", "0::/slurm/job/step\n");
  put("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  EXPECT_EQ(memoryLimitUnder(root.path()), std::nullopt);
  put("sys/fs/cgroup/slurm/memory.max", "9000\n");
  put("sys/fs/cgroup/slurm/job/memory.max", "4000\n");
  EXPECT_EQ(memoryLimitUnder(root.path()), 4000);

  put("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
  put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(memoryLimitUnder(root.path()), 2000);
}

}  // namespace

}  // namespace cellreel::test
