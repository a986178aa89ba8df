#include <QMenu>
#include <QPushButton>

#include "core/jobs/session/recipe_edits.hpp"
#include "core/results/report/trace_figures.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/widgets.hpp"
#include "ui/figures/figure_files.hpp"
#include "ui/results/column_choice.hpp"
#include "ui/results/results_panel.hpp"
#include "ui/results/trace_plot.hpp"

namespace cellreel::ui {
namespace {

class TracesPage : public QWidget {
 public:
  TracesPage(Document& document, Results& results) : document_(document), results_(results) {
    map_->setToolTip(
        tr("Click to go to a cell and frame. Drag across rows to mark their cells, with Shift to add to them."));
    lines_->setToolTip(tr("The marked cells, or else the selected one, or else some of all. Black is their mean."));
    stimulus_->setToolTip(tr("Marks the frame on view as a stimulus, or takes that mark away."));
    auto* saving = new QMenu(this);
    saving->addAction(tr("Save the Heat Map…"), this, [this] { askToSave(*map_); });
    saving->addAction(tr("Save the Lines…"), this, [this] { askToSave(*lines_); });
    save_->setMenu(saving);
    QLayout* controls = row({{column_, 3}, plainLabel(tr("Sort by")), {order_, 2}, stimulus_, save_});
    setLayout(column({controls, {row({{map_, 1}, {lines_, 1}}), 1}, state_}, {.margins = pageMargins, .spacing = 3}));

    connect(&results, &Results::changed, this, &TracesPage::reload);
    connect(column_, &QComboBox::currentIndexChanged, this, &TracesPage::readSheet);
    connect(order_, &QComboBox::currentIndexChanged, this, &TracesPage::drawMap);
    connect(&results, &Results::markedChanged, this, &TracesPage::drawLines);
    connect(&results.selection(), &CellSelection::changed, this, &TracesPage::drawLines);
    connect(&document, &Document::frameChanged, this, &TracesPage::placeCursor);
    connect(map_, &TracePlot::swept, this, &TracesPage::mark);
    for (TracePlot* plot : {map_, lines_})
      connect(plot, &TracePlot::chosen, this, [this, plot](CellPlace place) {
        if (plot == map_) results_.mark({});
        results_.selection().select(place.frame, place.label);
      });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { reload(); }

 private:
  const MovieMeasures* measures() const {
    const auto& known = results_.measures();
    return isVisible() && known && known->keepsNumbers ? known.get() : nullptr;
  }

  void reload() {
    if (!isVisible()) return;
    const QSignalBlocker quiet(order_);
    const auto [before, nameBefore] = std::pair(order_->currentIndex(), order_->currentData());
    order_->clear();
    order_->addItems({tr("first rise"), tr("cell")});
    if (measures() != nullptr) {
      const std::vector<Column>& columns = measures()->cells.columns;
      offerColumns(*column_, columns, document_.clock(), patternsOf(columns, &Column::isTrace) << "^corrected_mean");
      addColumns(*order_, measures()->tracks.columns, document_.clock());
    }
    order_->setCurrentIndex(greater(0, nameBefore.isValid() ? order_->findData(nameBefore) : before));
    stimulus_->setVisible(stageWithStimuli(document_.recipe()).has_value());
    readSheet();
  }

  void readSheet() {
    constexpr int mostSteps = 1000;
    const std::string name = chosenColumn(*column_);
    sheet_ = {};
    if (measures() != nullptr && measures()->cells.has(name)) {
      std::map<int, double> times;
      for (int frame = 0; const double time : document_.source().info().timesOrFrames()) times[frame++] = time;
      sheet_ = {measures()->cells, name, times, mostSteps};
    }
    const bool needsNumbers = results_.measures() && measures() == nullptr;
    setTonedText(state_,
                 needsNumbers ? tr("For traces, choose the recipe calcium or ratio, or add the stage Track.")
                              : tr("Cells: %L1").arg(sheet_.rows.size()),
                 Tone::Quiet);
    save_->setEnabled(!sheet_.rows.empty());
    drawMap();
    drawLines();
    placeCursor();
  }

  TraceSetting setting() const {
    const Clock& clock = document_.clock();
    return {.timed = clock.timed(), .unit = clock.timeUnit(), .stimuli = clock.stimuli()};
  }

  void drawMap() {
    if (measures() == nullptr || sheet_.rows.empty()) {
      map_->setFigure({});
      return;
    }
    const Table& tracks = measures()->tracks;
    const std::string order = chosenColumn(*order_);
    sheet_.sortBy([](const TraceSheet::Row& each) { return each.label; });
    if (order_->currentIndex() == 0) sheet_.sortBy(sheet_.onset());
    if (tracks.has(order))
      sheet_.sortBy([&](const TraceSheet::Row& each) {
        const auto track = measures()->trackRowOf(each.label);
        return track ? -tracks.at(*track, tracks.indexOf(order)) : NAN;
      });
    map_->setFigure(heatMapOf(sheet_, setting(), sheet_.usualRange()));
  }

  std::set<u32> markedLabels() const {
    std::set<u32> labels;
    if (const auto& marked = results_.marked())
      for (std::size_t index = 0; index < marked->size(); ++index)
        if ((*marked)[index]) labels.insert(measures()->labelIn(index));
    return labels;
  }

  void drawLines() {
    if (!isVisible()) return;
    std::set<u32> labels = measures() != nullptr ? markedLabels() : std::set<u32>();
    if (const u32 selected = results_.selection().label(); labels.empty() && selected != 0) labels = {selected};
    TraceSheet shown = sheet_;
    std::erase_if(shown.rows,
                  [&](const TraceSheet::Row& each) { return !labels.empty() && !labels.contains(each.label); });
    lines_->setFigure(shown.rows.empty() ? std::nullopt : std::optional(traceLinesOf(shown, setting())));
    map_->setMarked(labels);
  }

  void placeCursor() {
    for (TracePlot* plot : {map_, lines_}) plot->setCursorAt(document_.clock().at(document_.frame()));
  }

  void mark(std::set<u32> labels, bool adds) {
    if (measures() == nullptr) return;
    if (adds) labels.merge(markedLabels());
    std::vector<bool> rows;
    for (const double label : measures()->cells.column("label"))
      rows.push_back(labels.contains(static_cast<u32>(label)));
    results_.mark(std::move(rows));
  }

  void askToSave(const TracePlot& plot) {
    if (!plot.figure()) return;
    askForPath(this, PathKind::ToSave, tr("Save the figure"),
               tr("Drawing (*.pdf *.svg);;Picture (*.png);;Table (*.csv)"), qt(plot.figure()->name) + ".pdf",
               [this, figure = *plot.figure()](const QString& chosen) {
                 const Path path = chosen.toStdString();
                 try {
                   writeTextFile(path, fileOf(figure, FigureDrawing(figure, usualFigureWidthMm), extensionOf(path)));
                   setTonedText(state_, tr("Saved %1.").arg(qt(path.filename().string())), Tone::Quiet);
                 } catch (const Error& error) {
                   setTonedText(state_, error.what(), Tone::Error);
                 }
               });
  }

  void toggleStimulusHere() {
    document_.edit([&](Recipe& recipe) { toggleStimulus(recipe, document_.source().info(), document_.frame()); });
  }

  Document& document_;
  Results& results_;
  TraceSheet sheet_;
  QComboBox* column_ = narrowChoice(tr("Traced"));
  QComboBox* order_ = narrowChoice(tr("Sort by"));
  QLabel* state_ = named(wrappedLabel(), tr("Traces status"));
  QAbstractButton* stimulus_ = textButton(tr("Stimulus here"), [this] { toggleStimulusHere(); });
  QPushButton* save_ = named(new QPushButton(tr("Save")), tr("Save traces"));
  TracePlot* map_ = new TracePlot(tr("Heat map"));
  TracePlot* lines_ = new TracePlot(tr("Traces as lines"));
};

}  // namespace

QWidget* makeTracesPage(Document& document, Results& results) {
  return new TracesPage(document, results);
}

}  // namespace cellreel::ui
