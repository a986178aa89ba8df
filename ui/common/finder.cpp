#include "ui/common/finder.hpp"

#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScreen>
#include <QTreeWidget>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

class Finder final : public QFrame {
 public:
  Finder(QWidget* parent, const QString& prompt, const QString& listName, std::vector<Findable> entries)
      : QFrame(parent, Qt::Popup), entries_(std::move(entries)) {
    setAttribute(Qt::WA_DeleteOnClose);
    setFrameShape(StyledPanel);
    named(search_, prompt)->setPlaceholderText(prompt);
    named(list_, listName)->setColumnCount(3);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    setLayout(column({search_, list_}, {.margins = usualMargins}));

    connect(search_, &QLineEdit::textChanged, this, &Finder::fill);
    connect(search_, &QLineEdit::returnPressed, this, &Finder::pick);
    connect(list_, &QTreeWidget::itemClicked, this, &Finder::pick);
    fill({});
    for (const int column : {0, 2}) list_->resizeColumnToContents(column);
    list_->setColumnWidth(0, std::min(280, list_->columnWidth(0) + 12));
    search_->setFocus();
  }

 protected:
  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down) {
      QFrame::keyPressEvent(event);
      return;
    }
    if (QTreeWidgetItem* next =
            list_->topLevelItem(list_->currentIndex().row() + (event->key() == Qt::Key_Up ? -1 : 1)))
      list_->setCurrentItem(next);
  }

 private:
  void pick() {
    const QTreeWidgetItem* item = list_->currentItem();
    if (item == nullptr || item->isDisabled()) return;
    const Findable entry = entries_.at(item->data(0, Qt::UserRole).toInt());
    if (!entry.usable) return;
    close();
    entry.use();
  }

  /// Entries whose titles match come first, and those that match only in their details last.
  void fill(const QString& query) {
    const auto holdsAll = [words = query.split(' ', Qt::SkipEmptyParts)](const QString& text) {
      return std::ranges::all_of(words, [&](const QString& word) {
        return text.contains(word, Qt::CaseInsensitive) || text.contains(QString(word).replace('d', u'Δ'));
      });
    };
    std::multimap<int, int> byRank;
    for (int index = 0; const Findable& entry : entries_) {
      const QString line = entry.title + ' ' + entry.help + ' ' + entry.tag;
      const std::array matches{entry.title.compare(query.trimmed(), Qt::CaseInsensitive) == 0, holdsAll(entry.title),
                               holdsAll(line), holdsAll(line + ' ' + entry.details)};
      if (matches.back()) byRank.emplace(std::ranges::count(matches, false), index);
      ++index;
    }
    list_->clear();
    for (const auto& [rank, index] : byRank) {
      const Findable& entry = entries_[index];
      auto* item = new QTreeWidgetItem(list_, {entry.title, entry.help, entry.tag});
      item->setData(0, Qt::UserRole, index);
      for (int column = entry.usable ? 1 : 0; column < 3; ++column) item->setForeground(column, theme::now().quiet);
      item->setSizeHint(1, {0, fontMetrics().height() + 8});
      constexpr int longestTip = 1500;
      item->setToolTip(
          1, plainTip(entry.details.isEmpty() || entry.details.size() > longestTip ? entry.help : entry.details));
    }
    list_->setCurrentItem(list_->topLevelItem(0));
    if (byRank.empty()) (new QTreeWidgetItem(list_, {tr("Nothing found")}))->setDisabled(true);
  }

  std::vector<Findable> entries_;
  QLineEdit* search_ = new QLineEdit;
  QTreeWidget* list_ = new QTreeWidget;
};

}  // namespace

void showFinder(QWidget* anchor, const QString& prompt, const QString& listName, std::vector<Findable> entries) {
  auto* finder = new Finder(anchor, prompt, listName, std::move(entries));
  const QRect room = anchor->screen()->availableGeometry() & anchor->window()->geometry();
  QRect place(anchor->mapToGlobal(anchor->rect().bottomLeft()), QSize(900, 460).boundedTo(room.size()));
  place.translate(std::min(0, room.right() - place.right()), std::min(0, room.bottom() - place.bottom()));
  finder->setGeometry(place);
  finder->show();
}

}  // namespace cellreel::ui
