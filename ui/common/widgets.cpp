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
namespace {

template <class Box>
Box* boxOf(std::initializer_list<LayoutPart> parts, Gaps gaps) {
  auto* box = new Box;
  box->setContentsMargins(gaps.margins);
  box->setSpacing(gaps.spacing);
  for (const LayoutPart& part : parts) {
    if (part.widget != nullptr)
      box->addWidget(part.widget, part.stretch, part.alignment);
    else if (part.layout != nullptr)
      box->addLayout(part.layout, part.stretch);
    else
      box->addStretch();
  }
  return box;
}

}  // namespace

QLabel* plainLabel(const QString& text, Tone tone) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  setTonedText(label, text, tone);
  return label;
}

QLabel* wrappedLabel(const QString& text, Tone tone) {
  QLabel* label = plainLabel(text, tone);
  label->setWordWrap(true);
  label->setMinimumWidth(1);  // a long path must not widen its panel
  return label;
}

void setTonedText(QLabel* label, const QString& text, Tone tone) {
  constexpr std::array roles{QPalette::WindowText, QPalette::PlaceholderText, theme::warningRole, theme::errorRole};
  label->setForegroundRole(roles.at(static_cast<std::size_t>(tone)));
  label->setText(text);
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

QAbstractButton* textButton(const QString& text, QAction* action) {
  QAbstractButton* button = textButton(text, [action] { action->trigger(); });
  button->setEnabled(action->isEnabled());
  QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
  return button;
}

QAbstractButton* checkBox(const QString& text, std::function<void(bool)> onClick) {
  auto* box = named(new QCheckBox(text), text);
  box->setFocusPolicy(Qt::TabFocus);
  if (onClick) QObject::connect(box, &QAbstractButton::clicked, box, std::move(onClick));
  return box;
}

QAbstractButton* actionButton(QAction* action) {
  auto* button = named(new QToolButton, action->iconText());
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  button->setFocusPolicy(Qt::TabFocus);
  return button;
}

QHBoxLayout* row(std::initializer_list<LayoutPart> parts, Gaps gaps) {
  return boxOf<QHBoxLayout>(parts, gaps);
}

QVBoxLayout* column(std::initializer_list<LayoutPart> parts, Gaps gaps) {
  return boxOf<QVBoxLayout>(parts, gaps);
}

QWidget* widgetWith(QLayout* layout) {
  auto* widget = new QWidget;
  widget->setLayout(layout);
  return widget;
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

QSpinBox* numberBox(const QString& name, int value, int least, int most, const QString& suffix) {
  auto* box = named(new QSpinBox, name);
  box->setRange(least, most);
  box->setValue(value);
  box->setSuffix(suffix);
  return box;
}

QString plainTitle(const QAction* action) {
  return action->text().remove('&').remove(u'…');
}

QAction* dressed(QAction* action, const QString& iconName, const QString& help) {
  action->setIcon(icon(iconName));
  QString tip = plainTitle(action);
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
