#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "core/base/system/process.hpp"

namespace cellreel {

/// Another program, spoken to through its standard input and output. It starts without a shell, and in the root folder,
/// so that nothing in the working folder can reach it. It should end when its input does, which covers a crash of this
/// program too. It is killed with this object, with all that it has started.
///
/// One thread uses it at a time. Each call throws an IoError once the other program has ended.
class ChildProcess {
 public:
  /// `program` is a full path.
  ChildProcess(const Path& program, const std::vector<std::string>& arguments);

  /// Nothing is lost if this is cancelled.
  std::string readLine(const std::stop_token& stop);
  /// These two give up only when the other side stalls, since half a message spoils all later ones.
  std::string read(std::size_t bytes, const std::stop_token& stop);
  void write(std::string_view bytes, const std::stop_token& stop);

  /// False in a fork of the process that started it, which must leave it alone.
  bool isOurs() const { return process_->isOurs(); }

 private:
  /// Returns how many bytes have moved.
  std::size_t await(const std::function<std::optional<std::size_t>()>& move, const std::stop_token& stop,
                    int patienceMs);
  [[noreturn]] void failAsEnded();

  std::unique_ptr<Process> process_;
  std::string received_;
};

}  // namespace cellreel
