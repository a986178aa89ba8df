#include <fmt/format.h>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/xml.hpp"
#include "core/formats/zip_reader.hpp"
#include "core/results/experiment/sheet.hpp"

namespace cellreel {
namespace {

/// Its row and column, from 0.
using CellAddress = std::pair<std::size_t, std::size_t>;

CellAddress addressOf(std::string_view reference) {
  constexpr std::size_t mostLetters = 3;
  const std::size_t digits = reference.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const auto row = digits > 0 && digits <= mostLetters ? parseInteger(reference.substr(digits)) : std::nullopt;
  if (!row || *row < 1) throw InputError("It is damaged: one of its cells has no place.");
  std::size_t column = 0;
  for (const char letter : reference.substr(0, digits)) column = 26 * column + (letter - 'A' + 1);
  return {*row - 1, column - 1};
}

/// Text with several fonts comes in runs.
std::string richTextOf(pugi::xml_node item) {
  std::string text = childNamed(item, "t").text().get();
  for (const pugi::xml_node run : childrenNamed(item, "r")) text += childNamed(run, "t").text().get();
  return text;
}

class Workbook {
 public:
  explicit Workbook(const Path& path) : path_(path) {
    constexpr std::size_t mostUnpacked = 32 * mostConditionBytes;
    readZipEntries(
        path, mostUnpacked, [](const std::string& name) { return name.ends_with(".xml") || name.ends_with(".rels"); },
        [&](const std::string& name, std::string bytes) { parts_[name] = std::move(bytes); });
    if (!parts_.contains("xl/sharedStrings.xml")) return;
    const pugi::xml_document shared = part("xl/sharedStrings.xml");
    for (const pugi::xml_node item : childrenNamed(shared.document_element(), "si")) texts_.push_back(richTextOf(item));
  }

  std::vector<Sheet> sheets() {
    const pugi::xml_document book = part("xl/workbook.xml");
    const pugi::xml_document links = part("xl/_rels/workbook.xml.rels");
    std::vector<Sheet> all;
    for (const pugi::xml_node sheet : childrenNamed(childNamed(book.document_element(), "sheets"), "sheet")) {
      if (std::string_view(sheet.attribute("state").value()).ends_with("idden")) continue;
      const std::string target = links.document_element()
                                     .find_child_by_attribute("Id", sheet.attribute("r:id").value())
                                     .attribute("Target")
                                     .value();
      const pugi::xml_document cells = part(target.starts_with('/') ? target.substr(1) : "xl/" + target);
      all.emplace_back(sheet.attribute("name").value(), rowsOf(cells.document_element()));
    }
    return all;
  }

 private:
  /// Each is given out once, so that a file cannot multiply its size.
  pugi::xml_document part(const std::string& name) {
    const auto taken = parts_.extract(name);
    if (!taken) throw InputError("It is no workbook as Excel saves them. Save it as .xlsx or CSV.");
    // A space between two runs of text is part of it.
    return parseXml(path_, replaced(taken.mapped(), "> </t>", ">\u00A0</t>"));
  }

  std::string textOfCell(pugi::xml_node cell) const {
    const std::string type = cell.attribute("t").as_string("n");
    std::string value = childNamed(cell, "v").text().get();
    if (type == "inlineStr") return richTextOf(childNamed(cell, "is"));
    if (value.empty() && !childNamed(cell, "f").empty() && type != "str")
      throw InputError("It has a formula without its result. Open it in a spreadsheet program, and save it again.");
    if (type == "b") return value == "1" ? "TRUE" : "FALSE";
    // 0.1 may be stored as 0.10000000000000001.
    if (type == "n") return numberText(parseNumber(value).value_or(NAN));
    if (type != "s" || value.empty()) return value;
    const int index = parseInteger(value).value_or(-1);
    if (index < 0 || index >= std::ssize(texts_)) throw InputError("It is damaged: one of its texts is missing.");
    return texts_[index];
  }

  void put(std::map<std::size_t, Words>& rows, CellAddress address, const std::string& text) {
    const auto [row, column] = address;
    constexpr std::size_t mostBytes = 64 * mostConditionBytes;
    if (column >= mostConditionColumns)
      throw InputError(fmt::format("It has more than {} columns.", mostConditionColumns));
    Words& cells = rows[row];
    bytes_ += text.size() + sizeof(std::string) * (column < cells.size() ? 1 : column + 1 - cells.size());
    if (bytes_ > mostBytes) throw InputError("It has too many cells. Put the conditions into a workbook of their own.");
    if (column >= cells.size()) cells.resize(column + 1);
    cells[column] = text;
  }

  std::vector<Words> rowsOf(pugi::xml_node sheet) {
    std::map<std::size_t, Words> rows;
    // Rows and cells that give no place follow the one before.
    for (CellAddress next; const pugi::xml_node row : childrenNamed(childNamed(sheet, "sheetData"), "row")) {
      for (const pugi::xml_node cell : childrenNamed(row, "c")) {
        if (const pugi::xml_attribute place = cell.attribute("r")) next = addressOf(place.value());
        if (const std::string text = textOfCell(cell); !text.empty()) put(rows, next, text);
        ++next.second;
      }
      next = {next.first + 1, 0};
    }
    for (const pugi::xml_node merged : childrenNamed(childNamed(sheet, "mergeCells"), "mergeCell")) {
      const std::string_view range = merged.attribute("ref").value();
      const auto [top, left] = addressOf(range.substr(0, range.find(':')));
      const auto [bottom, right] = addressOf(range.substr(range.find(':') + 1));
      const std::string text = left < rows[top].size() ? rows[top][left] : "";
      for (std::size_t row = top; !text.empty() && left <= right && row <= bottom; ++row)
        for (std::size_t column = left; column <= right; ++column) put(rows, {row, column}, text);
    }
    std::vector<Words> listed;
    listed.reserve(rows.size());
    for (auto& [number, cells] : rows) listed.push_back(std::move(cells));
    return listed;
  }

  Path path_;
  std::map<std::string, std::string> parts_;
  Words texts_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<Sheet> readWorkbook(const Path& path) {
  return Workbook(path).sheets();
}

}  // namespace cellreel
