#pragma once

#include <stop_token>
#include <vector>

#include "core/base/files.hpp"

namespace cellreel {

/// Another program, spoken to through its standard input and output. It starts without a shell, and in the root folder,
/// so that nothing in the working folder can reach it. It should end when its input does, which covers a crash of this
/// program too.
///
/// One thread uses it at a time. Each call throws an IoError once the other program has ended.
class ChildProcess {
 public:
  /// `program` is a full path.
  ChildProcess(const Path& program, std::vector<std::string> arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Kills it, with all that it has started.
  ~ChildProcess();

  /// Nothing is lost if this is cancelled.
  std::string readLine(const std::stop_token& stop);
  /// These two give up only when the other side stalls, since half a message spoils all later ones.
  std::string read(std::size_t bytes, const std::stop_token& stop);
  void write(std::string_view bytes, const std::stop_token& stop);

  /// False in a fork of the process that started it, which must leave it alone.
  bool isOurs() const;

 private:
  struct Descriptor {
    int number = -1;

    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }
    void close();
  };

  void await(short events, const std::stop_token& stop, int patienceMs);
  void receive(const std::stop_token& stop, int patienceMs);
  /// Keeps the end of its standard error. False if there was nothing new.
  bool hearComplaints();
  /// Returns the status that it ended with.
  int end();
  [[noreturn]] void failAsEnded();

  Descriptor channel_;
  Descriptor errors_;
  int parent_;
  int child_ = 0;
  std::string received_;
  std::string complaints_;
};

}  // namespace cellreel
