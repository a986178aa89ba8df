#pragma once

#include "ui/figures/figure_drawing.hpp"

namespace cellreel::ui {

inline constexpr std::array figureEndings{".pdf", ".svg", ".png", ".csv"};

/// The bytes of a figure's file with one of those endings. Throws for any other.
std::string fileOf(const Figure& figure, const FigureDrawing& drawing, std::string_view ending);

}  // namespace cellreel::ui
