#include "ui/results/results_panel.hpp"

#include <QProxyStyle>
#include <QTabBar>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/figures_tab.hpp"

namespace cellreel::ui {
namespace {

/// All pages' names fit beside the movie on a laptop.
struct CloseTabs : QProxyStyle {
  explicit CloseTabs(QObject* owner) : QProxyStyle("Fusion") { setParent(owner); }

  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
    return metric == PM_TabBarTabHSpace ? 8 : QProxyStyle::pixelMetric(metric, option, widget);
  }
};

QWidget* makeStageChoice(Results& results) {
  auto* choice = named(new QComboBox, QObject::tr("Measured stage"));
  choice->setToolTip(QObject::tr("The measured stage whose results are shown."));
  choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  choice->hide();
  QObject::connect(choice, &QComboBox::textActivated, &results,
                   [&results](const QString& id) { results.chooseStage(id.toStdString()); });
  QObject::connect(&results, &Results::changed, choice, [choice, &results] {
    const QStringList ids = qtList(results.stageIds());
    choice->setVisible(ids.size() > 1);
    if (results.measures()) offerWords(*choice, ids, qt(results.measures()->id));
  });
  return choice;
}

}  // namespace

ResultsPanel::ResultsPanel(Workspace& workspace, QAction* tearOff)
    : results_(workspace.results),

      movies_(makeMoviesPage(workspace.document)),
      plots_(makePlotPage(workspace.document, results_)),
      explore_(makeExplorePage(workspace.document, results_)),
      table_(makeTablePage(workspace.document, results_)),
      cell_(makeCellPage(workspace.document, results_)),
      lineage_(makeLineagePage(workspace.document, results_)),
      doubts_(makeDoubtsPage(workspace)),
      regions_(makeRegionsPage(workspace)) {
  tabs_->setDocumentMode(true);
  tabs_->setElideMode(Qt::ElideNone);
  tabs_->tabBar()->setStyle(new CloseTabs(this));
  named(tabs_->tabBar(), tr("Pages of the results"));
  auto* figures = new FiguresTab(workspace);
  figures->offer(textButton(tr("Compare with…"), [this, &workspace] {
    showMovies();
    if (workspace.document.source().info().positions == 1) askToAddMovies(*window(), workspace.document);
  }));
  tabs_->addTab(figures, tr("Answer"));
  tabs_->addTab(movies_, tr("Movies"));
  tabs_->addTab(plots_, tr("Plots"));
  tabs_->addTab(makeTracesPage(workspace.document, results_), tr("Traces"));
  tabs_->addTab(explore_, tr("Explore"));
  tabs_->addTab(table_, tr("Table"));
  tabs_->addTab(cell_, tr("Cell"));
  tabs_->addTab(lineage_, tr("Lineage"));
  tabs_->addTab(doubts_, tr("Doubts"));
  tabs_->addTab(regions_, tr("Regions"));
  tabs_->addTab(makeMarkupPage(workspace.document, results_), tr("Corrections"));
  connect(tabs_, &QTabWidget::currentChanged, this, &ResultsPanel::watch);

  // It keeps its row, so that the plots do not jump when it has something to say.
  QLabel* status = named(plainLabel({}, Tone::Warning), tr("Results status"));

  status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  connect(&results_, &Results::statusChanged, status, [status](const QString& text) {
    status->setText(text);
    status->setToolTip(plainTip(text));
  });
  footer_->setLayout(row({{status, 1}, makeStageChoice(results_), actionButton(tearOff)}));

  setLayout(column({{tabs_, 1}, footer_}, {.margins = {2, 0, 4, 0}, .spacing = 0}));
}

void ResultsPanel::watch() {
  results_.setWatched(isVisible() && !showsRegions());
  footer_->setVisible(!showsRegions());
}

}  // namespace cellreel::ui
