#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/files.hpp"

namespace cellreel {

/// The system's part of a `ChildProcess`. Sending and receiving wait for at most `stepMs`.
class Process {
 public:
  static constexpr int stepMs = 20;

  /// Throws a `std::system_error` if it cannot be started.
  static std::unique_ptr<Process> start(const Path& program, const std::vector<std::string>& arguments);
  /// Kills it, with all that it has started.
  virtual ~Process() = default;

  /// After a `send` that moved nothing, the next must have the same bytes.
  /// Each returns how many bytes it moved, or nothing once the other side has ended.
  virtual std::optional<std::size_t> send(std::string_view bytes) = 0;
  virtual std::optional<std::size_t> receiveInto(std::string& bytes) = 0;
  /// Kills it, and says how it ended, as "It ended with status 1".
  virtual std::string end() = 0;
  /// False in a fork of the process that started it.
  virtual bool isOurs() const = 0;

  /// The end of its standard error.
  const std::string& complaints() const { return complaints_; }

 protected:
  void noteComplaint(std::string_view text) {
    constexpr std::size_t kept = 1024;
    complaints_ += text;
    if (complaints_.size() > kept) complaints_.erase(0, complaints_.size() - kept);
  }

 private:
  std::string complaints_;
};

}  // namespace cellreel
