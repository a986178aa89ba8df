#pragma once

#include <QAbstractButton>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <functional>

namespace cellreel::ui {

/// Runs `work` on the thread of `receiver`, unless that has been destroyed by then.
inline void post(QObject* receiver, std::function<void()> work) {
  QMetaObject::invokeMethod(receiver, std::move(work), Qt::QueuedConnection);
}

/// Gives a control the name that screen readers say.
template <class Widget>
Widget* named(Widget* widget, const QString& name) {
  widget->setAccessibleName(name);
  return widget;
}

/// A page that works only while it is on screen, and so must catch up when it comes there.
class ShownPage : public QWidget {
 public:
  std::function<void()> onShow;

 protected:
  void showEvent(QShowEvent* /*event*/) override { onShow(); }
};

enum class Tone { Normal, Quiet, Warning, Error };

/// A label that never reads its text as markup.
QLabel* plainLabel(const QString& text = {}, Tone tone = Tone::Normal);
QLabel* wrappedLabel(const QString& text = {}, Tone tone = Tone::Normal);
void setTone(QWidget* widget, Tone tone);
/// Hides the label while it has nothing to say.
void showText(QLabel* label, const QString& text);

/// Buttons take the focus from the keyboard only, so that a click leaves the space bar to playback.
QAbstractButton* textButton(const QString& text, std::function<void()> onClick);
QAbstractButton* checkBox(const QString& text, std::function<void(bool)> onClick);
QAbstractButton* actionButton(QAction* action);

/// Runs `proceed` if the user answers Replace.
void askToReplace(QWidget* parent, const QString& question, std::function<void()> proceed);

/// Shows `chosen` among `words`. The list is rebuilt only when it differs, which leaves an open one alone.
void offerWords(QComboBox& box, QStringList words, const QString& chosen);

/// A list that takes the room there is, however long its entries are.
QComboBox* narrowChoice(const QString& name);
/// Gives an action an icon, and a tooltip with its key. The search box shows `help` too.
QAction* dressed(QAction* action, const QString& iconName, const QString& help = {});

/// A null entry is a stretch.
QHBoxLayout* row(std::initializer_list<QWidget*> widgets);
QWidget* scrolling(QWidget* content);

}  // namespace cellreel::ui
