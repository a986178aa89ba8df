#pragma once

#include <optional>
#include <pugixml.hpp>
#include <vector>

#include "core/formats/binary_file.hpp"

namespace cellreel {

/// Throws, naming `source`, if the text is not XML or holds too many elements.
pugi::xml_document parseXml(const Path& source, std::string_view text,
                            pugi::xml_encoding encoding = pugi::encoding_auto, int mostTags = 3'000'000);

/// By local name, since the namespace prefix varies between writers.
std::vector<pugi::xml_node> childrenNamed(pugi::xml_node parent, std::string_view name);
pugi::xml_node childNamed(pugi::xml_node parent, std::string_view name);
/// Read with a decimal point, whatever the locale.
std::optional<double> numberIn(pugi::xml_node node, const char* attribute);

}  // namespace cellreel
