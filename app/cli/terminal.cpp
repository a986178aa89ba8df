#include "app/cli/terminal.hpp"

#include <fmt/format.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/system/streams.hpp"

namespace cellreel::cli {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void printNotices(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) fmt::print(stderr, "Note: {}\n", notice);
}

TerminalProgress::TerminalProgress() {
  onRequestsToEnd([](int signal) {
    if (interrupted.exchange(true) && signal == SIGINT) std::_Exit(128 + signal);
  });
  watcher_ = std::jthread([this](const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!ended.stop_requested() && !interrupted)
      never.wait_for(lock, ended, std::chrono::milliseconds(50), [] { return false; });
    if (interrupted) stop_.request_stop();
  });
}

void TerminalProgress::show(const std::string& task, double share) {
  if (interrupted) throw Cancelled();
  const std::string line = fmt::format("{} {:.0f}%", task, 100 * share);
  if (isTerminal(stderr) && std::exchange(shown_, line) != line) fmt::print(stderr, "\r{}\033[K", line);
}

void TerminalProgress::erase() {
  if (!std::exchange(shown_, {}).empty()) std::fputs("\r\033[K", stderr);
}

}  // namespace cellreel::cli
