#include "ui/recipe/branch_lines.hpp"

#include <QPainter>
#include <QPainterPath>

#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr int laneWidth = 7;
constexpr int dotRoom = 14;

std::vector<BranchLines::Link> linksOf(const Recipe& recipe) {
  std::vector<BranchLines::Link> links;
  for (int stage = 0; stage < std::ssize(recipe.stages); ++stage) {
    if (recipe.stages[stage].enabled && recipe.stages[stage].type->ports.source) continue;
    const Wiring wiring = wiringOf(recipe, stage);
    links.push_back({wiring.input, stage, false});
    for (const auto& [port, other] : wiring.named)
      if (other != sourceStage) links.push_back({other, stage, true});
  }
  return links;
}

/// Links from one stage share a lane, and short ones lie innermost. Returns the number of lanes.
int assignLanes(std::vector<BranchLines::Link>& links) {
  const auto isStraight = [](const BranchLines::Link& link) { return !link.named && link.to == link.from + 1; };
  std::map<int, int> lastReaders;
  for (const auto& link : links)
    if (!isStraight(link)) lastReaders[link.from] = link.to;
  std::vector<std::pair<int, int>> spans(lastReaders.begin(), lastReaders.end());
  std::ranges::stable_sort(spans, {}, [](const auto& span) { return span.second - span.first; });

  std::vector<std::vector<std::pair<int, int>>> lanes;
  for (const auto& span : spans) {
    const auto overlaps = [&](const auto& other) { return span.first < other.second && other.first < span.second; };
    std::size_t lane = 0;
    while (lane < lanes.size() && std::ranges::any_of(lanes[lane], overlaps)) ++lane;
    if (lane == lanes.size()) lanes.emplace_back();
    lanes[lane].push_back(span);
    for (auto& link : links)
      if (link.from == span.first && !isStraight(link)) link.lane = static_cast<int>(lane) + 1;
  }
  return static_cast<int>(lanes.size());
}

}  // namespace

BranchLines::BranchLines(QListWidget& list) : QWidget(&list), list_(list) {
  setAccessibleName(tr("Branches"));
  setToolTip(
      tr("Solid lines lead to a stage's input, and dashed ones to its other inputs. Green stages are measured."));
}

int BranchLines::follow(const Recipe& recipe) {
  constexpr int mostLanes = 10;
  links_ = linksOf(recipe);
  measured_ = givesTables(recipe) ? measuredStages(recipe) : std::vector<int>();
  const int lanes = assignLanes(links_);
  update();
  return lanes == 0 && !recipe.branches() ? 0 : dotRoom + laneWidth * lesser(lanes, mostLanes);
}

QPointF BranchLines::dotOf(int stage) const {
  const QRect row = list_.visualItemRect(list_.item(stage + 1));
  return {width() - dotRoom / 2.0 + 0.5, row.top() + lesser(row.height(), fontMetrics().height() + 4) / 2.0};
}

void BranchLines::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.fillRect(rect(), palette().base());
  const int selected = list_.currentRow() - 1;
  for (const bool lit : {false, true})
    for (const Link& link : links_) {
      if ((link.to == selected) != lit) continue;
      const QPointF from = dotOf(link.from);
      const QPointF to = dotOf(link.to);
      const double out = from.x() - laneWidth * link.lane;
      QPainterPath path(from);
      path.quadTo({out, from.y()}, {out, from.y() + laneWidth});
      path.lineTo(out, to.y() - laneWidth);
      path.quadTo({out, to.y()}, to);
      painter.strokePath(path, QPen(lit ? theme::now().accent : theme::now().quiet, lit ? 2 : 1,
                                    link.named ? Qt::DashLine : Qt::SolidLine));
    }
  painter.setPen(Qt::NoPen);
  for (int stage = sourceStage; stage + 1 < list_.count(); ++stage) {
    const bool measured = std::ranges::count(measured_, stage) > 0;
    const double radius = measured ? 4 : 2.5;
    painter.setBrush(measured ? theme::now().gpu : theme::now().text);
    painter.drawEllipse(dotOf(stage), radius, radius);
  }
}

}  // namespace cellreel::ui
