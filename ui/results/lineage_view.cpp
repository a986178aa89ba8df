#include "ui/results/lineage_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/view/annotations.hpp"

namespace cellreel::ui {

LineageView::LineageView(Document& document, Results& results, Scope scope)
    : document_(document), results_(results), scope_(scope) {
  setAccessibleName(scope == Scope::All ? tr("All families") : tr("Lineage tree"));
  setMinimumWidth(120);
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(&results, &Results::changed, this, &LineageView::outdate);
  connect(&results.selection(), &CellSelection::changed, this, [this] {
    if (scope_ == Scope::Selected) outdate();
    if (isVisible()) showSelected();
  });
  connect(&document, &Document::frameChanged, viewport(), qOverload<>(&QWidget::update));
}

void LineageView::colourBy(const std::string& column) {
  column_ = column;
  outdate();
}

void LineageView::outdate() {
  isArranged_ = false;
  viewport()->update();
}

std::vector<u32> LineageView::foundersInOrder() const {
  const Lineage& lineage = *measures_->lineage;
  if (scope_ == Scope::Selected) {
    u32 founder = results_.selection().label();
    if (!lineage.has(founder)) return {};
    while (lineage.track(founder).parent != 0) founder = lineage.track(founder).parent;
    return {founder};
  }
  std::vector<u32> founders = lineage.founders();
  std::vector<std::pair<std::size_t, std::size_t>> sizes(lineage.tracks.size() + 1);
  for (const u32 founder : founders)
    sizes[founder] = {lineage.familyOf(founder).size(), lineage.track(founder).visits.size()};
  std::ranges::stable_sort(founders, std::greater(), [&](u32 founder) { return sizes[founder]; });
  return founders;
}

void LineageView::arrange() {
  if (std::exchange(isArranged_, true)) return;
  measures_ = results_.measures() && results_.measures()->lineage ? results_.measures() : nullptr;
  rows_.clear();
  values_.clear();
  double leaves = 0;
  for (const u32 founder : measures_ ? foundersInOrder() : std::vector<u32>()) {
    const std::vector<u32> family = measures_->lineage->familyOf(founder);
    for (const u32 id : family)
      if (measures_->lineage->track(id).daughters.empty()) rows_[id] = leaves++;
    for (const u32 id : std::views::reverse(family))
      if (const std::vector<u32>& daughters = measures_->lineage->track(id).daughters; !daughters.empty())
        rows_[id] = std::midpoint(rows_[daughters.front()], rows_[daughters.back()]);
    leaves += family.size() > 1 ? 0.5 : 0;
  }
  // A row stays high enough to be clicked.
  rowHeight_ = clamped(treeHeight() / (leaves + 1), 6.0, 2.0 * fontMetrics().height());
  verticalScrollBar()->setRange(0, greater(0, qRound((leaves + 1) * rowHeight_) - treeHeight()));
  verticalScrollBar()->setPageStep(treeHeight());
  verticalScrollBar()->setSingleStep(18);
  if (!measures_ || std::ranges::count(measures_->columns, column_, &Column::name) == 0) return;
  values_ = measures_->valuesOf(column_);
  for (const double factor = document_.clock().quantityOf(measures_->described(column_)).factor;
       double& value : values_)
    value *= factor;
  range_ = distributionOf(values_)->automatic;
}

void LineageView::showSelected() {
  arrange();
  if (const u32 id = results_.selection().label(); rows_.contains(id))
    if (const int y = qRound(lineOf(id).y1()); y < 0 || y > treeHeight())
      verticalScrollBar()->setValue(verticalScrollBar()->value() + y - treeHeight() / 2);
  viewport()->update();
}

double LineageView::xOf(int frame) const {
  constexpr double inset = 14;
  return inset + document_.clock().at(frame) * (viewport()->width() - 2 * inset) /
                     greater(1e-9, document_.clock().at(document_.frameCount() - 1));
}

QLineF LineageView::lineOf(u32 id) const {
  const Track& track = measures_->lineage->track(id);
  const double y = (rows_.at(id) + 1) * rowHeight_ - verticalScrollBar()->value();
  return {xOf(track.first()), y, xOf(track.last()), y};
}

std::map<u32, QLineF> LineageView::branches() {
  arrange();
  std::map<u32, QLineF> lines;
  for (const auto& [id, row] : rows_) lines[id] = lineOf(id);
  return lines;
}

void LineageView::paintTrack(QPainter& painter, u32 id) const {
  const Track& track = measures_->lineage->track(id);
  const QLineF line = lineOf(id);
  const QPointF start = track.parent == 0 ? line.p1() : lineOf(track.parent).p2();
  if (greater(line.y1(), start.y()) < -rowHeight_ || lesser(line.y1(), start.y()) > treeHeight() + rowHeight_) return;
  painter.setPen(theme::now().quiet);
  painter.drawPolyline(QPolygonF({start, {start.x(), line.y1()}, line.p1()}));
  const double width = clamped(rowHeight_ / 2, 3.0, 5.0);
  if (id == results_.selection().label()) {
    painter.setPen(QPen(theme::now().text, width + 4, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(line.p1(), line.p2() + QPointF(0.1, 0));
  }
  const QColor own = colourOfPlace(track.origin).darker(theme::isLight() ? 140 : 100);
  painter.setPen(QPen(values_.empty() ? own : QColor(Qt::gray), width, Qt::SolidLine, Qt::RoundCap));
  painter.drawLine(line.p1(), line.p2() + QPointF(0.1, 0));
  const auto stops = colourStops("viridis");
  for (const Visit visit : values_.empty() ? std::span<const Visit>() : std::span(track.visits))
    if (const auto row = measures_->rowOf(visit.frame, id); row && std::isfinite(values_[*row]))
      painter.fillRect(QRectF(QPointF(xOf(visit.frame) - width / 2, line.y1() - width / 2),
                              QPointF(xOf(lesser(visit.frame + 1, track.last())) + width / 2, line.y1() + width / 2)),
                       colourIn(stops, (values_[*row] - range_.low) / (range_.high - range_.low)));
  const QPointF end(track.death ? xOf(track.death.frame) : line.x2() + width + 2, line.y1());
  painter.setPen(QPen(track.death ? theme::now().error : theme::now().warning, 1.5));
  if (track.death)
    painter.drawLines(
        {QLineF(end - QPointF(4, 4), end + QPointF(4, 4)), QLineF(end - QPointF(4, -4), end + QPointF(4, -4))});
  if (track.fate == Fate::Lost) painter.drawEllipse(end, 2, 2);
  painter.setPen(theme::now().text);
  if (rowHeight_ > fontMetrics().height() + 2 || id == results_.selection().label())
    painter.drawText(line.p1() + QPointF(2, -width - 1), QString::number(id));
}

void LineageView::paintTimeAxis(QPainter& painter) const {
  const Clock& clock = document_.clock();
  const QRect strip(0, treeHeight(), viewport()->width(), viewport()->height() - treeHeight());
  painter.fillRect(strip, theme::now().well);
  painter.setPen(theme::now().quiet);
  const double end = greater(1e-9, clock.at(document_.frameCount() - 1));
  const double step = greater(roundLengthBelow(end * 160 / strip.width()), clock.timed() ? 0 : 1.0);
  const QRect title = painter.boundingRect(strip.adjusted(0, 0, -4, 0), Qt::AlignRight | Qt::AlignBottom, clock.unit());
  painter.drawText(title, clock.unit());
  for (int tick = 0; tick * step <= end; ++tick) {
    const int x = qRound(std::lerp(xOf(0), xOf(document_.frameCount() - 1), tick * step / end));
    painter.drawLine(x, strip.top(), x, strip.top() + 2);
    if (x + 20 < title.left())
      painter.drawText(QRect(x - 40, strip.top(), 80, strip.height()), Qt::AlignHCenter | Qt::AlignBottom,
                       shortNumber(tick * step));
  }
}

void LineageView::paintEvent(QPaintEvent* /*event*/) {
  arrange();
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme::now().well);
  painter.setPen(theme::now().quiet);
  if (rows_.empty()) {
    painter.drawText(viewport()->rect().adjusted(8, 0, -8, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     scope_ == Scope::All ? tr("Choose a recipe that tracks cells, or add the stage Track.")
                                          : tr("Click a tracked cell to see its family."));
    return;
  }
  painter.drawLine(QLineF(xOf(document_.frame()), 0, xOf(document_.frame()), treeHeight()));
  painter.setRenderHint(QPainter::Antialiasing);
  for (const auto& [id, row] : rows_) paintTrack(painter, id);
  paintTimeAxis(painter);
  if (!values_.empty())
    drawColourBar(painter, QRect(6, 0, viewport()->width(), treeHeight() - 4), "viridis",
                  qt(document_.clock().quantityOf(measures_->described(column_)).title), range_);
}

void LineageView::mousePressEvent(QMouseEvent* event) {
  const std::map<u32, QLineF> lines = branches();
  if (lines.empty()) return;
  const QPointF click = event->position();
  const u32 id =
      std::ranges::min_element(lines, {}, [&](const auto& entry) {
        return QLineF(click, {clamped(click.x(), entry.second.x1(), entry.second.x2()), entry.second.y1()}).length();
      })->first;
  const Visit visit = std::ranges::min(measures_->lineage->track(id).visits, {},
                                       [&](Visit own) { return std::abs(xOf(own.frame) - click.x()); });
  emit clicked(visit);
  results_.selection().select(visit.frame, id);
}

}  // namespace cellreel::ui
