#include "core/base/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr int stalledAfterMs = 2000;

[[noreturn]] void failToStart(int error) {
  throw IoError(fmt::format("It cannot be started: {}.", std::generic_category().message(error)));
}

bool mayTryAgain() {
  return errno == EAGAIN || errno == EINTR;
}

}  // namespace

void ChildProcess::Descriptor::close() {
  if (number >= 0) ::close(std::exchange(number, -1));
}

ChildProcess::ChildProcess(const Path& program, std::vector<std::string> arguments) : parent_(getpid()) {
  Descriptor itsChannel;
  Descriptor itsErrors;
  for (const auto& [ours, its] : {std::pair(&channel_, &itsChannel), std::pair(&errors_, &itsErrors)}) {
    // Unlike a pipe, such a pair can be written to without a SIGPIPE.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) failToStart(errno);
    ours->number = ends[0];
    its->number = ends[1];
  }
  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> words(arguments.size() + 1);
  for (std::size_t index = 0; index < arguments.size(); ++index) words[index] = arguments[index].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, itsChannel.number, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, itsChannel.number, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, itsErrors.number, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, "/");
  // A group of its own is spared the terminal's Ctrl+C, and can be killed as a whole.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&child_, program.c_str(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) failToStart(error);
}

ChildProcess::~ChildProcess() {
  end();
}

bool ChildProcess::isOurs() const {
  return getpid() == parent_;
}

int ChildProcess::end() {
  int status = 0;
  if (child_ == 0 || !isOurs()) return status;
  kill(-child_, SIGKILL);
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) {
  }
  child_ = 0;
  return status;
}

void ChildProcess::failAsEnded() {
  const int status = end();
  while (hearComplaints()) {
  }
  std::string text = WIFSIGNALED(status) ? fmt::format("It was ended by signal {}", WTERMSIG(status))
                                         : fmt::format("It ended with status {}", WEXITSTATUS(status));
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) text += ", as happens when memory runs out";
  if (const auto lines = split(complaints_, "\r\n"); !lines.empty())
    text += fmt::format(". Its last words were \"{}\"", validUtf8(lines.back()));
  throw IoError(text + ".");
}

bool ChildProcess::hearComplaints() {
  std::array<char, 1024> block{};
  const ssize_t count = recv(errors_.number, block.data(), block.size(), MSG_DONTWAIT);
  if (count == 0 || (count < 0 && !mayTryAgain())) errors_.close();
  if (count <= 0) return false;
  complaints_.append(block.data(), count);
  if (complaints_.size() > block.size()) complaints_.erase(0, complaints_.size() - block.size());
  return true;
}

void ChildProcess::await(short events, const std::stop_token& stop, int patienceMs) {
  constexpr int stepMs = 20;
  for (int waitedMs = 0;; waitedMs += stepMs) {
    if (waitedMs >= patienceMs) throwIfStopped(stop);
    waitedMs = std::min(waitedMs, patienceMs);
    std::array<pollfd, 2> watched{{{channel_.number, events, 0}, {errors_.number, POLLIN, 0}}};
    poll(watched.data(), watched.size(), stepMs);
    if (watched[1].revents != 0) hearComplaints();
    if (watched[0].revents != 0) return;
  }
}

void ChildProcess::receive(const std::stop_token& stop, int patienceMs) {
  await(POLLIN, stop, patienceMs);
  std::array<char, 1U << 16U> block{};
  const ssize_t count = recv(channel_.number, block.data(), block.size(), MSG_DONTWAIT);
  if (count == 0 || (count < 0 && !mayTryAgain())) failAsEnded();
  if (count > 0) received_.append(block.data(), count);
}

std::string ChildProcess::readLine(const std::stop_token& stop) {
  constexpr std::size_t longestLine = 1U << 20U;
  while (received_.find('\n') == std::string::npos) {
    if (received_.size() > longestLine) throw IoError("Its answer makes no sense.");
    receive(stop, 0);
  }
  return read(received_.find('\n') + 1, stop);
}

std::string ChildProcess::read(std::size_t bytes, const std::stop_token& stop) {
  while (received_.size() < bytes) receive(stop, stalledAfterMs);
  std::string taken = std::exchange(received_, received_.substr(bytes));
  taken.resize(bytes);
  return taken;
}

void ChildProcess::write(std::string_view bytes, const std::stop_token& stop) {
  while (!bytes.empty()) {
    await(POLLOUT, stop, stalledAfterMs);
    const ssize_t count = send(channel_.number, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && !mayTryAgain()) failAsEnded();
    if (count > 0) bytes.remove_prefix(count);
  }
}

}  // namespace cellreel
