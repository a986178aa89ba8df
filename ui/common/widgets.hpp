#pragma once

#include <QAbstractButton>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>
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
void setTonedText(QLabel* label, const QString& text, Tone tone);
/// Hides the label while it has nothing to say.
void showText(QLabel* label, const QString& text);

/// Buttons take the focus from the keyboard only, so that a click leaves the space bar to playback.
QAbstractButton* textButton(const QString& text, std::function<void()> onClick);
/// It triggers the action, and is enabled while that is.
QAbstractButton* textButton(const QString& text, QAction* action);
QAbstractButton* checkBox(const QString& text, std::function<void(bool)> onClick = {});
QAbstractButton* actionButton(QAction* action);

/// Runs `proceed` if the user answers Replace.
void askToReplace(QWidget* parent, const QString& question, std::function<void()> proceed);

/// Shows `chosen` among `words`. The list is rebuilt only when it differs, which leaves an open one alone.
void offerWords(QComboBox& box, QStringList words, const QString& chosen);

/// A list that takes the room there is, however long its entries are.
QComboBox* narrowChoice(const QString& name);
QSpinBox* numberBox(const QString& name, int value, int least, int most, const QString& suffix = {});
/// An action's text without the marks that it has in a menu.
QString plainTitle(const QAction* action);
/// Gives an action an icon, and a tooltip with its key. The search box shows `help` too.
QAction* dressed(QAction* action, const QString& iconName, const QString& help = {});

/// A widget or a layout in a row or a column, with its share of the spare room. A null one is a stretch.
struct LayoutPart {
  LayoutPart(QWidget* widget, int stretch = 0, Qt::Alignment alignment = {})
      : widget(widget), stretch(stretch), alignment(alignment) {}
  LayoutPart(QLayout* layout, int stretch = 0) : layout(layout), stretch(stretch) {}
  LayoutPart(std::nullptr_t) {}

  QWidget* widget = nullptr;
  QLayout* layout = nullptr;
  int stretch = 0;
  Qt::Alignment alignment;
};

/// Around and between the parts of a layout. -1 stands for the usual gap.
struct Gaps {
  QMargins margins{};
  int spacing = -1;
};
constexpr QMargins usualMargins(-1, -1, -1, -1);

QHBoxLayout* row(std::initializer_list<LayoutPart> parts, Gaps gaps = {});
QVBoxLayout* column(std::initializer_list<LayoutPart> parts, Gaps gaps = {});
QWidget* widgetWith(QLayout* layout);
QWidget* scrolling(QWidget* content);

}  // namespace cellreel::ui
