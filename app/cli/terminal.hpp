#pragma once

#include <string>
#include <thread>
#include <vector>

namespace cellreel::cli {

/// On standard error.
void printNotices(const std::vector<std::string>& notices);

/// Shows progress on a terminal, and turns Ctrl+C, SIGTERM and SIGHUP into a cancellation, which removes the unfinished
/// files. A second Ctrl+C ends the program at once.
class TerminalProgress {
 public:
  TerminalProgress();
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;
  ~TerminalProgress() { erase(); }

  void show(const std::string& task, double share);
  std::stop_token stopToken() const { return stop_.get_token(); }
  /// Makes way for a message.
  void erase();

 private:
  std::string shown_;
  std::stop_source stop_;
  /// A signal's handler may not request the stop itself.
  std::jthread watcher_;
};

}  // namespace cellreel::cli
