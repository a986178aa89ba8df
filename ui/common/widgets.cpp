#include "ui/common/widgets.hpp"

#include <QAction>
#include <QCheckBox>
#include <QMessageBox>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

#include "ui/common/icons.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {

QLabel* plainLabel(const QString& text, Tone tone) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  setTone(label, tone);
  return label;
}

QLabel* wrappedLabel(const QString& text, Tone tone) {
  QLabel* label = plainLabel(text, tone);
  label->setWordWrap(true);
  label->setMinimumWidth(1);  // a long path must not widen its panel
  return label;
}

void setTone(QWidget* widget, Tone tone) {
  constexpr std::array roles{QPalette::WindowText, QPalette::PlaceholderText, theme::warningRole, theme::errorRole};
  widget->setForegroundRole(roles.at(static_cast<std::size_t>(tone)));
}

void showText(QLabel* label, const QString& text) {
  label->setText(text);
  label->setHidden(text.isEmpty());
}

QAbstractButton* textButton(const QString& text, std::function<void()> onClick) {
  auto* button = named(new QPushButton(text), text);
  button->setFocusPolicy(Qt::TabFocus);
  button->setAutoDefault(false);
  QObject::connect(button, &QAbstractButton::clicked, button, std::move(onClick));
  return button;
}

QAbstractButton* checkBox(const QString& text, std::function<void(bool)> onClick) {
  auto* box = named(new QCheckBox(text), text);
  box->setFocusPolicy(Qt::TabFocus);
  QObject::connect(box, &QAbstractButton::clicked, box, std::move(onClick));
  return box;
}

QAbstractButton* actionButton(QAction* action) {
  auto* button = named(new QToolButton, action->iconText());
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  button->setFocusPolicy(Qt::TabFocus);
  return button;
}

QHBoxLayout* row(std::initializer_list<QWidget*> widgets) {
  auto* layout = new QHBoxLayout;
  layout->setContentsMargins({});
  for (QWidget* widget : widgets) {
    if (widget != nullptr)
      layout->addWidget(widget);
    else
      layout->addStretch();
  }
  return layout;
}

void askToReplace(QWidget* parent, const QString& question, std::function<void()> proceed) {
  auto* box = new QMessageBox(QMessageBox::Question, QObject::tr("Earlier results"), question,
                              QMessageBox::Yes | QMessageBox::Cancel, parent);
  box->setTextFormat(Qt::PlainText);
  box->button(QMessageBox::Yes)->setText(QObject::tr("Replace"));
  box->setDefaultButton(QMessageBox::Cancel);
  box->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(box, &QDialog::finished, parent, [proceed = std::move(proceed)](int answer) {
    if (answer == QMessageBox::Yes) proceed();
  });
  box->open();
}

void offerWords(QComboBox& box, QStringList words, const QString& chosen) {
  if (!words.contains(chosen)) words << chosen;
  if (box.property("words") != words) {
    box.setProperty("words", words);
    box.clear();
    box.addItems(words);
  }
  box.setCurrentText(chosen);
}

QComboBox* narrowChoice(const QString& name) {
  auto* box = named(new QComboBox, name);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(3);
  box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  box->setMaxVisibleItems(24);
  return box;
}

QAction* dressed(QAction* action, const QString& iconName, const QString& help) {
  action->setIcon(icon(iconName));
  QString tip = action->text().remove('&').remove(u'…');
  if (!action->shortcut().isEmpty()) tip += QString(" (%1)").arg(action->shortcut().toString(QKeySequence::NativeText));
  action->setToolTip(help.isEmpty() ? tip : tip + '\n' + help);
  action->setWhatsThis(help);
  return action;
}

QWidget* scrolling(QWidget* content) {
  auto* area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

}  // namespace cellreel::ui
