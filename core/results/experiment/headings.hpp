#pragma once

#include <optional>

#include "core/base/csv.hpp"

namespace cellreel {

/// What a column of conditions is about, as far as its heading says.
enum class Topic {
  Well,
  Row,
  Column,
  Movie,
  Position,
  Condition,
  Dose,
  DoseUnit,
  Replicate,
  /// A mouse or a donor, which stands for a replicate where none is given.
  Specimen,
  Plate,
  /// A note, a date or an identifier.
  Remark,
  /// Such as a cell line.
  Factor,
  Unknown
};

Topic topicOf(const std::string& heading);
/// The column with this topic whose heading says so most plainly.
std::optional<std::size_t> columnAbout(Topic topic, const Words& headings);
/// "nM" for "Drug (nM)", or nothing.
std::string unitInHeading(const std::string& heading);
bool isUnitOfDose(const std::string& word);

}  // namespace cellreel
