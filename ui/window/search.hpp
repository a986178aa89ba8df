#pragma once

#include <QMenuBar>

#include "ui/recipe/recipe_panel.hpp"

namespace cellreel::ui {

/// The box that finds any action of the menus, stage, recipe or section of the manual. Its action opens it.
QWidget* makeSearchBox(QMenuBar& menus, Document& document, RecipePanel& recipePanel);

}  // namespace cellreel::ui
