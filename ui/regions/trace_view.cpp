#include "core/jobs/probe/traces.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/time_chart.hpp"
#include "ui/common/widgets.hpp"
#include "ui/regions/region_views.hpp"
#include "ui/state/raw_work.hpp"

namespace cellreel::ui {
namespace {

class TraceView : public QWidget {
 public:
  TraceView(Workspace& workspace, ChannelChoice channel)
      : document_(workspace.document),
        preview_(workspace.preview),
        shapes_(workspace.shapes),
        channel_(std::move(channel)) {
    relative_->setToolTip(tr("Each trace's change from its mean over the baseline, divided by that mean."));
    background_->setToolTip(tr("Take this region's intensity away from the others."));
    background_->setMinimumContentsLength(10);
    background_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    baseline_->setLayout(row({plainLabel(tr("F₀ frames")), named(first_, tr("First frame of the baseline")),
                              plainLabel(tr("to")), named(last_, tr("Last frame of the baseline"))}));
    setLayout(column(
        {row({background_, relative_, baseline_, nullptr}), {chart_, 1}, row({{status_, 1}, chart_->takeSaveRow()})},
        {.spacing = 3}));

    for (QSpinBox* end : {first_, last_}) connect(end, &QSpinBox::valueChanged, this, &TraceView::draw);
    connect(background_, &QComboBox::activated, this, &TraceView::draw);
    connect(&task_, &Task::statusChanged, status_, &QLabel::setText);
    connect(chart_, &TimeChart::frameClicked, &document_, &Document::setFrame);
    connect(&workspace.preview, &LivePreview::ticked, this, [this] {
      if (!isVisible() || preview_.picture() == nullptr) return;
      chart_->markFrame(document_.frame());
      if (!preview_.picture()->provisional && !preview_.outdated()) measureIfDue();
    });
    connect(&document_, &Document::movieChanged, this, [this] {
      traces_ = {};
      if (last_->maximum() != document_.frameCount() - 1) {
        for (QSpinBox* end : {first_, last_}) end->setMaximum(document_.frameCount() - 1);
        first_->setValue(0);
        last_->setValue(clamped(document_.frameCount() / 10 - 1, 0, 19));
      }
      draw();
    });
  }

 private:
  void measureIfDue() {
    const Key wanted = keyOf(keyOfRawFrames(document_), channel_(), keyOfShapes(shapes_.all()));
    if (std::exchange(measured_, wanted) == wanted) return;
    task_.restart(onRawFrames(preview_, [this, shapes = shapes_.all(), channel = channel_()](RawFrames& frames) {
      return [this, traces = shapes.empty() ? Table() : tracesOf(frames, shapes, channel)] {
        traces_ = traces;
        draw();
      };
    }));
  }

  void draw() {
    const QString none = tr("no background");
    QStringList names{none};
    for (std::size_t column = 1; column < traces_.columns.size(); ++column) names << qt(traces_.columns[column].name);
    offerWords(*background_, names, names.contains(background_->currentText()) ? background_->currentText() : none);
    baseline_->setVisible(relative_->isChecked());
    if (traces_.columns.empty()) status_->setText(tr("Draw a rectangle, ellipse, polygon or point on the movie."));

    const int background = background_->currentIndex() - 1;
    Table shown = background >= 0 ? withoutBackground(traces_, background) : traces_;
    if (relative_->isChecked()) shown = relativeChange(shown, {first_->value(), last_->value()});
    chart_->setTable(shown, document_.clock(), {relative_->isChecked() ? "ΔF/F" : "mean intensity"});
    // Each curve has its region's colour.
    for (int curve = greater(0, background); background >= 0 && curve < chart_->plot().graphCount(); ++curve)
      chart_->plot().graph(curve)->setPen(curveColour(curve + 1));
  }

  Document& document_;
  LivePreview& preview_;
  ShapeSelection& shapes_;
  ChannelChoice channel_;
  Key measured_;
  Table traces_;
  QComboBox* background_ = narrowChoice(tr("Background region"));
  QAbstractButton* relative_ = checkBox(tr("ΔF/F"), [this](bool /*on*/) { draw(); });
  QWidget* baseline_ = new QWidget;
  QSpinBox* first_ = new QSpinBox;
  QSpinBox* last_ = new QSpinBox;
  QLabel* status_ = plainLabel({}, Tone::Quiet);
  TimeChart* chart_ = new TimeChart(tr("Traces"));
  Task task_;
};

}  // namespace

QWidget* makeTraceView(Workspace& workspace, const ChannelChoice& channel) {
  return new TraceView(workspace, channel);
}

}  // namespace cellreel::ui
