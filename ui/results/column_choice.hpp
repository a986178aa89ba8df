#pragma once

#include <QComboBox>

#include "core/engine/recipe/answer.hpp"
#include "ui/common/clock.hpp"

// Lists of columns show their titles. Each entry holds its column's name, which is its tooltip too.

namespace cellreel::ui {

/// Measures come first. Places and diagnostics follow below a line.
void addColumns(QComboBox& box, const std::vector<Column>& columns, const Clock& clock, const QString& prefix = {});
/// Lists all but the frame and its time. Other columns than before start again at the first match of the first of the
/// `usual` patterns that has one.
void offerColumns(QComboBox& box, std::vector<Column> columns, const Clock& clock, const QStringList& usual);
/// Such patterns for what the recipe is about.
QStringList tellingColumns(const std::vector<Column>& columns, const Answer& answer);
/// Those that match exactly the names of such columns.
QStringList patternsOf(const std::vector<Column>& columns, bool Column::* isWanted);
/// Empty for an entry that is no column.
std::string chosenColumn(const QComboBox& box);

}  // namespace cellreel::ui
