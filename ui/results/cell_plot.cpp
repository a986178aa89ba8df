#include "ui/results/cell_plot.hpp"

#include "core/formats/roi/shape.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

constexpr QRgb plainRows = 0x3E9BDC;
constexpr QRgb markedRows = 0xF0A020;

void fitAxis(QCPAxis& axis, const PlottedColumn& column) {
  axis.setScaleType(QCPAxis::stLinear);
  axis.setTicker(QSharedPointer<QCPAxisTicker>::create());
  if (column.whole && column.quantity.factor == 1) {
    const auto wholeTicks = QSharedPointer<QCPAxisTickerFixed>::create();
    wholeTicks->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    axis.setTicker(wholeTicks);
  }
  axis.ticker()->setTickCount(4);
  axis.setRange(column.quantity.factor * column.valueAt(0), column.quantity.factor * column.valueAt(1));
  if (column.logarithmic) axis.setScaleType(QCPAxis::stLogarithmic);
  // Within one power of ten, ticks at powers would be too few.
  if (column.logarithmic && column.length > 1.5) makeLogarithmic(&axis);
  axis.setNumberFormat("g");
  axis.setLabel(qt(column.quantity.title));
}

}  // namespace

class CellPlot::Drawing : public QCPLayerable {
 public:
  explicit Drawing(CellPlot& owner) : QCPLayerable(owner.plot_, "main"), owner_(owner) {}

 protected:
  QRect clipRect() const override { return owner_.area(); }
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
  void draw(QCPPainter* painter) override { owner_.draw(*painter); }

 private:
  CellPlot& owner_;
};

CellPlot::CellPlot(const QString& name) : plot_(makePlot({})) {
  setAccessibleName(name);
  setLayout(row({plot_}));
  plot_->setMinimumSize(140, 90);
  plot_->setCursor(Qt::CrossCursor);
  new Drawing(*this);
  connect(plot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
    stroke_ = {sharesAt(event->position())};
    dragging_ = true;
  });
  connect(plot_, &QCustomPlot::mouseMove, this, [this](const QMouseEvent* event) {
    constexpr double step = 4;
    if (!dragging_ || QLineF(pointAt(stroke_.back()), event->position()).length() < step) return;
    if (stroke_.size() == (y_ ? mostGateCorners : 2)) stroke_.pop_back();
    stroke_.push_back(sharesAt(event->position()));
    plot_->replot(QCustomPlot::rpQueuedReplot);
  });
  connect(plot_, &QCustomPlot::mouseRelease, this, [this](const QMouseEvent* event) {
    if (!std::exchange(dragging_, false)) return;
    if (stroke_.size() > 1) stroke_.back() = sharesAt(event->position());
    finishStroke();
  });
}

QRect CellPlot::area() const {
  return plot_->axisRect()->rect();
}

Point CellPlot::sharesAt(QPointF point) const {
  return {(point.x() - area().left()) / area().width(), (area().bottom() - point.y()) / area().height()};
}

QPointF CellPlot::pointAt(Point shares) const {
  return {area().left() + shares.x * area().width(), area().bottom() - shares.y * area().height()};
}

QPoint CellPlot::pointOf(double x, double y) const {
  return pointAt({x_.shareOf(x), y_ ? y_->shareOf(y) : 0.5}).toPoint();
}

void CellPlot::setColumns(PlottedColumn x, std::optional<PlottedColumn> y) {
  x_ = std::move(x);
  y_ = std::move(y);
  forgetStroke();
  selected_.reset();
  fitAxis(*plot_->xAxis, x_);
  if (y_) fitAxis(*plot_->yAxis, *y_);
  setMarked(nullptr);
}

void CellPlot::setMarked(std::shared_ptr<const std::vector<bool>> marked) {
  marked_ = marked && marked->size() == x_.values.size() ? std::move(marked) : nullptr;
  densities_ = {};
  if (!y_) countBins();
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

void CellPlot::setSelected(std::optional<std::size_t> row) {
  if (row >= x_.values.size()) row.reset();
  if (std::exchange(selected_, row) != row) plot_->replot(QCustomPlot::rpQueuedReplot);
}

void CellPlot::forgetStroke() {
  stroke_.clear();
  dragging_ = false;
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

void CellPlot::finishStroke() {
  if (stroke_.size() > 1 && !x_.values.empty()) {
    emit gateDrawn(gateOf(ringOf(stroke_)));
    plot_->replot(QCustomPlot::rpQueuedReplot);
  } else {
    emit clicked(rowNear(stroke_.front()));
  }
}

Gate CellPlot::gateOf(const std::vector<Point>& ring) const {
  // Only now, since a straight drag that is held to the plot's edge would bend into a loop.
  std::vector<Point> inside = ring;
  for (Point& corner : inside) corner = {clamped(corner.x, 0.0, 1.0), clamped(corner.y, 0.0, 1.0)};
  const auto [low, high] = boundsOf(inside);
  // A side that reaches past all values stays open, since another movie may have values beyond these.
  const auto side = [](const PlottedColumn& column, double from, double to) {
    return Gate::Side{column.column, column.valueAt(from) < column.lowest ? -HUGE_VAL : column.roundValueAt(from),
                      column.valueAt(to) > column.highest ? HUGE_VAL : column.roundValueAt(to)};
  };
  if (!y_) return {side(x_, low.x, high.x), {}};
  if (ring != stroke_) return {side(x_, low.x, high.x), side(*y_, low.y, high.y)};
  Gate gate{{x_.column}, {y_->column}};
  for (const Point corner : inside) gate.polygon.push_back({x_.roundValueAt(corner.x), y_->roundValueAt(corner.y)});
  return gate.polygon.size() >= 3 ? gate : Gate{side(x_, low.x, high.x), side(*y_, low.y, high.y)};
}

std::vector<bool> CellPlot::rowsIn(const Gate& gate) const {
  return gate.select(x_.values, y_ ? y_->values : x_.values);
}

std::optional<std::size_t> CellPlot::rowNear(Point shares) const {
  const QSize size = area().size();
  std::optional<std::size_t> nearest;
  double leastSquare = 8 * 8;
  for (std::size_t row = 0; y_ && row < x_.shares.size(); ++row) {
    const Point away{(x_.shares[row] - shares.x) * size.width(), (y_->shares[row] - shares.y) * size.height()};
    if (away.dot(away) < leastSquare) std::tie(nearest, leastSquare) = std::pair(row, away.dot(away));
  }
  return nearest;
}

void CellPlot::countBins() {
  counts_.assign(x_.bins, {});
  for (std::size_t row = 0; row < x_.shares.size(); ++row) {
    if (std::isnan(x_.shares[row])) continue;
    auto& [all, marked] = counts_[lesser(x_.bins - 1, static_cast<int>(x_.shares[row] * static_cast<float>(x_.bins)))];
    ++all;
    marked += marked_ && (*marked_)[row] ? 1 : 0;
  }
  plot_->yAxis->setLabel(tr("count"));
  plot_->yAxis->ticker()->setTickCount(3);
  plot_->yAxis->setRange(0, 1.08 * greater(1.0, std::ranges::max(counts_)[0]));
}

void CellPlot::drawBars(QPainter& painter) const {
  const double gap = area().width() > 4 * x_.bins ? 1 : 0;
  for (int bin = 0; bin < std::ssize(counts_); ++bin)
    for (const auto& [count, colour] : {std::pair{counts_[bin][0], plainRows}, {counts_[bin][1], markedRows}}) {
      const QPointF bottom = pointAt({(bin + 1.0) / x_.bins, 0}) - QPointF(gap, 0);
      const QPointF top = pointAt({1.0 * bin / x_.bins, count / plot_->yAxis->range().upper});
      // A single cell among a million still shows.
      if (count > 0)
        painter.fillRect(QRectF(QPointF(top.x(), lesser(top.y(), bottom.y() - 2)), bottom), QColor(colour));
    }
}

QImage CellPlot::densities(QSize size) const {
  const int width = size.width();
  std::vector<std::array<u32, 2>> counts(width * size.height());
  double plotted = 0;
  for (std::size_t row = 0; row < x_.shares.size(); ++row) {
    if (std::isnan(x_.shares[row] + y_->shares[row])) continue;
    const int x = lesser(width - 1, static_cast<int>(x_.shares[row] * static_cast<float>(width)));
    const int y =
        lesser(size.height() - 1, static_cast<int>((1 - y_->shares[row]) * static_cast<float>(size.height())));
    ++counts[y * width + x][marked_ && (*marked_)[row] ? 1 : 0];
    ++plotted;
  }

  QImage image(size, QImage::Format_ARGB32);
  image.fill(Qt::transparent);
  const int reach = (plotted < 20'000 ? 1 : 0) + (plotted < 1000 ? 1 : 0);
  u32 densest = 2;
  for (const auto [plain, marked] : counts) densest = std::max({densest, plain, marked});
  const double most = std::log(densest);
  for (const int part : {0, 1})
    for (int index = 0; index < std::ssize(counts); ++index) {
      if (counts[index].at(part) == 0) continue;
      const auto alpha =
          static_cast<u32>(std::lerp(reach > 0 ? 190 : 70, 255, std::log(counts[index].at(part)) / most));
      for (int y = index / width - reach; y <= index / width + reach; ++y)
        for (int x = index % width - reach; x <= index % width + reach; ++x)
          if (image.valid(x, y)) image.setPixel(x, y, alpha << 24U | (part == 0 ? plainRows : markedRows));
    }
  return image;
}

void CellPlot::draw(QPainter& painter) {
  if (area().isEmpty()) return;
  if (y_ && densities_.size() != area().size()) densities_ = densities(area().size());
  if (y_)
    painter.drawImage(area().topLeft(), densities_);
  else
    drawBars(painter);

  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme::now().text, 1.5));
  painter.setBrush(Qt::NoBrush);
  if (selected_ && std::isfinite(x_.shares[*selected_] + (y_ ? y_->shares[*selected_] : 0))) {
    const double x = x_.shares[*selected_];
    y_ ? painter.drawEllipse(pointAt({x, y_->shares[*selected_]}), 6, 6)
       : painter.drawLine(pointAt({x, 0}), pointAt({x, 1}));
  }
  if (stroke_.size() < 2) return;
  QPolygonF outline;
  for (const Point corner :
       ringOf(y_ ? stroke_ : std::vector<Point>{{stroke_.front().x, -0.1}, {stroke_.back().x, 1.1}}))
    outline << pointAt(corner);
  painter.setPen(QPen(QColor(markedRows), 1.5));
  painter.setBrush(QColor(qRed(markedRows), qGreen(markedRows), qBlue(markedRows), 35));
  painter.drawPolygon(outline);
}

}  // namespace cellreel::ui
