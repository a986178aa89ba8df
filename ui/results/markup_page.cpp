#include <QListWidget>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {
namespace {

/// Regions come first, then bad frames, edits, and what was accepted.
void listMarkup(QListWidget& list, const Markup& markup, const std::vector<Edit>& unapplied) {
  list.clear();
  const auto add = [&](const QString& text, int frame) {
    auto* item = new QListWidgetItem(text, &list);
    item->setData(Qt::UserRole, frame);
    return item;
  };
  for (const Region& region : markup.regions)
    add(QObject::tr("%1 region at %2, %3")
            .arg(region.includes ? QObject::tr("included") : QObject::tr("excluded"))
            .arg(qRound(region.corners.front().x))
            .arg(qRound(region.corners.front().y)),
        -1);
  for (const int frame : markup.badFrames) add(QObject::tr("bad frame %1").arg(frame), frame);
  for (const Edit& edit : markup.edits)
    if (std::ranges::count(unapplied, edit) == 0)
      add(qt(textOf(edit)), edit.frame);
    else
      add(QObject::tr("%1: does not apply").arg(qt(textOf(edit))), edit.frame)->setForeground(theme::now().warning);
  for (const auto& [frame, place] : markup.accepted)
    add(QObject::tr("accepted in frame %1 at %2, %3").arg(frame).arg(qRound(place.x)).arg(qRound(place.y)), frame);
}

void removeFromMarkup(Markup& markup, std::ptrdiff_t row) {
  const auto removeFrom = [&](auto& items) {
    const auto count = std::ssize(items);
    if (row >= 0 && row < count) items.erase(std::next(items.begin(), row));
    row -= count;
  };
  removeFrom(markup.regions);
  removeFrom(markup.badFrames);
  removeFrom(markup.edits);
  removeFrom(markup.accepted);
}

}  // namespace

QWidget* makeMarkupPage(Document& document, Results& results) {
  auto* page = new ShownPage;
  auto* list = named(new QListWidget, QObject::tr("Corrections"));
  QAbstractButton* remove = textButton(QObject::tr("Remove"), [list, &document] {
    document.edit([row = list->currentRow()](Recipe& recipe) { removeFromMarkup(recipe.markup, row); });
  });
  named(remove, QObject::tr("Remove the correction"));
  page->setLayout(row({{list, 1}, {remove, 0, Qt::AlignTop}}, {.margins = pageMargins}));

  const auto refresh = [list, &document, &results, shown = std::make_shared<std::pair<Markup, std::vector<Edit>>>()] {
    if (!list->isVisible()) return;
    const std::pair now(document.recipe().markup, results.unapplied());
    if (std::exchange(*shown, now) != now) listMarkup(*list, now.first, now.second);
  };
  page->onShow = refresh;
  QObject::connect(&document, &Document::recipeChanged, page, refresh);
  QObject::connect(&results, &Results::changed, page, refresh);
  QObject::connect(list, &QListWidget::currentItemChanged, &document, [&document](const QListWidgetItem* item) {
    if (item != nullptr && item->data(Qt::UserRole).toInt() >= 0) document.setFrame(item->data(Qt::UserRole).toInt());
  });
  return page;
}

}  // namespace cellreel::ui
