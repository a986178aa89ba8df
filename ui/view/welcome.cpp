#include "ui/view/welcome.hpp"

#include <QAction>
#include <QApplication>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

QWidget* makeWelcome(const QList<QAction*>& openActions, const QList<QAction*>& demoActions) {
  auto* welcome = named(new QWidget, QObject::tr("Welcome"));
  auto* layout = new QVBoxLayout(welcome);
  layout->setSpacing(12);
  const auto addButtons = [&](const QList<QAction*>& actions) {
    QHBoxLayout* buttons = row({nullptr});
    for (QAction* action : actions)
      buttons->addWidget(textButton(action->text().remove('&'), [action] { action->trigger(); }));
    buttons->addStretch();
    layout->addLayout(buttons);
  };
  auto* logo = new QLabel;
  logo->setPixmap(QApplication::windowIcon().pixmap(96));
  QLabel* title = plainLabel(QObject::tr("Drop a movie or a folder of frames here"));
  QFont large = title->font();
  large.setPointSizeF(1.4 * large.pointSizeF());
  title->setFont(large);
  layout->addStretch();
  layout->addWidget(logo, 0, Qt::AlignCenter);
  layout->addWidget(title, 0, Qt::AlignCenter);
  addButtons(openActions);
  layout->addSpacing(16);
  layout->addWidget(plainLabel(QObject::tr("or try a demo"), Tone::Quiet), 0, Qt::AlignCenter);
  addButtons(demoActions);
  layout->addStretch();
  return welcome;
}

}  // namespace cellreel::ui
