#include "core/base/text.hpp"
#include "tests/support/cli.hpp"

// Last, since it defines common words.
#include "core/base/system/windows/handle.hpp"

namespace cellreel::test {
namespace {

/// Wine has no PowerShell. This is what that passes to the one program of a line.
std::string asPassedOn(std::string line) {
  line = replaced(line, "& { $PSNativeCommandArgumentPassing = 'Legacy'; ", "") + " ";
  std::string passed;
  std::string word;
  bool inQuotes = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\'' && (!inQuotes || line[at + 1] != '\'')) {
      inQuotes = !inQuotes;
    } else if (line[at] != ' ' || inQuotes) {
      word += line[at];
      if (line[at] == '\'') ++at;
    } else if (const std::string whole = std::exchange(word, {}); whole != "&" && whole != "}") {
      passed += whole.find(' ') == std::string::npos || whole.starts_with('"') ? whole + " " : '"' + whole + "\" ";
    }
  }
  return passed;
}

Handle inheritedFile(const Path& path) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  return owned(CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_ALWAYS, 0, nullptr));
}

}  // namespace

int runLine(const std::string& line, const Path& folder, const Path& out, const Path& messages) {
  const Handle output = inheritedFile(out);
  const Handle errors = inheritedFile(messages);
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdOutput = output.get();
  start.hStdError = errors.get();
  PROCESS_INFORMATION started{};
  std::wstring words = Path(asPassedOn(line)).wstring();
  if (CreateProcessW(nullptr, words.data(), nullptr, nullptr, TRUE, 0, nullptr, fullPath(folder).c_str(), &start,
                     &started) == 0)
    return -1;
  const Handle process(started.hProcess);
  const Handle thread(started.hThread);
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(process.get(), &status);
  return static_cast<int>(status);
}

}  // namespace cellreel::test
