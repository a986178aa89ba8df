#include "app/cli/terminal.hpp"

#include <fmt/format.h>
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <atomic>
#include <csignal>
#include <utility>

#include "app/cli/commands.hpp"

namespace cellreel::cli {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void printNotices(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) fmt::print(stderr, "Note: {}\n", notice);
}

TerminalProgress::TerminalProgress() {
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);  // a size limit is then an error like a full disk
#endif
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { interrupted = true; });
}

void TerminalProgress::show(const std::string& task, double share) {
  if (interrupted) throw Cancelled();
  const std::string line = fmt::format("{} {:.0f}%", task, 100 * share);
  if (isatty(fileno(stderr)) != 0 && std::exchange(shown_, line) != line) fmt::print(stderr, "\r{}\033[K", line);
}

void TerminalProgress::erase() {
  if (!std::exchange(shown_, {}).empty()) std::fputs("\r\033[K", stderr);
}

}  // namespace cellreel::cli
