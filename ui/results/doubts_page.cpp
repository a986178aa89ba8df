#include <QAbstractButton>
#include <QLabel>
#include <QListWidget>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/close_ups.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {
namespace {

QString summaryOf(const DoubtQueue& doubts) {
  const std::optional<double> errors = doubts.errorsLeft();
  if (!errors)
    return doubts.open().empty() ? QObject::tr("No cell looks doubtful.")
                                 : QObject::tr("These cells are unlike the others.");
  if (*errors < 0.5) return QObject::tr("Probably no error remains.");
  if (doubts.open().empty()) return QObject::tr("No single link is doubtful enough to check.");
  return *errors < 1.5 ? QObject::tr("About 1 error remains.")
                       : QObject::tr("About %1 errors remain.").arg(qRound(*errors));
}

class DoubtsPage : public QWidget {
 public:
  explicit DoubtsPage(Workspace& workspace)
      : doubts_(workspace.results.doubts()), document_(workspace.document), closeUps_(new CloseUps(workspace)) {
    // Letters are the window's keys, and must not search the list.
    list_->setFocusPolicy(Qt::NoFocus);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setLayout(column({summary_, {list_, 1}, {closeUps_, 1}, row({accept_, {mend_, 1}})}, {.margins = pageMargins}));
    connect(&doubts_, &DoubtQueue::changed, this, &DoubtsPage::refresh);
    connect(&doubts_, &DoubtQueue::shown, this, &DoubtsPage::refresh);
    connect(list_, &QListWidget::clicked, this,
            [this](const QModelIndex& index) { doubts_.show(*doubts_.open().at(index.row())); });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

 private:
  void refresh() {
    if (!isVisible()) return;
    const std::vector<const Doubt*>& open = doubts_.open();
    const Doubt* current = doubts_.current();
    const auto place = current != nullptr ? std::ranges::find(open, current) - open.begin() : -1;
    // Later ones move up as these are settled.
    constexpr std::ptrdiff_t usuallyListed = 25;
    list_->clear();
    for (const Doubt* doubt : std::span(open).first(lesser(std::ssize(open), greater(usuallyListed, place + 1)))) {
      const QString chance = doubts_.errorsLeft() ? QString("%1%  ").arg(qRound(100 * doubt->weight)) : QString();
      list_->addItem(
          chance +
          tr("%1: cell %2 %3").arg(document_.clock().text(doubt->cell.frame)).arg(doubt->label).arg(qt(doubt->reason)));
    }
    list_->setCurrentRow(static_cast<int>(place));
    summary_->setText(summaryOf(doubts_) +
                      (current == nullptr && !open.empty() ? tr(" Press N for the worst.") : QString()));
    accept_->setEnabled(current != nullptr);
    const bool canMend = current != nullptr && !current->edits.empty();
    mend_->setEnabled(canMend);
    mend_->setText(canMend ? tr("Mend (V): %1").arg(qt(current->remedy)) : tr("Mend (V)"));
    if (const auto sides = current != nullptr ? std::optional(current->sides) : std::nullopt;
        std::exchange(pictured_, sides) != sides)
      closeUps_->showDoubt(current);
  }

  DoubtQueue& doubts_;
  Document& document_;
  CloseUps* closeUps_;
  std::optional<std::array<Sighting, 2>> pictured_;
  QLabel* summary_ = named(plainLabel(), tr("Errors left"));
  QListWidget* list_ = named(new QListWidget, tr("Doubts"));
  QAbstractButton* accept_ = named(textButton(tr("It is right (Y)"), [this] { doubts_.accept(); }), tr("Accept"));
  QAbstractButton* mend_ = named(textButton({}, [this] { doubts_.mend(); }), tr("Mend"));
};

}  // namespace

QWidget* makeDoubtsPage(Workspace& workspace) {
  return new DoubtsPage(workspace);
}

}  // namespace cellreel::ui
