#pragma once

#include <string>

namespace cellreel::cli {

/// Shows progress on a terminal, and turns Ctrl+C into a cancellation, which removes the unfinished file.
class TerminalProgress {
 public:
  TerminalProgress();
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;
  ~TerminalProgress() { erase(); }

  void show(const std::string& task, double share);
  /// Makes way for a message.
  void erase();

 private:
  std::string shown_;
};

}  // namespace cellreel::cli
