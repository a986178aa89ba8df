#include "ui/state/shape_selection.hpp"

#include <QtMath>

#include "core/formats/roi/shape_files.hpp"
#include "core/jobs/probe/line_profile.hpp"
#include "core/methods/measuring/scene.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

ShapeSelection::ShapeSelection(Document& document) : document_(document) {
  connect(&document, &Document::movieChanged, this, [this] { select(-1); });
  connect(&document, &Document::recipeChanged, this, &ShapeSelection::changed);
}

const Shape* ShapeSelection::shape() const {
  if (ruler_) return &*ruler_;
  return index() >= 0 ? &all()[index()] : nullptr;
}

QString ShapeSelection::sizeOf(const Shape& shape) const {
  if (!document_.hasMovie()) return {};
  const Source source = document_.source();
  const Lengths lengths(source.info());
  const QString unit = qt(lengths.unit).replace("um", "µm");
  if (shape.hasArea())
    return QString("%1 %2²").arg(shortNumber(areaOf(shape.outline()) * lengths.areaPerPixel()), unit);
  if (shape.kind == ShapeKind::Point) {
    const Point place = lengths.of(shape.points.front());
    return QString("%1, %2 %3").arg(shortNumber(place.x, 4), shortNumber(place.y, 4), unit);
  }
  const Point way = lengths.of(shape.points.back() - shape.points.front());
  return QString("%1 %2, %3°")
      .arg(shortNumber(lengthOf(shape, source.info()), 4), unit)
      .arg(qRound(qRadiansToDegrees(std::atan2(-way.y, way.x))));
}

void ShapeSelection::select(int index) {
  index_ = index;
  ruler_.reset();
  emit changed();
}

void ShapeSelection::setRuler(const std::vector<Point>& ends) {
  ruler_ = Shape{ShapeKind::Line, "ruler", ends};
  emit changed();
}

void ShapeSelection::add(const std::vector<Shape>& shapes) {
  if (all().size() + shapes.size() > mostShapes) {
    emit refused(tr("A movie holds at most %1 regions.").arg(mostShapes));
    return;
  }
  document_.edit([&](Recipe& recipe) {
    for (const Shape& shape : shapes) recipe.markup.add(shape);
  });
  select(static_cast<int>(all().size()) - 1);
  emit added();
}

void ShapeSelection::change(const std::function<void(Shape&)>& how) {
  if (index() >= 0) document_.edit([&](Recipe& recipe) { how(recipe.markup.shapes[index()]); });
  if (!ruler_) return;
  how(*ruler_);
  emit changed();
}

void ShapeSelection::remove() {
  if (const int gone = index(); gone >= 0)
    document_.edit([=](Recipe& recipe) { recipe.markup.shapes.erase(recipe.markup.shapes.begin() + gone); });
  select(-1);
}

}  // namespace cellreel::ui
