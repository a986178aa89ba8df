#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cellreel {

/// `cellreel-cli` with these arguments, as a line for this system's shell.
std::string cliLine(std::vector<std::string> arguments);

/// A program and its arguments, as a line for a POSIX shell.
std::string posixLine(std::vector<std::string> words);
/// The same for Windows PowerShell 5.1 and for PowerShell 7.
std::string powerShellLine(std::vector<std::string> words);

/// What a program on Windows reads as `text`. It must be `betweenQuotes` if it has spaces.
std::string escapedForWindows(std::string_view text, bool betweenQuotes);

}  // namespace cellreel
