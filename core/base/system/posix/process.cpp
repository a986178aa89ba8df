#include "core/base/system/process.hpp"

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

#ifdef __APPLE__
extern char** environ;
#endif

namespace cellreel {
namespace {

bool mayTryAgain() {
  return errno == EAGAIN || errno == EINTR;
}

struct Descriptor {
  int number = -1;

  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  void close() {
    if (number >= 0) ::close(std::exchange(number, -1));
  }

  /// Unlike a pipe, such a pair can be written to without a SIGPIPE.
  void pairWith(Descriptor& other) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) throw std::system_error(errno, std::generic_category());
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    number = ends[0];
    other.number = ends[1];
  }
};

class SpawnedProcess final : public Process {
 public:
  SpawnedProcess(const Path& program, std::vector<std::string> arguments) {
    Descriptor itsChannel;
    Descriptor itsErrors;
    channel_.pairWith(itsChannel);
    errors_.pairWith(itsErrors);
    arguments.insert(arguments.begin(), program.string());
    std::vector<char*> words(arguments.size() + 1);
    for (std::size_t index = 0; index < arguments.size(); ++index) words[index] = arguments[index].data();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, itsChannel.number, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, itsChannel.number, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, itsErrors.number, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
    // A group of its own is spared the terminal's Ctrl+C, and can be killed as a whole.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
#ifdef __APPLE__
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_CLOEXEC_DEFAULT);
#else
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
    const int error = posix_spawn(&child_, program.c_str(), &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category());
  }

  ~SpawnedProcess() override { kill(); }

  std::optional<std::size_t> send(std::string_view bytes) override {
    await(POLLOUT);
    const ssize_t count = ::send(channel_.number, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && !mayTryAgain()) return {};
    return std::max<ssize_t>(count, 0);
  }

  std::optional<std::size_t> receiveInto(std::string& bytes) override {
    await(POLLIN);
    std::array<char, 1U << 16U> block{};
    const ssize_t count = recv(channel_.number, block.data(), block.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && !mayTryAgain())) return {};
    if (count > 0) bytes.append(block.data(), count);
    return std::max<ssize_t>(count, 0);
  }

  std::string end() override {
    const int status = kill();
    while (hearComplaints()) {
    }
    if (!WIFSIGNALED(status)) return fmt::format("It ended with status {}", WEXITSTATUS(status));
    return fmt::format("It was ended by signal {}{}", WTERMSIG(status),
                       WTERMSIG(status) == SIGKILL ? ", as happens when memory runs out" : "");
  }

  bool isOurs() const override { return getpid() == parent_; }

 private:
  int kill() {
    int status = 0;
    if (child_ == 0 || !isOurs()) return status;
    ::kill(-child_, SIGKILL);
    while (waitpid(child_, &status, 0) < 0 && errno == EINTR) {
    }
    child_ = 0;
    return status;
  }

  /// False if there was nothing new.
  bool hearComplaints() {
    std::array<char, 1024> block{};
    const ssize_t count = recv(errors_.number, block.data(), block.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && !mayTryAgain())) errors_.close();
    if (count > 0) noteComplaint({block.data(), static_cast<std::size_t>(count)});
    return count > 0;
  }

  void await(short events) {
    std::array<pollfd, 2> watched{{{channel_.number, events, 0}, {errors_.number, POLLIN, 0}}};
    poll(watched.data(), watched.size(), stepMs);
    if (watched[1].revents != 0) hearComplaints();
  }

  Descriptor channel_;
  Descriptor errors_;
  pid_t parent_ = getpid();
  pid_t child_ = 0;
};

}  // namespace

std::unique_ptr<Process> Process::start(const Path& program, const std::vector<std::string>& arguments) {
  return std::make_unique<SpawnedProcess>(program, arguments);
}

}  // namespace cellreel
