#pragma once

#include <sys/wait.h>

#include "core/base/text.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string messages;
};

/// Runs a shell line in `folder`, with this build's programs on the path.
inline Outcome shell(const std::string& line, const Path& folder = ".") {
  constexpr std::size_t limit = 1 << 24;
  const TemporaryFolder streams;
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path().string();
  const std::string command =
      fmt::format("cd {} && PATH={}:$PATH && {} >{} 2>{}", shellQuoted(folder.string()), shellQuoted(programs), line,
                  shellQuoted(streams / "out"), shellQuoted(streams / "err"));
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, readTextFile(streams / "out", "output", limit),
          readTextFile(streams / "err", "output", limit)};
}

}  // namespace cellreel::test
