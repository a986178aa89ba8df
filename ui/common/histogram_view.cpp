#include "ui/common/histogram_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr int inset = 6;

}  // namespace

HistogramView::HistogramView(QPalette::ColorRole handleRole) : handleRole_(handleRole) {
  setFixedHeight(56);
  setCursor(Qt::SizeHorCursor);
}

void HistogramView::setContent(std::shared_ptr<const Distribution> distribution, std::vector<double> handles) {
  if (distribution == distribution_ && handles == handles_) return;
  distribution_ = std::move(distribution);
  handles_ = std::move(handles);
  update();
}

double HistogramView::xOf(double value) const {
  const Contrast span = distribution_ ? distribution_->span : Contrast();
  return inset + clamped((value - span.low) / (span.high - span.low), 0.0, 1.0) * (width() - 2 * inset);
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme::now().well);
  if (!distribution_) return;
  // Square roots keep a few bright cells visible beside the background's peak.
  const auto& counts = distribution_->counts;
  const double tallest = std::sqrt(std::ranges::max(counts));
  const int columns = width() - 2 * inset;
  for (int column = 0; column < columns; ++column) {
    const int bar = qCeil(std::sqrt(counts[column * counts.size() / columns]) / tallest * (height() - 16));
    painter.fillRect(inset + column, height() - bar, 1, bar, theme::dark.quiet.darker(theme::isLight() ? 90 : 140));
  }
  painter.setPen(theme::now().quiet);
  const QRect labels = rect().adjusted(inset + 6, 0, -inset - 6, 0);
  painter.drawText(labels, Qt::AlignLeft | Qt::AlignTop, shortNumber(distribution_->span.low, 4));
  painter.drawText(labels, Qt::AlignRight | Qt::AlignTop, shortNumber(distribution_->span.high, 4));
  for (const double handle : handles_) {
    const int x = qRound(xOf(handle));
    painter.fillRect(x - 1, fontMetrics().height(), 2, height(), palette().color(handleRole_));
    painter.fillRect(x - 4, height() / 2 - 7, 8, 14, palette().color(handleRole_));
  }
}

void HistogramView::mousePressEvent(QMouseEvent* event) {
  if (!distribution_ || handles_.empty()) return;
  held_ =
      static_cast<int>(std::ranges::min_element(
                           handles_, {}, [&](double handle) { return std::abs(xOf(handle) - event->position().x()); }) -
                       handles_.begin());
  emit dragStarted();
  mouseMoveEvent(event);
}

void HistogramView::mouseMoveEvent(QMouseEvent* event) {
  if (held_ < 0 || !distribution_) return;
  const auto [low, high] = distribution_->span;
  const double step = std::pow(10, std::floor(std::log10((high - low) / width())));
  const double value = std::lerp(low, high, clamped((event->position().x() - inset) / (width() - 2 * inset), 0.0, 1.0));
  emit dragged(held_, step < 1 ? std::round(value / step) / std::round(1 / step) : std::round(value));
}

void HistogramView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (std::exchange(held_, -1) >= 0) emit dragEnded();
}

}  // namespace cellreel::ui
