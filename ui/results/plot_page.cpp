#include "core/results/rates.hpp"
#include "ui/common/time_chart.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/column_choice.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {
namespace {

class PlotPage : public QWidget {
 public:
  PlotPage(Document& document, Results& results) : document_(document), results_(results) {
    setLayout(column({row({{column_, 1}, chart_->takeSaveRow()}),
                      {chart_, 1},
                      row({plainLabel(tr("Fit frames")), first_, plainLabel(tr("to")), last_, automatic_, nullptr}),
                      finding_},
                     {.margins = pageMargins, .spacing = 3}));

    connect(column_, &QComboBox::currentIndexChanged, this, &PlotPage::draw);
    for (QSpinBox* end : {first_, last_}) {
      end->setKeyboardTracking(false);
      connect(end, &QSpinBox::valueChanged, this, [this] { chooseFit(FrameRange{first_->value(), last_->value()}); });
    }
    connect(&document, &Document::viewChanged, this, [this] {
      if (drawnFit_ != document_.view().fit) draw();
    });
    connect(chart_, &TimeChart::frameClicked, &document, &Document::setFrame);
    connect(&document, &Document::frameChanged, this, [this] { chart_->markFrame(document_.frame()); });
    connect(&results, &Results::changed, this, [this] {
      if (results_.measures())
        offerColumns(*column_, results_.measures()->frames.columns, document_.clock(),
                     tellingColumns(results_.measures()->frames.columns, document_.recipe().answer));
      draw();
    });
  }

 private:
  void chooseFit(std::optional<FrameRange> range) {
    document_.changeView([=](ViewSettings& view) { view.fit = range; });
  }

  void showFitted(bool isFitted, FrameRange range) {
    for (const auto& [end, frame] : {std::pair(first_, range.first), {last_, range.last}}) {
      const QSignalBlocker quiet(end);
      end->setEnabled(isFitted);
      end->setMaximum(document_.frameCount() - 1);
      end->setValue(frame);
    }
    automatic_->setVisible(isFitted && drawnFit_);
  }

  void draw() {
    drawnFit_ = document_.view().fit;
    const std::string name = chosenColumn(*column_);
    finding_->clear();
    if (!results_.measures() || !results_.measures()->frames.has(name)) {
      chart_->setTable({}, document_.clock());
      return;
    }
    const Table& frames = results_.measures()->frames;
    const std::vector<Rate>& rates = results_.measures()->rates;
    const auto rate = std::ranges::find(rates, name, &Rate::column);
    const bool fitted = rate != rates.end();
    const bool growth = fitted && rate->kind == RateKind::Growth;
    const FitChoice choice{document_.view().fit, results_.measures()->unfit};
    const auto [trend, range, note] = fitted ? fitRate(frames, *rate, choice) : RateFit();
    showFitted(fitted, choice.range.value_or(trend ? range : FrameRange{0, document_.frameCount() - 1}));

    Table curves{{"frame", name}, {}};
    if (trend) curves.columns.emplace_back("fit");
    const std::vector<double> times = timesOf(frames);
    for (int frame = 0; const double value : frames.column(name)) {
      curves.values.insert(curves.values.end(), {1.0 * frame, value});
      if (trend) {
        const double line = range.contains(frame) && value > 0 ? trend->intercept + trend->slope * times[frame] : NAN;
        curves.values.push_back(growth ? std::exp(line) : line);
      }
      ++frame;
    }
    chart_->setTable(curves, document_.clock(), document_.clock().quantityOf(frames.described(name)));
    chart_->markFrame(document_.frame());
    QStringList lines;
    if (trend) lines << (growth ? describeGrowth(*trend) : describeClosing(*trend, frames.described(name)));
    const QString span = document_.clock().text(range.first, range.last);
    // A line fits any two points.
    if (trend)
      lines << (std::isfinite(trend->slopeMargin()) ? tr("R² %1, %2").arg(trend->rSquared, 0, 'f', 3).arg(span) : span);
    if (!note.empty()) lines << qt(note);
    finding_->setText(lines.join('\n'));
  }

  double perUnit(double slope) const { return slope * document_.clock().secondsPerUnit(); }

  QString describeGrowth(const LineFit& line) const {
    const auto doubling = [&](double slope) { return slope > 0 ? shortNumber(std::log(2) / perUnit(slope)) : "∞"; };
    return tr("Doubles in %1 %2\n95% interval: %3 to %4")
        .arg(doubling(line.slope), document_.clock().timed() ? document_.clock().unit() : tr("frames"),
             doubling(line.slope + line.slopeMargin()), doubling(line.slope - line.slopeMargin()));
  }

  QString describeClosing(const LineFit& line, const Column& column) const {
    const QString unit = qt(column.unit.sign) + '/' + document_.clock().unit();
    QString text = tr("Closes by %1 %2").arg(shortNumber(-perUnit(line.slope)), unit);
    for (const Rate& rate : results_.measures()->rates)
      if (rate.column == column.name && rate.kind == RateKind::Fronts)
        text += tr("\nEach front moves %1 %2").arg(shortNumber(-perUnit(line.slope) / 2), unit);
    return text;
  }

  Document& document_;
  Results& results_;
  std::optional<FrameRange> drawnFit_;
  QComboBox* column_ = narrowChoice(tr("Plotted"));
  QAbstractButton* automatic_ = textButton(tr("Let the fit choose"), [this] { chooseFit({}); });
  QSpinBox* first_ = named(new QSpinBox, tr("First frame of the fit"));
  QSpinBox* last_ = named(new QSpinBox, tr("Last frame of the fit"));
  QLabel* finding_ = named(wrappedLabel(), tr("Fit"));
  TimeChart* chart_ = new TimeChart(tr("Plot over time"));
};

}  // namespace

QWidget* makePlotPage(Document& document, Results& results) {
  return new PlotPage(document, results);
}

}  // namespace cellreel::ui
