#include "core/base/system/streams.hpp"

#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace cellreel {

void prepareStreams() {}

bool isTerminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

void onRequestsToEnd(void (*handler)(int)) {
  std::signal(SIGXFSZ, SIG_IGN);  // a size limit is then an error like a full disk
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

}  // namespace cellreel
