#include "ui/view/welcome.hpp"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

QWidget* makeWelcome(const QList<QAction*>& openActions, const QList<QAction*>& recentActions,
                     const QList<QAction*>& demoActions) {
  const auto buttonsFor = [](const QList<QAction*>& actions) {
    QHBoxLayout* buttons = row({nullptr});
    for (QAction* action : actions) buttons->addWidget(textButton(action->text().remove('&'), action));
    buttons->addStretch();
    return buttons;
  };
  auto* logo = new QLabel;
  logo->setPixmap(QApplication::windowIcon().pixmap(96));
  QLabel* title = plainLabel(QObject::tr("Drop a movie or a folder of frames here"));
  QFont large = title->font();
  large.setPointSizeF(1.4 * large.pointSizeF());
  title->setFont(large);
  QVBoxLayout* layout =
      column({nullptr, {logo, 0, Qt::AlignCenter}, {title, 0, Qt::AlignCenter}, buttonsFor(openActions)},
             {.margins = usualMargins, .spacing = 12});
  if (!recentActions.empty()) {
    layout->addSpacing(16);
    layout->addWidget(plainLabel(QObject::tr("or go on with"), Tone::Quiet), 0, Qt::AlignCenter);
  }
  for (QAction* action : recentActions.mid(0, 4)) {
    QAbstractButton* button = textButton(action->text(), action);
    button->setToolTip(action->toolTip());
    button->setMaximumWidth(400);
    layout->addWidget(button, 0, Qt::AlignCenter);
  }
  layout->addSpacing(16);
  layout->addWidget(plainLabel(QObject::tr("or try a demo"), Tone::Quiet), 0, Qt::AlignCenter);
  layout->addLayout(buttonsFor(demoActions.first(demoActions.size() / 2)));
  layout->addLayout(buttonsFor(demoActions.sliced(demoActions.size() / 2)));
  layout->addStretch();
  return named(widgetWith(layout), QObject::tr("Welcome"));
}

}  // namespace cellreel::ui
