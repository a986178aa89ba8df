#include "ui/results/results_panel.hpp"

#include <QLabel>
#include <QSpinBox>
#include <QTabWidget>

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
  tabs->setCornerWidget(tails);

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
