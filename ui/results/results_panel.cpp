#include "ui/results/results_panel.hpp"

#include <QComboBox>
#include <QLabel>
#include <QSpinBox>
#include <QTabWidget>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

class WatchedPanel : public QWidget {
 public:
  explicit WatchedPanel(Results& results) : results_(results) {}

 protected:
  void showEvent(QShowEvent* /*event*/) override { results_.setWanted(true); }
  void hideEvent(QHideEvent* /*event*/) override { results_.setWanted(false); }

 private:
  Results& results_;
};

QWidget* makeStageChoice(Results& results) {
  auto* choice = named(new QComboBox, QObject::tr("Measured stage"));
  choice->setToolTip(QObject::tr("The measured stage whose results are shown."));
  choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  choice->hide();
  QObject::connect(choice, &QComboBox::textActivated, &results,
                   [&results](const QString& id) { results.chooseStage(id.toStdString()); });
  QObject::connect(&results, &Results::changed, choice, [choice, &results] {
    QStringList ids;
    for (const std::string& id : results.stageIds()) ids << qt(id);
    choice->setVisible(ids.size() > 1);
    if (results.measures()) offerWords(*choice, ids, qt(results.measures()->id));
  });
  return choice;
}

}  // namespace

QWidget* makeResultsPanel(Document& document, Results& results) {
  auto* tabs = new QTabWidget;
  tabs->setDocumentMode(true);
  tabs->addTab(makePlotPage(document, results), QObject::tr("Plots"));
  tabs->addTab(makeTablePage(document, results), QObject::tr("Table"));
  tabs->addTab(makeCellPage(document, results), QObject::tr("Selected cell"));
  tabs->addTab(makeMarkupPage(document, results), QObject::tr("Corrections"));

  auto* tails = named(new QSpinBox, QObject::tr("Tail length"));
  tails->setRange(0, 999);
  tails->setPrefix(QObject::tr("tails: "));
  tails->setToolTip(QObject::tr("For how many frames back the tracks are drawn."));
  tails->setValue(document.view().tailFrames);
  QObject::connect(tails, &QSpinBox::valueChanged, &document, [&document](int frames) {
    document.changeView([=](ViewSettings& view) { view.tailFrames = frames; });
  });
  QObject::connect(&document, &Document::movieChanged, tails,
                   [tails, &document] { tails->setValue(document.view().tailFrames); });
  auto* corner = new QWidget;
  corner->setLayout(row({makeStageChoice(results), tails}));
  tabs->setCornerWidget(corner);

  QLabel* status = named(wrappedLabel({}, Tone::Warning), QObject::tr("Results status"));
  status->hide();
  QObject::connect(&results, &Results::statusChanged, status,
                   [status](const QString& text) { showText(status, text); });
  auto* panel = new WatchedPanel(results);
  auto* layout = new QVBoxLayout(panel);
  layout->setContentsMargins(4, 0, 4, 2);
  layout->setSpacing(2);
  layout->addWidget(tabs, 1);
  layout->addWidget(status);
  return panel;
}

}  // namespace cellreel::ui
