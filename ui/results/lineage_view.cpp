#include "ui/results/lineage_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/theme.hpp"

namespace cellreel::ui {

LineageView::LineageView(Document& document, Results& results) : document_(document), results_(results) {
  setAccessibleName(tr("Lineage tree"));
  setMinimumWidth(120);
  connect(&results.selection(), &CellSelection::changed, this, qOverload<>(&QWidget::update));
  connect(&document, &Document::frameChanged, this, qOverload<>(&QWidget::update));
}

const Lineage* LineageView::lineage() const {
  const Lineage* all = results_.measures() ? results_.measures()->lineage.get() : nullptr;
  return all != nullptr && results_.selection().label() > 0 && results_.selection().label() <= all->tracks.size()
             ? all
             : nullptr;
}

double LineageView::xOf(int frame) const {
  constexpr double inset = 10;
  return inset + document_.clock().at(frame) * (width() - 2 * inset) /
                     greater(1e-9, document_.clock().at(document_.frameCount() - 1));
}

std::map<u32, QLineF> LineageView::branches() const {
  const Lineage* all = lineage();
  if (all == nullptr) return {};
  u32 root = results_.selection().label();
  while (all->track(root).parent != 0) root = all->track(root).parent;

  // Depth first, so that the leaves of one branch lie together.
  std::map<u32, double> rows;
  double leaves = 0;
  for (std::vector<u32> waiting{root}; !waiting.empty();) {
    const u32 id = waiting.back();
    waiting.pop_back();
    const std::vector<u32>& daughters = all->track(id).daughters;
    rows[id] = daughters.empty() ? leaves++ : 0;
    waiting.insert(waiting.end(), daughters.rbegin(), daughters.rend());
  }
  // Daughters have higher numbers than their mother, and so are placed before her.
  std::map<u32, QLineF> lines;
  while (!rows.empty()) {
    const auto [id, row] = *rows.rbegin();
    rows.erase(id);
    const Track& track = all->track(id);
    const double y = track.daughters.empty()
                         ? 10 + (row + 0.5) / leaves * (height() - 10 - fontMetrics().height())
                         : (lines[track.daughters.front()].y1() + lines[track.daughters.back()].y1()) / 2;
    lines[id] = {xOf(track.first()), y, xOf(track.last()), y};
  }
  return lines;
}

void LineageView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme::now().well);
  painter.setPen(theme::now().quiet);
  const std::map<u32, QLineF> lines = branches();
  if (lines.empty()) {
    painter.drawText(rect().adjusted(8, 0, -8, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     tr("Click a tracked cell to see its family."));
    return;
  }
  painter.drawLine(QLineF(xOf(document_.frame()), 0, xOf(document_.frame()), height()));
  const QRect ends = rect().adjusted(4, 0, -4, 0);
  painter.drawText(ends, Qt::AlignLeft | Qt::AlignBottom, document_.clock().text(0));
  painter.drawText(ends, Qt::AlignRight | Qt::AlignBottom, document_.clock().text(document_.frameCount() - 1));
  painter.setRenderHint(QPainter::Antialiasing);
  for (const auto& [id, line] : lines) {
    painter.setPen(theme::now().quiet);
    if (const u32 parent = lineage()->track(id).parent; parent != 0) painter.drawLine(lines.at(parent).p2(), line.p1());
    painter.setPen(QPen(colourOfPlace(lineage()->track(id).origin).darker(theme::isLight() ? 140 : 100),
                        id == results_.selection().label() ? 5 : 2, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(line);
    if (std::ssize(lines) * fontMetrics().height() < 2L * height())
      painter.drawText(line.p1() + QPointF(4, -5), QString::number(id));
  }
}

void LineageView::mousePressEvent(QMouseEvent* event) {
  const std::map<u32, QLineF> lines = branches();
  if (lines.empty()) return;
  const QPointF click = event->position();
  const u32 id =
      std::ranges::min_element(lines, {}, [&](const auto& entry) {
        return QLineF(click, {clamped(click.x(), entry.second.x1(), entry.second.x2()), entry.second.y1()}).length();
      })->first;
  const auto& visits = lineage()->track(id).visits;
  results_.selection().select(
      std::ranges::min(visits, {}, [&](Visit visit) { return std::abs(xOf(visit.frame) - click.x()); }).frame, id);
}

}  // namespace cellreel::ui
