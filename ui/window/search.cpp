#include "ui/window/search.hpp"

#include <QMenu>
#include <QPushButton>

#include "core/engine/recipe/recipe_file.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/window/manual.hpp"

namespace cellreel::ui {
namespace {

std::vector<Findable> actionsIn(const QMenuBar& menus) {
  std::vector<Findable> entries;
  std::vector<std::pair<QString, const QWidget*>> waiting{{{}, &menus}};
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const auto [path, menu] = waiting[next];
    for (QAction* action : menu->actions()) {
      const QString title = plainTitle(action);
      if (action->menu() != nullptr)
        waiting.emplace_back(title, action->menu());
      else if (!action->isSeparator())
        entries.push_back({.title = title,
                           .help = action->whatsThis().isEmpty() ? path : action->whatsThis(),
                           .tag = action->shortcut().toString(QKeySequence::NativeText),
                           .use = [action] { action->trigger(); },
                           .usable = action->isEnabled()});
    }
  }
  return entries;
}

}  // namespace

QWidget* makeSearchBox(QMenuBar& menus, Document& document, RecipePanel& recipePanel) {
  auto* box = named(new QPushButton(QObject::tr(" Search anything (Ctrl+F) ")), QObject::tr("Search"));
  QAction* search =
      box->addAction(QObject::tr("&Search…"), QKeySequence::Find, box, [box, &menus, &document, &recipePanel] {
        std::vector<Findable> entries = actionsIn(menus);
        for (const Recipe& recipe : builtInRecipes())
          entries.push_back({.title = qt(recipe.answer.title),
                             .help = qt(recipe.answer.question + " " + recipe.help).trimmed(),
                             .tag = qt(recipe.name),
                             .use = [&document, &recipe] { document.useRecipe(recipe); }});
        std::ranges::copy(recipePanel.stagesToAdd(), std::back_inserter(entries));
        std::ranges::copy(manualSections(*menus.window()), std::back_inserter(entries));
        showFinder(box, QObject::tr("Search actions, stages, recipes and the manual"), QObject::tr("Found"), entries);
      });
  box->setIcon(dressed(search, "search")->icon());
  box->setFocusPolicy(Qt::TabFocus);
  QObject::connect(box, &QPushButton::clicked, search, &QAction::trigger);
  return box;
}

}  // namespace cellreel::ui
