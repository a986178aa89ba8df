#include "ui/tools/correction_tool.hpp"

#include "ui/common/theme.hpp"

namespace cellreel::ui {

void CorrectionTool::reset() {
  stroke_.clear();
  toolbox_.firstCell.reset();
  // Corrections apply to the recipe's result, so that is what must be on view.
  if (toolbox_.corrects()) document_.changeView([](ViewSettings& view) { view.selectedStage.clear(); });
}

bool CorrectionTool::press(const QMouseEvent& event) {
  if (toolbox_.tool() < Tool::Delete || toolbox_.tool() > Tool::Exclude) return false;
  // Regions hold in all slices, and are drawn on one.
  if (!toolbox_.corrects() && !drawsRegions_) return false;
  stroke_ = {toolbox_.corrects() ? placeOf(event) : flatPlaceOf(event)};
  return true;
}

void CorrectionTool::drag(const QMouseEvent& event) {
  const Point point = toolbox_.corrects() ? placeOf(event) : flatPlaceOf(event);
  if ((toolbox_.tool() == Tool::Merge || toolbox_.tool() == Tool::Split) && stroke_.size() > 1) stroke_.pop_back();
  if ((point - stroke_.back()).length() >= 1) stroke_.push_back(point);
}

void CorrectionTool::release(const QMouseEvent& event) {
  const std::vector<Point> stroke = std::exchange(stroke_, {});
  if (!toolbox_.corrects()) {
    if (const Region region{toolbox_.tool() == Tool::Include, ringOf(stroke)}; region.corners.size() >= 3)
      document_.edit([&](Recipe& recipe) { recipe.markup.regions.push_back(region); });
  } else if (correctedStage(document_.recipe()) < 0) {
    emit toolbox_.hinted(
        tr("Only numbered cells can be corrected. Choose a recipe that finds cells, or add a Label stage."));
  } else if (toolbox_.tool() == Tool::Add) {
    teaching_.addCell(document_.frame(), view_.inOneSection(stroke), view_.across());
  } else if (toolbox_.tool() == Tool::Delete && event.modifiers().testFlag(Qt::ShiftModifier)) {
    deleteTrackAt(stroke.front());
  } else if (const Track* track = toolbox_.tool() == Tool::Break ? trackAt(stroke.front()) : nullptr;
             track != nullptr && track->first() == document_.frame() && track->parent == 0) {
    emit toolbox_.hinted(tr("This track starts here already."));
  } else if (const auto edit = editOf(stroke)) {
    document_.edit([&](Recipe& recipe) { recipe.markup.edits.push_back(*edit); });
  }
}

const Track* CorrectionTool::trackAt(Point point) const {
  const auto row = results_.selection().rowAt(document_.frame(), point);
  if (!row || !results_.measures()->lineage) return nullptr;
  const Lineage& lineage = *results_.measures()->lineage;
  const u32 label = results_.measures()->labelIn(*row);
  return lineage.has(label) ? &lineage.track(label) : nullptr;
}

void CorrectionTool::deleteTrackAt(Point point) {
  const Track* track = trackAt(point);
  if (track == nullptr) {
    emit toolbox_.hinted(tr("No track is known there. Tracks are known while Results (R) shows them."));
    return;
  }
  const Lineage& lineage = *results_.measures()->lineage;
  document_.edit([&](Recipe& recipe) {
    for (const Visit visit : track->visits)
      if (!lineage.cell(visit).filledIn)
        recipe.markup.edits.push_back({EditKind::Delete, visit.frame, {lineage.placeOf(visit)}});
  });
}

Edit CorrectionTool::drawn(EditKind kind, const std::vector<Point>& stroke) const {
  return {kind,
          document_.frame(),
          view_.inOneSection(stroke),
          0,
          toolbox_.hasBrush() ? toolbox_.brushRadius : 0,
          document_.source().isVolume() ? std::optional(view_.across()) : std::nullopt};
}

std::optional<Edit> CorrectionTool::editOf(const std::vector<Point>& stroke) {
  static const std::map<Tool, EditKind> kinds{
      {Tool::Delete, EditKind::Delete}, {Tool::Merge, EditKind::Merge},   {Tool::Split, EditKind::Split},
      {Tool::Paint, EditKind::Paint},   {Tool::Erase, EditKind::Erase},   {Tool::Break, EditKind::Break},
      {Tool::Join, EditKind::Join},     {Tool::Parent, EditKind::Parent}, {Tool::Death, EditKind::Death}};
  const EditKind kind = kinds.at(toolbox_.tool());
  const int frame = document_.frame();
  if (toolbox_.hasBrush()) return drawn(kind, stroke);
  if (kind == EditKind::Delete || kind == EditKind::Break || kind == EditKind::Death)
    return Edit{kind, frame, {stroke.front()}};
  if (kind == EditKind::Merge || kind == EditKind::Split) {
    if (stroke.size() < 2) return {};
    return kind == EditKind::Merge ? Edit{kind, frame, stroke} : drawn(kind, stroke);
  }

  // A second click in the same frame chooses the first cell anew.
  if (!toolbox_.firstCell || toolbox_.firstCell->first == frame) {
    toolbox_.firstCell = {frame, stroke.front()};
    emit toolbox_.hinted(kind == EditKind::Join
                             ? tr("Now step to another frame with the arrow keys, and click it there.")
                             : tr("Now click her mother, in an earlier frame."));
    return {};
  }
  const auto [firstFrame, firstPlace] = *std::exchange(toolbox_.firstCell, {});
  emit toolbox_.hinted({});
  return Edit{kind, firstFrame, {firstPlace, stroke.front()}, frame};
}

void CorrectionTool::paint(QPainter& painter, int /*frame*/) const {
  const Sight sight = view_.sight();
  for (const Region& region : document_.recipe().markup.regions) {
    if (!drawsRegions_) break;
    painter.setPen(QPen(region.includes ? theme::dark.gpu : theme::dark.error, 2, Qt::DashLine));
    painter.drawPolygon(sight.onScreen(region.corners));
  }
  painter.setPen(QPen(Qt::white, 2));
  if (toolbox_.firstCell) painter.drawEllipse(sight.onScreen(toolbox_.firstCell->second), 5, 5);
  painter.setPen(QPen(toolbox_.tool() == Tool::Erase ? QColor(0, 0, 0, 190) : QColor(255, 255, 255, 190),
                      toolbox_.hasBrush() ? 2 * toolbox_.brushRadius * scale() : 2, Qt::SolidLine, Qt::RoundCap,
                      Qt::RoundJoin));
  painter.drawPolyline(sight.onScreen(stroke_));
}

}  // namespace cellreel::ui
