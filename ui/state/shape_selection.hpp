#pragma once

#include "ui/state/document.hpp"

namespace cellreel::ui {

/// The shape that the user works on: one of the markup's, or the ruler, which is not kept.
class ShapeSelection : public QObject {
  Q_OBJECT

 public:
  explicit ShapeSelection(Document& document);

  const std::vector<Shape>& all() const { return document_.recipe().markup.shapes; }
  /// Among those; -1 for the ruler or none.
  int index() const { return ruler_ || index_ >= std::ssize(all()) ? -1 : index_; }
  /// Null for none.
  const Shape* shape() const;
  const std::optional<Shape>& ruler() const { return ruler_; }
  /// Its length and angle, its area, or its place, in the movie's unit.
  QString sizeOf(const Shape& shape) const;

  void select(int index);
  void setRuler(const std::vector<Point>& ends);
  /// Selects the last of them.
  void add(const std::vector<Shape>& shapes);
  void change(const std::function<void(Shape&)>& how);
  void remove();

 signals:
  void changed();
  void added();
  void refused(const QString& message);

 private:
  Document& document_;
  int index_ = -1;
  std::optional<Shape> ruler_;
};

}  // namespace cellreel::ui
