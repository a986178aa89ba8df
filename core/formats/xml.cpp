#include "core/formats/xml.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

bool hasLocalName(pugi::xml_node node, std::string_view name) {
  const std::string_view full = node.name();
  return full.substr(full.find(':') + 1) == name;
}

}  // namespace

pugi::xml_document parseXml(const Path& source, std::string_view text, pugi::xml_encoding encoding, int mostTags) {
  // A node takes many times the bytes that describe it.
  if (std::ranges::count(text, '<') > mostTags)
    failToRead(source, fmt::format("its XML has more than {} tags", mostTags));
  pugi::xml_document xml;
  if (const auto result = xml.load_buffer(text.data(), text.size(), pugi::parse_default, encoding); !result)
    failToRead(source, fmt::format("its XML is damaged ({})", result.description()));
  return xml;
}

std::vector<pugi::xml_node> childrenNamed(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children())
    if (hasLocalName(child, name)) found.push_back(child);
  return found;
}

pugi::xml_node childNamed(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return hasLocalName(child, name); });
}

std::optional<double> numberIn(pugi::xml_node node, const char* attribute) {
  return parseNumber(node.attribute(attribute).value());
}

}  // namespace cellreel
