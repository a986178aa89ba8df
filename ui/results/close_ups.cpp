#include "ui/results/close_ups.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "core/base/statistics.hpp"
#include "core/compute/slices.hpp"
#include "core/formats/roi/outlines.hpp"
#include "ui/common/theme.hpp"
#include "ui/view/annotations.hpp"

namespace cellreel::ui {
namespace {

/// Beyond the frame, it is NaN.
std::vector<double> valuesWithin(const Frame& frame, const QRect& part) {
  std::vector<double> values;
  for (int y = part.top(); y <= part.bottom(); ++y)
    for (int x = part.left(); x <= part.right(); ++x)
      values.push_back(frame.size().contains(x, y) ? frame.floats()(x, y) : NAN);
  return values;
}

QImage greyImageOf(const std::vector<double>& values, int side, Contrast contrast) {
  QImage image(side, side, QImage::Format_Grayscale8);
  for (int index = 0; const double value : values) {
    const double share = (value - contrast.low) / (contrast.high - contrast.low);
    image.scanLine(index / side)[index % side] = static_cast<uchar>(share > 0 ? 255 * lesser(share, 1.0) : 0);
    ++index;
  }
  return image;
}

std::map<u32, QPainterPath> pathsOf(const std::vector<double>& values, int side) {
  std::vector<u32> labels(values.size());
  std::ranges::transform(values, labels.begin(), [](double value) { return value > 0 ? static_cast<u32>(value) : 0; });
  std::map<u32, QPainterPath> paths;
  for (const auto& [label, rings] : outlinesOf({labels.data(), {side, side}}))
    for (const Outline& ring : rings) {
      QPolygonF corners;
      for (const auto corner : ring) corners << QPointF(corner.x, corner.y);
      paths[label].addPolygon(corners);
      paths[label].closeSubpath();
    }
  return paths;
}

}  // namespace

CloseUps::CloseUps(Workspace& workspace) : workspace_(workspace) {
  setAccessibleName(tr("Before and after"));
  setMinimumSize(160, 80);
}

std::vector<CloseUps::Side> CloseUps::sidesOf(Lane& lane, const Snapshot& now, const Doubt& doubt,
                                              const MovieMeasures& measures, double radius) {
  const Plan plan = bindRecipe(lane, now.source, now.recipe, Passes::UseFinished);
  const int stage = now.recipe.indexOf(measures.id).value_or(measuredStages(now.recipe).front());
  const std::vector<int> targets{plan.channel(plan.channelOf(stage).value_or(now.source.channel())).shown,
                                 plan.finalOf(stage)};
  const Framing framing = plan.framing();
  const Point middle = framing.fromMovie((doubt.sides[0].place + doubt.sides[1].place) * 0.5);
  const double apart = (doubt.sides[0].place - doubt.sides[1].place).length();
  const int reach = qRound(clamped((4 * radius + apart / 2) / framing.step, 16.0, 400.0));
  const QRect part(qRound(middle.x) - reach, qRound(middle.y) - reach, 2 * reach + 1, 2 * reach + 1);

  std::vector<Side> sides;
  std::vector<std::vector<double>> greys;
  for (const Sighting& own : std::span(doubt.sides).first(doubt.sides[0] == doubt.sides[1] ? 1 : 2)) {
    const std::vector<Frame> made = lane.evaluate(plan, targets, own.frame).frames;
    const auto valuesOf = [&](const Frame& frame) {
      return valuesWithin(lane.worker().download(sliceOf(lane.worker(), frame, qRound(own.place.z))), part);
    };
    greys.push_back(valuesOf(made[0]));
    Side& side = sides.emplace_back(Side{own.frame, {}, {}});
    for (const auto& [label, path] : pathsOf(valuesOf(made[1]), part.width())) {
      Outlined& cell = side.cells.emplace_back(Outlined{path, theme::dark.quiet, {}});
      for (const auto& [named, colour] :
           {std::pair(doubt.other.value_or(Sighting{-1, {}}), theme::dark.gpu), {own, theme::dark.warning}}) {
        const Point place = framing.fromMovie(named.place);
        const auto row = named.frame == own.frame ? measures.rowNearest(own.frame, named.place) : std::nullopt;
        if (row && path.contains(QPointF(place.x + 0.5, place.y + 0.5) - part.topLeft()))
          std::tie(cell.colour, cell.name) = std::pair(colour, QString::number(measures.labelIn(*row)));
      }
    }
  }
  std::vector<double> all;
  for (const std::vector<double>& grey : greys) std::ranges::copy(grey, std::back_inserter(all));
  const Contrast contrast = distributionOf(all, 0.002)->automatic;
  for (std::size_t index = 0; Side & side : sides) side.pixels = greyImageOf(greys[index++], part.width(), contrast);
  return sides;
}

void CloseUps::showDoubt(const Doubt* doubt) {
  task_.cancel();
  sides_.clear();
  update();
  const auto measures = workspace_.results.measures();
  const auto row = doubt != nullptr && measures ? measures->rowOf(doubt->cell.frame, doubt->label) : std::nullopt;
  if (!row) return;
  task_.restart(Task::onLane(workspace_.preview.snapshot(),
                             [this, measures, own = *doubt, radius = workspace_.results.selection().radiusIn(*row)](
                                 const Task::Run& run, Lane& lane, const Snapshot& now) {
                               run.deliver([this, sides = sidesOf(lane, now, own, *measures, radius)] {
                                 sides_ = sides;
                                 update();
                               });
                             }));
}

std::vector<int> CloseUps::frames() const {
  std::vector<int> shown(sides_.size());
  std::ranges::transform(sides_, shown.begin(), &Side::frame);
  return shown;
}

QRect CloseUps::squareOf(int side) const {
  constexpr int gap = 6;
  const int length = lesser(height(), (width() - gap) / 2);
  return {side * (length + gap), 0, length, length};
}

void CloseUps::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  for (int index = 0; const Side& side : sides_) {
    const QRect square = squareOf(index++);
    painter.setClipRect(square);
    painter.drawImage(square, side.pixels);
    const double scale = 1.0 * square.width() / side.pixels.width();
    const QTransform toScreen = QTransform::fromTranslate(square.left(), square.top()).scale(scale, scale);
    for (const Outlined& cell : side.cells)
      if (cell.name.isEmpty()) painter.strokePath(toScreen.map(cell.path), QPen(cell.colour));
    for (const Outlined& cell : side.cells) {
      if (cell.name.isEmpty()) continue;
      const QPainterPath path = toScreen.map(cell.path);
      painter.strokePath(path, QPen(cell.colour, 2));
      drawTag(painter, path.boundingRect().toRect().adjusted(-40, -22, 40, 0), Qt::AlignHCenter | Qt::AlignTop,
              cell.name, cell.colour);
    }
    drawTag(painter, square, Qt::AlignLeft | Qt::AlignTop, workspace_.document.clock().text(side.frame));
  }
}

void CloseUps::mousePressEvent(QMouseEvent* event) {
  for (int index = 0; const int frame : frames())
    if (squareOf(index++).contains(event->pos())) workspace_.document.setFrame(frame);
}

}  // namespace cellreel::ui
