#pragma once

#include <cstdio>

// This program's own standard streams, and the signals of its terminal.
namespace cellreel {

/// From now on the streams pass bytes unchanged, and a terminal shows UTF-8 and obeys escape codes.
void prepareStreams();

bool isTerminal(std::FILE* stream);

/// `handler` is called for Ctrl+C, as `SIGINT`, and for the system's other requests to end. It runs as a signal's
/// handler.
void onRequestsToEnd(void (*handler)(int signal));

}  // namespace cellreel
