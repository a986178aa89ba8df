#pragma once

#include "core/base/shell.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string messages;
};

/// Runs a line of this system's shell in `folder`, with this build's programs on the path. Returns its status.
int runLine(const std::string& line, const Path& folder, const Path& out, const Path& messages);

inline Outcome shell(const std::string& line, const Path& folder = ".") {
  constexpr std::size_t limit = 1 << 24;
  const TemporaryFolder streams;
  const int status = runLine(line, folder, streams / "out", streams / "err");
  return {status, readTextFile(streams / "out", "output", limit), readTextFile(streams / "err", "output", limit)};
}

}  // namespace cellreel::test
