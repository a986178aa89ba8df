#pragma once

#include <deque>
#include <istream>
#include <memory>
#include <string>
#include <vector>

struct csv_parser;

namespace cellreel {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// UTF-8, or the Unicode that a byte-order mark names, as UTF-8 without that mark. Throws on anything else.
std::string decodedText(const std::string& bytes);

/// Gives rows of fields, with their quotes taken off. Blank lines are left out.
class CsvReader {
 public:
  /// It takes whole lines from `stream`, and no more than a row needs.
  explicit CsvReader(std::istream& stream, char separator = ',');
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader();

  /// False at the end. Throws if a quote is never closed.
  bool next(Words& row);

 private:
  std::istream& stream_;
  std::unique_ptr<csv_parser> parser_;
  std::string line_;
  /// The last is not complete yet.
  std::deque<Words> rows_{1};
  std::size_t rowsRead_ = 0;
};

std::vector<Words> parseCsv(std::string_view text, char separator = ',');
/// Without the apostrophe that `csvText` puts before what looks like a formula.
std::string withoutGuard(const std::string& field);

/// A number as it is, and anything else as `csvText` writes it.
std::string csvField(const std::string& text);
/// Blank unless it is finite.
std::string numberText(double value);
void appendNumber(std::string& text, double value);

struct TextTable {
  Words columns;
  std::vector<Words> rows{};

  std::string csv() const;
};

}  // namespace cellreel
