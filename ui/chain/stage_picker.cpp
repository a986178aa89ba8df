#include "ui/chain/stage_picker.hpp"

#include <QKeyEvent>
#include <QLineEdit>
#include <QScreen>
#include <QTreeWidget>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

class StagePicker final : public QFrame {
 public:
  StagePicker(QWidget* parent, const std::function<void(const StageType&)>& onPicked) : QFrame(parent, Qt::Popup) {
    setAttribute(Qt::WA_DeleteOnClose);
    setFrameShape(StyledPanel);
    search_->setPlaceholderText(tr("Search stages"));
    list_->setColumnCount(2);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setFocusPolicy(Qt::NoFocus);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(search_);
    layout->addWidget(list_);
    const auto pick = [this, onPicked] {
      const QTreeWidgetItem* item = list_->currentItem();
      if (item == nullptr) return;
      close();
      onPicked(*findStageType(item->data(0, Qt::UserRole).toString().toStdString()));
    };
    connect(search_, &QLineEdit::textChanged, this, &StagePicker::fill);
    connect(search_, &QLineEdit::returnPressed, this, pick);
    connect(list_, &QTreeWidget::itemClicked, this, pick);
    fill({});
    list_->resizeColumnToContents(0);
    list_->setColumnWidth(0, list_->columnWidth(0) + 12);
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
  /// Stages whose names match come before those whose help does.
  void fill(const QString& query) {
    const auto holdsAll = [words = query.split(' ', Qt::SkipEmptyParts)](const std::string& text) {
      return std::ranges::all_of(words,
                                 [&](const QString& word) { return qt(text).contains(word, Qt::CaseInsensitive); });
    };
    list_->clear();
    int byName = 0;
    for (const StageType& type : stageTypes()) {
      if (!holdsAll(type.name + " " + type.title + " " + type.family + " " + type.help + " " + type.definition))
        continue;
      auto* item = new QTreeWidgetItem({qt(type.title), qt(type.help)});
      item->setData(0, Qt::UserRole, qt(type.name));
      item->setForeground(1, theme::quiet.lighter(125));
      item->setSizeHint(1, {0, fontMetrics().height() + 8});
      item->setToolTip(1, plainTip(qt(type.definition)));
      list_->insertTopLevelItem(holdsAll(type.name + " " + type.title) ? byName++ : list_->topLevelItemCount(), item);
    }
    list_->setCurrentItem(list_->topLevelItem(0));
  }

  QLineEdit* search_ = named(new QLineEdit, tr("Search stages"));
  QTreeWidget* list_ = named(new QTreeWidget, tr("Stage types"));
};

}  // namespace

void pickStage(QWidget* anchor, const std::function<void(const StageType&)>& onPicked) {
  auto* picker = new StagePicker(anchor, onPicked);
  const QRect screen = anchor->screen()->availableGeometry();
  QRect place(anchor->mapToGlobal(anchor->rect().bottomLeft()), QSize(860, 460).boundedTo(screen.size()));
  place.translate(lesser(0, screen.right() - place.right()), lesser(0, screen.bottom() - place.bottom()));
  picker->setGeometry(place);
  picker->show();
}

}  // namespace cellreel::ui
