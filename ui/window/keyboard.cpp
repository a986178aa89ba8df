#include "ui/window/keyboard.hpp"

#include <QApplication>
#include <QDialog>
#include <QGridLayout>
#include <QKeyEvent>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {
namespace {

class TabbedControls : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* target, QEvent* event) override {
    if (event->type() == QEvent::MouseButtonPress) tabbed_ = nullptr;
    if (event->type() == QEvent::FocusIn && target->isWidgetType() && spontaneousTab_) tabbed_ = target;
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::KeyRelease &&
        event->type() != QEvent::ShortcutOverride)
      return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    // Qt also calls it tabbing when a focused widget is hidden, so the key itself is watched.
    spontaneousTab_ = event->type() != QEvent::KeyRelease && (key == Qt::Key_Tab || key == Qt::Key_Backtab);
    const bool steers = key == Qt::Key_Space || key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Home ||
                        key == Qt::Key_End;
    if (event->type() != QEvent::ShortcutOverride || target != tabbed_ || !steers) return false;
    event->accept();
    return true;
  }

 private:
  QObject* tabbed_ = nullptr;
  bool spontaneousTab_ = false;
};

}  // namespace

void leaveKeysToTabbedControls(QWidget& window) {
  QApplication::instance()->installEventFilter(new TabbedControls(&window));
}

void showShortcuts(QMenuBar& menus) {
  std::vector<std::pair<QString, QString>> lines;
  for (const QAction* title : menus.actions())
    for (const QAction* action : title->menu()->actions())
      if (!action->shortcut().isEmpty())
        lines.emplace_back(action->shortcut().toString(QKeySequence::NativeText), plainTitle(action));
  lines.insert(lines.end(), {{QObject::tr("Tab"), QObject::tr("Next Control")},
                             {QObject::tr("Wheel"), QObject::tr("Zoom at the Cursor")},
                             {QObject::tr("Drag"), QObject::tr("Pan")},
                             {QObject::tr("Shift+drag"), QObject::tr("Mark Cells")},
                             {QObject::tr("Double click"), QObject::tr("Fit")}});
  auto* dialog = new QDialog(menus.window());
  dialog->setWindowTitle(QObject::tr("Shortcuts"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* layout = new QGridLayout(dialog);
  layout->setHorizontalSpacing(10);
  constexpr int columns = 3;
  layout->setVerticalSpacing(2);
  const int rows = (static_cast<int>(lines.size()) + columns - 1) / columns;
  for (int index = 0; const auto& [key, meaning] : lines) {
    layout->addWidget(plainLabel(key), index % rows, index / rows * 2, Qt::AlignRight);
    layout->addWidget(plainLabel(meaning, Tone::Quiet), index % rows, index / rows * 2 + 1);
    ++index;
  }
  layout->addWidget(textButton(QObject::tr("Close"), [dialog] { dialog->accept(); }), rows, 2 * columns - 1,
                    Qt::AlignRight);
  dialog->open();
}

}  // namespace cellreel::ui
