#pragma once

#include <QObject>
#include <optional>

#include "core/base/point.hpp"

namespace cellreel::ui {

enum class Tool {
  Select,
  Ruler,
  Rectangle,
  Ellipse,
  Polygon,
  Line,
  Point,
  Delete,
  Merge,
  Split,
  Paint,
  Erase,
  Add,
  Break,
  Join,
  Parent,
  Death,
  Include,
  Exclude,
  Class
};

/// The tool in hand, which decides what the left mouse button does on the view.
class Toolbox : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  Tool tool() const { return tool_; }
  bool drawsShapes() const { return tool_ >= Tool::Ruler && tool_ <= Tool::Point; }
  bool corrects() const { return tool_ >= Tool::Delete && tool_ <= Tool::Death; }
  bool hasBrush() const { return tool_ == Tool::Paint || tool_ == Tool::Erase || tool_ == Tool::Class; }
  void choose(Tool tool) {
    tool_ = tool;
    emit chosen();
  }

  double brushRadius = 3;
  /// The first of two cells, with its frame. The second may be clicked in another view.
  std::optional<std::pair<int, Point>> firstCell;

 signals:
  void chosen();
  /// What the tool expects now, or has found; empty for its usual hint.
  void hinted(const QString& text);

 private:
  Tool tool_ = Tool::Select;
};

}  // namespace cellreel::ui
