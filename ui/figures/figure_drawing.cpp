#include "ui/figures/figure_drawing.hpp"

#include "ui/figures/figure_axes.hpp"

namespace cellreel::ui {
namespace {

constexpr int wrapped = Qt::AlignLeft | Qt::TextWordWrap;
constexpr int textMargin = 4;
constexpr int roomOfALetter = 22;

QFont titleFont() {
  QFont font = figureFont(7);
  font.setBold(true);
  return font;
}

QRect roomFor(const std::string& text, const QFont& font, int top, int width) {
  const QRect room(textMargin, top, width - 2 * textMargin, 0);
  return {room.topLeft(),
          QSize(room.width(), QFontMetrics(font).boundingRect(room, wrapped, printable(text)).height())};
}

/// Draws the series within axes that are laid out.
class MarkPainter {
 public:
  MarkPainter(QCPPainter& painter, const FigureDrawing& drawing) : painter_(painter), drawing_(drawing) {}

  void paintBand(const Figure::Series& series) {
    QColor colour(series.colour);
    colour.setAlphaF(0.18F);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    for (const auto& run : runsOf(series, &Figure::Mark::high)) {
      QPolygonF outline;
      for (const Figure::Mark& mark : run) {
        outline.prepend(drawing_.pointOf({mark.at.x, mark.low}));
        outline.append(drawing_.pointOf({mark.at.x, mark.high}));
      }
      painter_.drawPolygon(outline);
    }
  }

  void paint(const Figure::Series& series) {
    switch (series.style) {
      case Figure::Style::Line:
        paintLine(series, 2);
        break;
      case Figure::Style::ThinLine:
        paintLine(series, 1);
        break;
      case Figure::Style::FaintDots: {
        QColor faint(series.colour);
        // Few dots would be lost if they were as faint as a cloud's.
        const bool areFew = series.marks.size() < 200;
        faint.setAlphaF(areFew ? 0.45F : 0.25F);
        paintDots(series, {QCPScatterStyle::ssCircle, QPen(Qt::NoPen), QBrush(faint), areFew ? 4.5 : 3});
        break;
      }
      case Figure::Style::Dots:
        paintDots(series, symbolOf(series));
        break;
      case Figure::Style::Mean:
        paintMeans(series);
        break;
      case Figure::Style::Area:
        paintArea(series);
        break;
      case Figure::Style::ScaleBar:
        break;
      case Figure::Style::Tile:
        for (const Figure::Mark& mark : series.marks)
          painter_.fillRect(squareAbout(mark.at, 0.47), QColor(series.colour));
    }
  }

  void paintMap(const Figure::Map& map) {
    QImage image(static_cast<int>(map.frames.size()), static_cast<int>(map.cells.size()), QImage::Format_RGB32);
    std::ranges::transform(map.colours, reinterpret_cast<QRgb*>(image.bits()),
                           [](FigureColour colour) { return QColor(colour).rgb(); });
    // Viewers blur what they enlarge, and would blend one cell into the next.
    constexpr int sharpSide = 1200;
    const QSize sharp(image.width() * divideUp(sharpSide, image.width()),
                      image.height() * divideUp(sharpSide, image.height()));
    painter_.drawImage(drawing_.plotArea(), image.scaled(sharp));
  }

  /// It lies over the picture.
  void paintScaleBar(const Figure::Series& series) {
    const QRectF bar(drawing_.pointOf(series.marks.front().at),
                     drawing_.pointOf(series.marks.back().at) + QPointF(0, 5));
    painter_.fillRect(bar.adjusted(-1, -1, 1, 1), Qt::black);
    painter_.fillRect(bar, QColor(series.colour));
  }

  void paintStimulus(double x, const QColor& colour) {
    painter_.setPen(QPen(colour, 1.2, Qt::DashLine));
    painter_.drawLine(drawing_.pointOf({x, -HUGE_VAL}), drawing_.pointOf({x, HUGE_VAL}));
  }

  QRectF squareAbout(Point at, double reach) const {
    return QRectF(drawing_.pointOf(at - Point{reach, reach}), drawing_.pointOf(at + Point{reach, reach})).normalized();
  }

 private:
  /// The stretches between marks that lack a value, or the end of a band.
  static std::vector<std::vector<Figure::Mark>> runsOf(const Figure::Series& series,
                                                       double Figure::Mark::* end = nullptr) {
    std::vector<std::vector<Figure::Mark>> runs(1);
    for (const Figure::Mark& mark : series.marks)
      if (std::isfinite(mark.at.y) && (end == nullptr || std::isfinite(mark.*end)))
        runs.back().push_back(mark);
      else
        runs.emplace_back();
    std::erase_if(runs, [](const auto& run) { return run.empty(); });
    return runs;
  }

  void paintLine(const Figure::Series& series, double width) {
    painter_.setPen(QPen(QColor(series.colour), width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter_.setBrush(Qt::NoBrush);
    for (const auto& run : runsOf(series)) {
      QPolygonF line;
      for (const Figure::Mark& mark : run) line << drawing_.pointOf(mark.at);
      if (line.size() == 1) painter_.drawEllipse(line.front(), width / 2, width / 2);
      painter_.drawPolyline(line);
    }
  }

  void paintArea(const Figure::Series& series) {
    QColor faint(series.colour);
    faint.setAlphaF(0.18F);
    painter_.setPen(QPen(QColor(series.colour), 1));
    painter_.setBrush(faint);
    QPolygonF outline;
    for (const Figure::Mark& mark : series.marks) outline << drawing_.pointOf(mark.at);
    painter_.drawPolygon(outline);
  }

  void paintDots(const Figure::Series& series, const QCPScatterStyle& symbol) {
    symbol.applyTo(&painter_, QPen(Qt::NoPen));
    for (const Figure::Mark& mark : series.marks)
      if (std::isfinite(mark.at.y)) symbol.drawShape(&painter_, drawing_.pointOf(mark.at));
  }

  void paintMeans(const Figure::Series& series) {
    painter_.setPen(QPen(QColor(series.colour), 1.2));
    const auto stroke = [&](Point from, Point to) {
      if (std::isfinite(from.y + to.y)) painter_.drawLine(drawing_.pointOf(from), drawing_.pointOf(to));
    };
    for (const auto& [at, low, high, place] : series.marks) {
      stroke({at.x, low}, {at.x, high});
      for (const auto& [y, reach] : {std::pair(at.y, 0.32), {low, 0.1}, {high, 0.1}})
        stroke({at.x - reach, y}, {at.x + reach, y});
    }
  }

  QCPPainter& painter_;
  const FigureDrawing& drawing_;
};

}  // namespace

QFont figureFont(double points) {
  // A file must name a family that exists.
  static const QString family =
      QFontInfo(QFont(QStringList{"Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"})).family();
  QFont font(family);
  font.setPixelSize(qRound(points * FigureDrawing::unitsPerPoint));
  font.setHintingPreference(QFont::PreferNoHinting);
  return font;
}

QString printable(const std::string& text) {
  return QString::fromStdString(text).replace(QRegularExpression(R"([\p{Cc}\x{FFFE}\x{FFFF}])"), " ");
}

FigureDrawing::FigureDrawing(const Figure& figure, double widthMm)
    : figure_(figure), plot_(std::make_unique<QCustomPlot>()) {
  const int width = qRound(widthMm * unitsPerMm);
  const int indent = figure.letter.empty() ? 0 : roomOfALetter;
  title_ = roomFor(figure.title, titleFont(), textMargin + indent / 4, width - indent).translated(indent, 0);
  axes_ = {0, title_.bottom(), width,
           figure.panels.empty() ? layOutAxes(*plot_, figure, width) : layOutPanels(title_.bottom(), width)};
  caption_ = roomFor(figure.caption, figureFont(6), axes_.bottom() + 6, width);
  size_ = {width, caption_.bottom() + 2 * textMargin};
}

FigureDrawing::FigureDrawing(const Figure& figure, QSize size)
    : figure_(figure), plot_(std::make_unique<QCustomPlot>()), axes_({}, size), size_(size) {
  layOutAxes(*plot_, figure, size.width(), size.height());
}

int FigureDrawing::layOutPanels(int top, int width) {
  const int columns = lesser(figure_.panelColumns, static_cast<int>(figure_.panels.size()));
  const double gutter = 3 * unitsPerMm;
  const double pitch = (width + gutter) / columns;
  int rowTop = top;
  int bottom = top;
  for (int index = 0; const Figure& panel : figure_.panels) {
    const int place = index++ % columns;
    if (place == 0) rowTop = bottom;
    panels_.emplace_back(QPoint(qRound(place * pitch), rowTop),
                         std::make_unique<FigureDrawing>(panel, (pitch - gutter) / unitsPerMm));
    bottom = greater(bottom, rowTop + panels_.back().second->axes_.bottom() + 2 * textMargin);
  }
  return bottom - top;
}

FigureDrawing::~FigureDrawing() = default;

QPointF FigureDrawing::pointOf(Point at) const {
  // SVG files cannot clip, so what lies beyond an axis is drawn at its end.
  const auto along = [](const QCPAxis* axis, double value) {
    return axis->coordToPixel(clamped(value, axis->range().lower, axis->range().upper));
  };
  return {along(plot_->xAxis, at.x), along(plot_->yAxis, at.y) + axes_.top()};
}

QRectF FigureDrawing::plotArea() const {
  return QRectF(pointOf({-HUGE_VAL, -HUGE_VAL}), pointOf({HUGE_VAL, HUGE_VAL})).normalized();
}

void FigureDrawing::paint(QPaintDevice& device, const QTransform& transform) const {
  QCPPainter painter(&device);
  painter.setTransform(transform);
  paint(painter);
}

void FigureDrawing::paint(QCPPainter& painter) const {
  painter.save();
  painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  if (figure_.letter.empty()) painter.fillRect(QRect({}, size_), Qt::white);
  for (const auto& [corner, panel] : panels_) {
    painter.translate(corner);
    panel->paint(painter);
    painter.translate(-corner);
  }
  MarkPainter marks(painter, *this);
  if (figure_.map) marks.paintMap(*figure_.map);
  for (const Figure::Series& series : figure_.series)
    if (series.style == Figure::Style::Line) marks.paintBand(series);
  for (const Figure::Series& series : figure_.series) marks.paint(series);
  for (const double x : figure_.stimuli) marks.paintStimulus(x, figure_.map ? Qt::white : Qt::darkGray);
  for (const auto& [at, side, pixels] : figure_.images)
    painter.drawImage(marks.squareAbout(at, 0.5),
                      QImage(pixels.data(), side, side, qsizetype{3} * side, QImage::Format_RGB888).copy());
  for (const Figure::Series& series : figure_.series)
    if (series.style == Figure::Style::ScaleBar) marks.paintScaleBar(series);

  painter.setPen(Qt::black);
  painter.setFont(figureFont(5.5));
  const QFontMetricsF metrics(painter.font());
  for (const auto& [at, text] : figure_.labels) {
    const double room = marks.squareAbout({at.x, 0}, 0.5).width();
    const QString shown =
        std::isinf(at.y) ? printable(text) : metrics.elidedText(printable(text), Qt::ElideMiddle, room);
    painter.drawText(pointOf(at) + QPointF(-metrics.horizontalAdvance(shown) / 2, metrics.xHeight() * 0.6), shown);
  }
  painter.setFont(titleFont());
  if (!title_.isNull()) painter.drawText(title_, wrapped | Qt::TextDontClip, printable(figure_.title));
  painter.setFont(figureFont(6));
  if (!caption_.isNull()) painter.drawText(caption_, wrapped | Qt::TextDontClip, printable(figure_.caption));
  QFont ofLetters = figureFont(10);
  ofLetters.setBold(true);
  painter.setFont(ofLetters);
  painter.drawText(QRect(textMargin, textMargin, roomOfALetter, roomOfALetter), Qt::TextDontClip,
                   printable(figure_.letter));
  painter.translate(axes_.topLeft());
  if (panels_.empty()) plot_->toPainter(&painter, axes_.width(), axes_.height());
  painter.restore();
}

CellPlace FigureDrawing::placeAt(QPointF point) const {
  for (const auto& [corner, panel] : panels_)
    if (QRectF(corner, panel->size()).contains(point)) return panel->placeAt(point - corner);
  if (const QRectF area = plotArea(); figure_.map && area.contains(point)) {
    const auto pick = [](const auto& items, double share) {
      return items[lesser(items.size() - 1, static_cast<std::size_t>(share * static_cast<double>(items.size())))];
    };
    CellPlace place = pick(figure_.map->cells, (point.y() - area.top()) / area.height());
    place.frame = pick(figure_.map->frames, (point.x() - area.left()) / area.width());
    return place;
  }
  constexpr double reach = 9;
  CellPlace nearest;
  double least = reach;
  for (const Figure::Series& series : figure_.series)
    for (const Figure::Mark& mark : series.marks) {
      if (mark.place.site < 0 || !std::isfinite(mark.at.y)) continue;
      if (series.style == Figure::Style::Tile &&
          QRectF(pointOf(mark.at - Point{0.5, 0.5}), pointOf(mark.at + Point{0.5, 0.5})).contains(point))
        return mark.place;
      // A replicate's symbol covers the cells beneath it.
      const double distance = QLineF(point, pointOf(mark.at)).length() - (series.style == Figure::Style::Dots ? 4 : 0);
      if (distance < least) std::tie(least, nearest) = std::pair(distance, mark.place);
    }
  return nearest;
}

}  // namespace cellreel::ui
