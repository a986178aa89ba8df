#include "tests/ui/driver.hpp"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMenuBar>
#include <QMimeData>
#include <QScrollArea>
#include <QTabBar>
#include <QTest>
#include <QToolBar>

#include "gpu/interop.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::test {
namespace {

QWindow* windowOf(QWidget& widget) {
  return widget.window()->windowHandle();
}

QPoint inWindow(QWidget& widget, QPoint point) {
  return widget.mapTo(widget.window(), point);
}

}  // namespace

void waitUntil(const std::function<bool()>& done, const std::string& what, double patienceMs) {
  QTimer wake;
  wake.start(5);
  for (const Stopwatch clock; !done();) {
    if (clock.elapsedMs() > patienceMs) throw Error("Gave up waiting for " + what + ".");
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }
}

Driver::Driver(Engines& engines, QSize size)
    : presenter_(makeInteropPresenter()), workspace_(engines), window_(workspace_, presenter_.get()) {
  window_.setGeometry({{}, size});
  window_.show();
  waitUntil([this] { return window_.windowHandle()->isExposed() && preview().gpuKnown(); }, "the window");
  front();
}

QWidget& Driver::front() {
  if (QWidget* popup = QApplication::activePopupWidget()) return *popup;
  QWidget* wanted = &window_;
  for (QDialog* dialog : window_.findChildren<QDialog*>(Qt::FindDirectChildrenOnly))
    if (dialog->isVisible()) wanted = dialog;
  if (QApplication::activeModalWidget() != nullptr) wanted = QApplication::activeModalWidget();
  // There is no window manager to hand the focus on.
  waitUntil([wanted] { return wanted->windowHandle()->isExposed(); }, "a dialog");
  waitUntil(
      [wanted] {
        if (QApplication::activeWindow() != wanted) wanted->activateWindow();
        return QApplication::activeWindow() == wanted;
      },
      "the focus");
  return *wanted;
}

QWidget& Driver::findControl(const QString& name) {
  // Qt moves such a panel off the window.
  const auto isBehindATab = [this](const QWidget& widget) { return widget.mapTo(&front(), QPoint()).x() < 0; };
  QWidget* found = nullptr;
  waitUntil(
      [&] {
        QApplication::processEvents();
        for (QWidget* widget : front().findChildren<QWidget*>())
          if (widget->accessibleName() == name && widget->isVisible() && (found == nullptr || isBehindATab(*found)))
            found = widget;
        return found != nullptr;
      },
      "the control " + name.toStdString());
  for (QWidget* outer = found; outer != nullptr; outer = outer->parentWidget())
    if (auto* area = qobject_cast<QScrollArea*>(outer)) area->ensureWidgetVisible(found);
  return *found;
}

void Driver::open(const std::string& movie, const Recipe& recipe) {
  document().useRecipe(recipe);
  window_.files().open(ui::qt(movie));
  settle();
}

void Driver::settle() {
  int ticks = 0;
  const QObject scope;
  QObject::connect(&preview(), &ui::LivePreview::ticked, &scope,
                   [&] { ticks = !document().opening() && preview().settled() ? ticks + 1 : 0; });
  // The panels follow on the ticks.
  waitUntil([&] { return ticks >= 2; }, "the picture");
}

void Driver::showPanel(const QString& title) {
  ++actions_;
  for (QTabBar* tabs : window_.findChildren<QTabBar*>())
    for (int index = 0; index < tabs->count(); ++index)
      if (tabs->isVisible() && tabs->tabText(index) == title) click(*tabs, tabs->tabRect(index).center());
}

void Driver::chooseModeOf(const QString& tool) {
  const auto isTheTool = [&](const QAction* action) { return ui::plainTitle(action) == tool; };
  if (&front() != &window_ || std::ranges::none_of(window_.findChildren<QAction*>(), isTheTool)) return;
  const auto isInSight = [&](const QWidget* widget) { return widget->isVisible() && widget->accessibleName() == tool; };
  const auto& bar = part<QToolBar>();
  for (QAction* action : bar.actions()) {
    QApplication::processEvents();
    if (std::ranges::any_of(window_.findChildren<QWidget*>(), isInSight)) return;
    if (const QWidget* button = bar.widgetForAction(action); button && button->accessibleName().startsWith("Mode: "))
      click(button->accessibleName());
  }
}

void Driver::click(const QString& name) {
  chooseModeOf(name);
  ++actions_;
  QWidget& widget = control(name);
  // A check box takes clicks on its words alone.
  click(widget, widget.inherits("QCheckBox") ? QPoint(8, widget.height() / 2) : widget.rect().center());
}

void Driver::ask(const QString& start) {
  ++actions_;
  auto& list = control<QListWidget>("Questions");
  const QListWidgetItem* item = list.findItems(start, Qt::MatchStartsWith).value(0);
  if (item == nullptr) throw Error("No question starts with " + start.toStdString());
  list.scrollToItem(item);
  click(*list.viewport(), list.visualItemRect(item).center());
}

void Driver::click(QWidget& widget, QPoint point) {
  QTest::mouseClick(windowOf(widget), Qt::LeftButton, {}, inWindow(widget, point));
}

void Driver::hover(QWidget& widget, QPoint point) {
  QTest::mouseMove(windowOf(widget), inWindow(widget, point));
}

void Driver::drag(QWidget& widget, QPoint from, QPoint to) {
  constexpr int steps = 8;
  const QPoint start = inWindow(widget, from);
  QTest::mousePress(windowOf(widget), Qt::LeftButton, {}, start);
  for (int step = 1; step <= steps; ++step) QTest::mouseMove(windowOf(widget), start + (to - from) * step / steps);
  QTest::mouseRelease(windowOf(widget), Qt::LeftButton, {}, start + to - from);
}

void Driver::wheel(QWidget& widget, QPoint point, int notches) {
  QWheelEvent event(point, widget.mapToGlobal(point), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&widget, &event);
}

void Driver::press(const QKeySequence& key) {
  QTest::keyClick(windowOf(front()), key[0].key(), key[0].keyboardModifiers());
}

void Driver::typeText(const QString& text) {
  for (const QChar letter : text)
    QTest::sendKeyEvent(QTest::Click, windowOf(front()), static_cast<Qt::Key>(letter.toUpper().unicode()),
                        QString(letter), {});
}

void Driver::fill(const QString& name, const QString& text) {
  ++actions_;
  click(control(name), {8, control(name).height() / 2});
  press(QKeySequence::SelectAll);
  press(Qt::Key_Backspace);
  typeText(text);
}

void Driver::enter(const QString& name, const QString& text) {
  fill(name, text);
  press(Qt::Key_Return);
}

void Driver::choose(const QString& name, const QString& itemStart) {
  ++actions_;
  auto& box = control<QComboBox>(name);
  // Columns are known by their names.
  int wanted = box.findData(itemStart, Qt::UserRole, Qt::MatchStartsWith);
  if (wanted < 0 || box.itemData(wanted).typeId() != QMetaType::QString)
    wanted = box.findText(itemStart, Qt::MatchStartsWith);
  if (wanted < 0) throw Error(name.toStdString() + " does not offer " + itemStart.toStdString());
  box.setFocus();
  for (int left = box.count(); left > 0 && box.currentIndex() != wanted; --left)
    press(box.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
  box.clearFocus();
}

void Driver::command(const QString& text) {
  ++actions_;
  for (QAction* title : window_.menuBar()->actions())
    for (QAction* action : title->menu()->actions()) {
      if (action->text().remove('&') != text) continue;
      click(*window_.menuBar(), window_.menuBar()->actionGeometry(title).center());
      QMenu& menu = *title->menu();
      waitUntil([&] { return menu.isVisible(); }, "the menu");
      menu.setActiveAction(action);
      press(Qt::Key_Return);
      return;
    }
  throw Error("No menu has " + text.toStdString());
}

void Driver::answerFileDialog(const std::string& path) {
  ++actions_;
  waitUntil([] { return qobject_cast<QFileDialog*>(QApplication::activeModalWidget()) != nullptr; }, "a file dialog");
  auto* field = front().findChild<QLineEdit*>("fileNameEdit");
  field->setFocus();
  field->setText(ui::qt(path));
  press(Qt::Key_Return);
}

void Driver::drop(const std::string& path) {
  QMimeData files;
  files.setUrls({QUrl::fromLocalFile(ui::qt(path))});
  const QPoint middle = window_.rect().center();
  QDragEnterEvent entering(middle, Qt::CopyAction, &files, Qt::LeftButton, {});
  QDropEvent dropping(middle, Qt::CopyAction, &files, Qt::LeftButton, {});
  QApplication::sendEvent(window_.windowHandle(), &entering);
  QApplication::sendEvent(window_.windowHandle(), &dropping);
}

void Driver::awaitMessage(const QString& part) {
  waitUntil([&] { return this->part<ui::MessageBar>().texts().join('\n').contains(part); },
            "the message " + part.toStdString());
}

QPoint Driver::pointOf(int x, int y) {
  const ui::Placement placement = view().placement();
  const QPointF point = (placement.origin() + QPointF(x + 0.5, y + 0.5) * placement.camera.zoom) / placement.pixelRatio;
  return {qFloor(point.x()), qFloor(point.y())};
}

QColor Driver::colourAt(int x, int y) {
  return view().grabFramebuffer().pixelColor(pointOf(x, y) * view().devicePixelRatioF());
}

}  // namespace cellreel::test
