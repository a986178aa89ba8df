#include "core/base/csv.hpp"

#include <csv.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

#include "core/base/error.hpp"
#include "core/base/portable.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr int digitsWritten = 12;

/// To `digitsWritten`, as a whole number with a point put in, which is far quicker than any formatter. Null for
/// numbers that need an exponent, or whose last digit is too close to call.
char* writeQuickly(char* out, double value) {
  constexpr double least = 1e11;
  const double size = std::abs(value);
  if (size < 1e-3 || size >= least) return nullptr;
  double factor = 1;
  int decimals = 0;
  for (; size * factor < least / 1000; decimals += 3) factor *= 1000;
  for (; size * factor < least; ++decimals) factor *= 10;
  const auto rounded = static_cast<long long>(std::llrint(size * factor));
  if (std::abs(size * factor - static_cast<double>(rounded)) >= 0.499) return nullptr;
  const fmt::format_int digits(rounded);
  if (value < 0) *out++ = '-';
  const int whole = static_cast<int>(digits.size()) - decimals;
  out = whole > 0 ? std::copy_n(digits.data(), whole, out) : std::fill_n(out, 1, '0');
  *out++ = '.';
  out = std::copy(digits.data() + std::max(whole, 0), digits.data() + digits.size(),
                  std::fill_n(out, std::max(-whole, 0), '0'));
  while (out[-1] == '0') --out;
  return out[-1] == '.' ? out - 1 : out;
}

std::string fromUtf16(std::string_view bytes) {
  const int high = bytes.starts_with("\xFE\xFF") ? 0 : 1;
  std::u16string units;
  for (; bytes.size() >= 2; bytes.remove_prefix(2))
    units += static_cast<char16_t>(static_cast<u8>(bytes[high]) << 8U | static_cast<u8>(bytes[1 - high]));
  std::string text;
  for (auto next = units.cbegin(); next != units.cend();) {
    const auto letter = boost::locale::utf::utf_traits<char16_t>::decode(next, units.cend());
    boost::locale::utf::utf_traits<char>::encode(boost::locale::utf::is_valid_codepoint(letter) ? letter : 0xFFFD,
                                                 std::back_inserter(text));
  }
  return bytes.empty() ? text : text + "\uFFFD";
}

}  // namespace

std::string decodedText(const std::string& bytes) {
  // A spreadsheet's "Unicode text" starts with a mark of its byte order.
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string text = validUtf8(wide ? fromUtf16(bytes) : bytes);
  // A guess at the code page would often turn the µ of a dose into another letter.
  if (const std::size_t place = text.find("\uFFFD"); place != std::string::npos)
    throw InputError(fmt::format(
        "Its line {} has a sign, such as µ, in a code page that the file does not name. Save it as \"CSV UTF-8\".",
        1 + std::ranges::count(text.substr(0, place), '\n')));
  return replaced(text, "\uFEFF", "");
}

CsvReader::CsvReader(std::istream& stream, char separator) : stream_(stream), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator);
  // By default a tab counts as space, and so could not part fields.
  csv_set_space_func(parser_.get(), [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
}

CsvReader::~CsvReader() {
  csv_free(parser_.get());
}

bool CsvReader::next(Words& row) {
  const auto onField = [](void* start, std::size_t length, void* rows) {
    static_cast<std::deque<Words>*>(rows)->back().emplace_back(
        std::string_view(static_cast<const char*>(start), length));
  };
  const auto onRow = [](int /*ending*/, void* rows) { static_cast<std::deque<Words>*>(rows)->emplace_back(); };
  rows_.back().reserve(row.size());
  while (rows_.size() == 1 && std::getline(stream_, line_)) {
    line_ += '\n';
    csv_parse(parser_.get(), line_.data(), line_.size(), onField, onRow, &rows_);
  }
  if (rows_.size() == 1) {
    if (parser_->quoted != 0) throw InputError(fmt::format("A quote in its row {} is never closed.", rowsRead_ + 1));
    return false;
  }
  row = std::move(rows_.front());
  rows_.pop_front();
  ++rowsRead_;
  return true;
}

std::vector<Words> parseCsv(std::string_view text, char separator) {
  std::istringstream stream{std::string(text)};
  CsvReader reader(stream, separator);
  std::vector<Words> rows;
  for (Words row; reader.next(row);) rows.push_back(row);
  return rows;
}

std::string withoutGuard(const std::string& field) {
  return field.starts_with('\'') && field.find_first_of("=+-@\t\r") == 1 ? field.substr(1) : field;
}

std::string csvField(const std::string& text) {
  return parseNumber(text) ? text : csvText(text);
}

std::string numberText(double value) {
  std::string text;
  appendNumber(text, value);
  return text;
}

void appendNumber(std::string& text, double value) {
  if (!std::isfinite(value)) return;
  std::array<char, 32> letters{};
  char* end = letters.begin();
  // Half of a table's numbers are whole, and these are ten times as quick to write.
  if (!std::signbit(value) && value < 1e12 && value == std::floor(value))
    end = std::to_chars(end, letters.end(), static_cast<long long>(value)).ptr;
  else if (char* written = writeQuickly(end, value))
    end = written;
  else
    end = std::to_chars(end, letters.end(), value, std::chars_format::general, digitsWritten).ptr;
  text.append(letters.data(), end - letters.data());
}

std::string TextTable::csv() const {
  std::string text;
  const auto add = [&](Words row) {
    row.resize(columns.size());
    for (std::string& field : row) field = csvField(field);
    text += joined(row, ",") + "\n";
  };
  add(columns);
  for (const Words& row : rows) add(row);
  return text;
}

}  // namespace cellreel
