#include "ui/view/trail_drawer.hpp"

namespace cellreel::ui {
namespace {

struct TrailStep {
  std::array<float, 4> ends;
  std::array<float, 3> colour;
};

}  // namespace

void buildShaders(QOpenGLShaderProgram& program, const QStringList& names) {
  const auto add = [&](const QString& name) {
    return program.addShaderFromSourceFile(name.endsWith(".vert") ? QOpenGLShader::Vertex : QOpenGLShader::Fragment,
                                           ":/shaders/" + name);
  };
  if (!std::ranges::all_of(names, add) || !program.link())
    throw Error("The view needs OpenGL 3.3, and this display refused its shaders: " + program.log().toStdString());
}

TrailDrawer::TrailDrawer() {
  initializeOpenGLFunctions();
  buildShaders(program_, {"trail.vert", "trail.frag"});
  const QOpenGLVertexArrayObject::Binder binder(&layout_);
  steps_.create();
  steps_.setUsagePattern(QOpenGLBuffer::StreamDraw);
  steps_.bind();
  program_.setAttributeBuffer(0, GL_FLOAT, offsetof(TrailStep, ends), 4, sizeof(TrailStep));
  program_.setAttributeBuffer(1, GL_FLOAT, offsetof(TrailStep, colour), 3, sizeof(TrailStep));
  for (const int attribute : {0, 1}) {
    program_.enableAttributeArray(attribute);
    glVertexAttribDivisor(attribute, 1);
  }
  steps_.release();
}

void TrailDrawer::draw(const std::vector<CellMark>& cells, const std::vector<CellLook>& looks, const Sight& sight) {
  std::vector<TrailStep> steps;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (cells[index].trail.size() < 2 || !sight.shows(cells[index].centre, cells[index].radius)) continue;
    const QColor colour = looks[index].colour;
    const QPolygonF line = sight.onScreen(cells[index].trail);
    for (int step = 1; step < line.size(); ++step) {
      const QVector2D from(line[step - 1] * sight.pixelRatio);
      const QVector2D to(line[step] * sight.pixelRatio);
      steps.push_back({{from.x(), from.y(), to.x(), to.y()}, {colour.redF(), colour.greenF(), colour.blueF()}});
    }
  }
  if (steps.empty()) return;
  const QOpenGLVertexArrayObject::Binder binder(&layout_);
  steps_.bind();
  steps_.allocate(steps.data(), static_cast<int>(steps.size() * sizeof(TrailStep)));
  steps_.release();
  program_.bind();
  program_.setUniformValue("viewport", QSizeF(sight.viewport));
  program_.setUniformValue("width", static_cast<float>(1.5 * sight.pixelRatio));
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<int>(steps.size()));
}

}  // namespace cellreel::ui
