#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cellreel {

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// "a, b, c and 4 more"
std::string someOf(std::vector<std::string> names);

std::string replaced(std::string text, std::string_view from, std::string_view to);
/// The pieces between separators, trimmed, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// A finite number with a decimal point, whatever the locale.
std::optional<double> parseNumber(std::string_view text);
std::optional<int> parseInteger(std::string_view text);

/// "512M", "1.5 GB" and the like, in powers of 1024.
std::optional<std::size_t> parseBytes(std::string_view text);
std::string formatBytes(std::size_t bytes);

/// "frame 4", or "frames 0 to 3, 7". A long list ends in the number of the others.
std::string framesText(const std::set<int>& frames);

/// Orders "t2" before "t10", ignoring letter case.
bool naturalLess(std::string_view a, std::string_view b);

/// With a replacement mark for each byte that is no UTF-8, as in a Latin-1 file name.
std::string validUtf8(std::string_view text);
/// One field, in quotes where it needs them, and led by an apostrophe where a spreadsheet would run it as a formula.
std::string csvText(std::string_view text);

}  // namespace cellreel
