#include "core/base/child_process.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr int stalledAfterMs = 2000;

}  // namespace

ChildProcess::ChildProcess(const Path& program, const std::vector<std::string>& arguments) {
  try {
    process_ = Process::start(program, arguments);
  } catch (const std::system_error& error) {
    throw IoError(fmt::format("It cannot be started: {}.", error.code().message()));
  }
}

std::size_t ChildProcess::await(const std::function<std::optional<std::size_t>()>& move, const std::stop_token& stop,
                                int patienceMs) {
  for (const Stopwatch waited;;) {
    if (waited.elapsedMs() >= patienceMs) throwIfStopped(stop);
    const auto count = move();
    if (!count) failAsEnded();
    if (*count > 0) return *count;
  }
}

void ChildProcess::failAsEnded() {
  std::string text = process_->end();
  if (const auto lines = split(process_->complaints(), "\r\n"); !lines.empty())
    text += fmt::format(". Its last words were \"{}\"", validUtf8(lines.back()));
  throw IoError(text + ".");
}

std::string ChildProcess::readLine(const std::stop_token& stop) {
  constexpr std::size_t longestLine = 1U << 20U;
  while (received_.find('\n') == std::string::npos) {
    if (received_.size() > longestLine) throw IoError("Its answer makes no sense.");
    await([this] { return process_->receiveInto(received_); }, stop, 0);
  }
  return read(received_.find('\n') + 1, stop);
}

std::string ChildProcess::read(std::size_t bytes, const std::stop_token& stop) {
  while (received_.size() < bytes) await([this] { return process_->receiveInto(received_); }, stop, stalledAfterMs);
  std::string taken = std::exchange(received_, received_.substr(bytes));
  taken.resize(bytes);
  return taken;
}

void ChildProcess::write(std::string_view bytes, const std::stop_token& stop) {
  while (!bytes.empty()) bytes.remove_prefix(await([&] { return process_->send(bytes); }, stop, stalledAfterMs));
}

}  // namespace cellreel
