#include <sys/wait.h>

#include "core/base/system/shared_library.hpp"
#include "tests/support/cli.hpp"

namespace cellreel::test {

int runLine(const std::string& line, const Path& folder, const Path& out, const Path& messages) {
  const auto quoted = [](const Path& path) { return posixLine({path}); };
  const int status = std::system(fmt::format("cd {} && PATH={}:$PATH && {} >{} 2>{}", quoted(folder),
                                             quoted(programFolder()), line, quoted(out), quoted(messages))
                                     .c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace cellreel::test
