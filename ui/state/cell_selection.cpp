#include "ui/state/cell_selection.hpp"

#include "core/methods/markup/cell_edits.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/results.hpp"

namespace cellreel::ui {

CellSelection::CellSelection(Document& document, LivePreview& preview, Results& results)
    : document_(document), preview_(preview), results_(results) {
  connect(&picker_, &Task::failed, this, [this](const QString& message) { emit results_.noticed(message); });
  connect(&document, &Document::movieChanged, this, [this] {
    selected_ = std::exchange(awaitedMovie_, {}) == document_.movie() ? awaited_ : Selected();
    if (selected_.label != 0) post(this, [this] { emit picked(); });
  });
  // Neighbouring frames are easier to compare while the field stays still.
  constexpr double slack = 90;
  connect(&document, &Document::frameChanged, this, [this] { follow(slack); });
}

const MovieMeasures* CellSelection::measures() const {
  return results_.measures().get();
}

void CellSelection::findAgain() {
  if (measures() == nullptr || !selected_.centre) return;
  const auto row = measures()->rowNearest(selected_.frame, *selected_.centre);
  selected_.label = row ? measures()->labelIn(*row) : 0;
}

std::optional<std::size_t> CellSelection::rowIn(int frame) const {
  if (measures() == nullptr || (!measures()->keepsNumbers && frame != selected_.frame)) return {};
  return measures()->rowOf(frame, selected_.label);
}

std::optional<std::size_t> CellSelection::rowAt(int frame, Point point) const {
  if (measures() == nullptr || !results_.current()) return {};
  const auto row = measures()->rowNearest(frame, point);
  if (!row) return {};
  const Point apart = Framing{document_.source().size()}.fromMovie(measures()->centreIn(*row) - point);
  return apart.length() <= radiusIn(*row) + 1 ? row : std::nullopt;
}

void CellSelection::select(int frame, u32 label) {
  selected_ = {frame, label, {}};
  if (const auto row = rowIn(frame)) selected_.centre = measures()->centreIn(*row);
  document_.setFrame(frame);
  emit changed();
  follow(0);
}

void CellSelection::selectAt(Point point) {
  const Picture* shown = preview_.picture();
  if (shown == nullptr) return;
  const Recipe recipe = document_.usableRecipe();
  const std::string wanted =
      stageLayerName(measures() != nullptr ? measures()->id : idOf(recipe, measuredStages(recipe).front()));
  const auto outlined = std::ranges::find(shown->outlines, wanted, &Layer::name);
  const std::optional<Layer> layer = outlined != shown->outlines.end() ? *outlined : shown->result;
  if (!layer || layer->frame.kind() == Kind::Grey) return;
  // Masks and earlier stages do not have the tables' numbers.
  const bool final = layer->frame.kind() == Kind::Labels && layer->name == wanted &&
                     document_.shownStages() == std::ssize(recipe.stages);
  picker_.runLatest([this, cells = layer->frame, engine = shown->engine, frame = shown->frame, framing = shown->framing,
                     point, final](const Task::Run& run) {
    const auto pixel = pixelAt(framing.fromMovie(point), cells.size());
    const auto worker = engine->backend().makeWorker(Priority::Interactive);
    const u32 label = pixel ? static_cast<u32>(valueAt(*worker, cells, pixel->first, pixel->second)) : 0;
    run.deliver([=, this] {
      selected_ = {frame, label, {}};
      if (label != 0 && !final) selected_.centre = point;
      if (const MovieMeasures* known = measures(); known != nullptr && label != 0)
        if (const auto row = final ? known->rowOf(frame, label) : known->rowNearest(frame, point))
          selected_ = {frame, known->labelIn(*row), known->centreIn(*row)};
      emit changed();
      if (label != 0) emit picked();
    });
  });
}

void CellSelection::follow(double slack) {
  const auto row = rowIn(document_.frame());
  if (!row) return;
  document_.changeView([this, slack, centre = measures()->centreIn(*row)](ViewSettings& view) {
    if (measures()->framing.size.isVolume()) view.volume.cursor = centre;
    if (view.camera &&
        (centre - Point{view.camera->centreX, view.camera->centreY, centre.z}).length() * view.camera->zoom >= slack)
      view.camera = Camera{view.camera->zoom, centre.x + 0.5, centre.y + 0.5};
  });
}

double CellSelection::radiusIn(std::size_t row) const {
  const Table& cells = measures()->cells;
  if (!cells.has("major_axis_um")) return cells.at(row, cells.indexOf("major_axis_px")) * measures()->framing.step / 2;
  return cells.at(row, cells.indexOf("major_axis_um")) / document_.calibration().pixelSizeUm.value_or(1) / 2;
}

void CellSelection::markWhere(const std::function<bool(Point, double)>& isMeant) {
  const auto frame = static_cast<std::size_t>(document_.frame());
  if (measures() == nullptr || frame + 1 >= measures()->firstRows.size()) return;
  std::vector<bool> rows(measures()->cells.rowCount());
  for (std::size_t row = measures()->firstRows[frame]; row < measures()->firstRows[frame + 1]; ++row)
    rows[row] = isMeant(measures()->centreIn(row), radiusIn(row));
  results_.mark(rows);
}

}  // namespace cellreel::ui
