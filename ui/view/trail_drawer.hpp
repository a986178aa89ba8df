#pragma once

#include <QOpenGLBuffer>
#include <QOpenGLExtraFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>

#include "ui/state/looks.hpp"
#include "ui/view/sight.hpp"

namespace cellreel::ui {

/// Draws all trails of a layer in one call, since a painter would take one for each cell.
class TrailDrawer : protected QOpenGLExtraFunctions {
 public:
  TrailDrawer();

  void draw(const std::vector<CellMark>& cells, const std::vector<CellLook>& looks, const Sight& sight);

 private:
  QOpenGLShaderProgram program_;
  QOpenGLVertexArrayObject layout_;
  QOpenGLBuffer steps_;
};

/// By their names in `resources/shaders`. Throws an Error if the display refuses them.
void buildShaders(QOpenGLShaderProgram& program, const QStringList& names);

}  // namespace cellreel::ui
