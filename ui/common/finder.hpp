#pragma once

#include <QWidget>
#include <functional>

namespace cellreel::ui {

/// Something that a search can find.
struct Findable {
  QString title;
  /// One line, and a short word at its end, such as a key.
  QString help;
  QString tag;
  /// It is searched too, and is the tooltip.
  QString details{};
  std::function<void()> use;
  bool usable = true;
};

/// Pops up a searchable list below `anchor`. `prompt` and `listName` also name its two controls.
void showFinder(QWidget* anchor, const QString& prompt, const QString& listName, std::vector<Findable> entries);

}  // namespace cellreel::ui
