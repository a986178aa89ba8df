#include "core/base/shell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/json.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/system/shared_library.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

bool needsNoQuotes(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           std::string_view("_-./:=").find(c) != std::string_view::npos;
  });
}

/// PowerShell 5.1 passes a word on as it is, in quotes if it sees a space outside other quotes.
std::string asPowerShellPassesIt(std::string word) {
  if (const Json json = Json::parse(word, nullptr, false); json.is_object())
    word = replaced(jsonText(json, -1), " ", "\\u0020");
  const bool hasSpace = word.find(' ') != std::string::npos;
  return word.empty() || (hasSpace && word.ends_with('\\')) ? fmt::format("\"{}\"", escapedForWindows(word, true))
                                                            : escapedForWindows(word, false);
}

}  // namespace

std::string cliLine(std::vector<std::string> arguments) {
  // Windows does not have the programs on its path.
  const bool onWindows = systemNames().hasPowerShell;
  arguments.insert(arguments.begin(), onWindows ? (programFolder() / "cellreel-cli.exe").string() : "cellreel-cli");
  return (onWindows ? powerShellLine : posixLine)(std::move(arguments));
}

std::string posixLine(std::vector<std::string> words) {
  for (std::string& word : words)
    if (!needsNoQuotes(word)) word = fmt::format("'{}'", replaced(word, "'", "'\\''"));
  return joined(words, " ");
}

std::string powerShellLine(std::vector<std::string> words) {
  bool hasQuotes = false;
  for (std::string& word : words) {
    // It would take a word with one dash for a parameter of its own, and cut it at a dot or colon.
    if (needsNoQuotes(word) && (!word.starts_with('-') || word.starts_with("--"))) continue;
    word = asPowerShellPassesIt(word);
    hasQuotes = hasQuotes || word.find('"') != std::string::npos;
    for (const std::string_view quote : {"'", "‘", "’", "‚", "‛"})
      word = replaced(word, quote, fmt::format("{0}{0}", quote));
    word = fmt::format("'{}'", word);
  }
  const std::string line = fmt::format("& {}", joined(words, " "));
  // PowerShell 7 would escape the quotes again.
  return hasQuotes ? "& { $PSNativeCommandArgumentPassing = 'Legacy'; " + line + " }" : line;
}

std::string escapedForWindows(std::string_view text, bool betweenQuotes) {
  // Backslashes count double only before a quote.
  std::string escaped;
  std::size_t backslashes = 0;
  for (const char c : text) {
    if (c == '"') escaped.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    escaped += c;
  }
  return escaped.append(betweenQuotes ? backslashes : 0, '\\');
}

}  // namespace cellreel
