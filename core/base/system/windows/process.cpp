#include "core/base/system/process.hpp"

#include <fmt/format.h>

#include <array>
#include <future>

#include "core/base/shell.hpp"
#include "core/base/system/windows/handle.hpp"

namespace cellreel {
namespace {

constexpr DWORD pipeBytes = 8 << 20;

void require(BOOL succeeded) {
  if (succeeded == 0) throw std::system_error(lastError());
}

struct Pipe {
  Pipe() {
    std::array<HANDLE, 2> ends{};
    require(CreatePipe(&ends[0], &ends[1], nullptr, pipeBytes));
    reading.reset(ends[0]);
    writing.reset(ends[1]);
  }

  /// Does not wait. Nothing once it is closed and empty.
  std::optional<std::size_t> readInto(std::string& bytes) const {
    DWORD count = 0;
    if (PeekNamedPipe(reading.get(), nullptr, 0, nullptr, &count, nullptr) == 0) return {};
    const std::size_t before = bytes.size();
    bytes.resize(before + count);
    if (count > 0 && ReadFile(reading.get(), &bytes[before], count, &count, nullptr) == 0) count = 0;
    bytes.resize(before + count);
    return count;
  }

  Handle reading;
  Handle writing;
};

/// Lets a child inherit these three streams, and no file or lock of this program.
class Inheritance {
 public:
  explicit Inheritance(std::array<HANDLE, 3> streams) : streams_(streams) {
    for (HANDLE stream : streams_) require(SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
    list_.resize(bytes);
    start_.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(list_.data());
    require(InitializeProcThreadAttributeList(start_.lpAttributeList, 1, 0, &bytes));
    UpdateProcThreadAttribute(start_.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              static_cast<void*>(streams_.data()), sizeof streams_, nullptr, nullptr);
    start_.StartupInfo.cb = sizeof start_;
    start_.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    start_.StartupInfo.hStdInput = streams_[0];
    start_.StartupInfo.hStdOutput = streams_[1];
    start_.StartupInfo.hStdError = streams_[2];
  }
  Inheritance(const Inheritance&) = delete;
  Inheritance& operator=(const Inheritance&) = delete;
  ~Inheritance() { DeleteProcThreadAttributeList(start_.lpAttributeList); }

  STARTUPINFOW* start() { return &start_.StartupInfo; }

 private:
  std::array<HANDLE, 3> streams_;
  std::vector<char> list_;
  STARTUPINFOEXW start_{};
};

class ProcessInAJob final : public Process {
 public:
  ProcessInAJob(const Path& program, const std::vector<std::string>& arguments)
      : job_(CreateJobObjectW(nullptr, nullptr)) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    require(SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits));

    std::string words = '"' + program.string() + '"';
    for (const std::string& argument : arguments) words += " \"" + escapedForWindows(argument, true) + '"';
    std::wstring line = Path(words).wstring();
    // Only the child may keep its ends, so that its own end shows.
    const std::array its{std::move(input_.reading), std::move(output_.writing), std::move(errors_.writing)};
    Inheritance inheritance({its[0].get(), its[1].get(), its[2].get()});
    PROCESS_INFORMATION started{};
    require(CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                           CREATE_SUSPENDED | CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT, nullptr,
                           std::filesystem::temp_directory_path().root_path().c_str(), inheritance.start(), &started));
    child_.reset(started.hProcess);
    const Handle thread(started.hThread);
    AssignProcessToJobObject(job_.get(), child_.get());
    ResumeThread(thread.get());
  }

  ~ProcessInAJob() override { kill(); }

  std::optional<std::size_t> send(std::string_view bytes) override {
    hearComplaints();
    // A write to a full pipe waits, until the child reads or is killed.
    if (!sending_.valid())
      sending_ = std::async(std::launch::async, [this, piece = std::string(bytes.substr(0, pipeBytes))] {
        DWORD count = 0;
        const BOOL sent =
            WriteFile(input_.writing.get(), piece.data(), static_cast<DWORD>(piece.size()), &count, nullptr);
        return sent != 0 ? std::optional<std::size_t>(count) : std::nullopt;
      });
    if (sending_.wait_for(std::chrono::milliseconds(stepMs)) != std::future_status::ready) return 0;
    return sending_.get();
  }

  std::optional<std::size_t> receiveInto(std::string& bytes) override {
    hearComplaints();
    const auto count = output_.readInto(bytes);
    if (count == 0U) Sleep(1);
    return count;
  }

  std::string end() override {
    // Its pipes close a moment before it has its status.
    constexpr DWORD lastMomentMs = 500;
    WaitForSingleObject(child_.get(), lastMomentMs);
    kill();
    hearComplaints();
    DWORD status = 0;
    GetExitCodeProcess(child_.get(), &status);
    return fmt::format("It ended with status {}", status);
  }

  bool isOurs() const override { return true; }

 private:
  void kill() {
    TerminateJobObject(job_.get(), 1);
    TerminateProcess(child_.get(), 1);
    WaitForSingleObject(child_.get(), INFINITE);
  }

  void hearComplaints() {
    std::string text;
    errors_.readInto(text);
    noteComplaint(text);
  }

  Pipe input_;
  Pipe output_;
  Pipe errors_;
  Handle job_;
  Handle child_;
  std::future<std::optional<std::size_t>> sending_;
};

}  // namespace

std::unique_ptr<Process> Process::start(const Path& program, const std::vector<std::string>& arguments) {
  return std::make_unique<ProcessInAJob>(program, arguments);
}

}  // namespace cellreel
