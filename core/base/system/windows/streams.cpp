#include "core/base/system/streams.hpp"

#include <fcntl.h>
#include <io.h>

#include <csignal>
#include <cstdlib>
#include <initializer_list>
#include <utility>

#include "core/base/system/windows/handle.hpp"

namespace cellreel {

void prepareStreams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // The console outlives this program.
  static const UINT earlierCodePage = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8) != 0) std::atexit([] { SetConsoleOutputCP(earlierCodePage); });
  if (DWORD mode = 0; GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0)
    SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool isTerminal(std::FILE* stream) {
  return _isatty(_fileno(stream)) != 0;
}

void onRequestsToEnd(void (*handler)(int)) {
  static void (*kept)(int) = nullptr;
  if (std::exchange(kept, handler) != nullptr) return;
  SetConsoleCtrlHandler(
      [](DWORD event) -> BOOL {
        kept(event == CTRL_C_EVENT ? SIGINT : SIGTERM);
        // When the console closes, the program ends as soon as this returns, and it has files to remove.
        if (event == CTRL_CLOSE_EVENT) Sleep(INFINITE);
        return TRUE;
      },
      TRUE);
}

}  // namespace cellreel
