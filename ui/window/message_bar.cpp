#include "ui/window/message_bar.hpp"

#include <QAction>
#include <QFrame>

#include "ui/common/icons.hpp"

namespace cellreel::ui {

void MessageBar::say(const QString& text, Tone tone, const std::vector<Choice>& choices) {
  constexpr int mostAtOnce = 4;
  if (choices.empty()) removeWhere([&](const Message& message) { return message.text == text; });
  int surplus = static_cast<int>(messages_.size()) + 1 - mostAtOnce;
  removeWhere([&](const Message& message) { return !message.asks && surplus-- > 0; });

  auto* frame = new QFrame;
  frame->setAutoFillBackground(true);
  frame->setBackgroundRole(QPalette::Base);
  const auto remove = [this, frame] {
    removeWhere([frame](const Message& message) { return message.widget == frame; });
  };
  QLabel* label = wrappedLabel(text, tone);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setFocusPolicy(Qt::NoFocus);
  auto* layout = new QHBoxLayout(frame);
  layout->setContentsMargins(10, 3, 3, 3);
  layout->addWidget(label, 1);
  for (const Choice& choice : choices)
    layout->addWidget(textButton(choice.text, [remove, run = choice.run] {
      remove();
      run();
    }));
  auto* close = new QAction(icon("close"), tr("Close the message"), frame);
  connect(close, &QAction::triggered, this, remove);
  layout->addWidget(actionButton(close));
  QWidget::layout()->addWidget(frame);
  messages_.push_back({text, !choices.empty(), frame});
}

void MessageBar::removeWhere(const std::function<bool(const Message&)>& matches) {
  std::erase_if(messages_, [&](const Message& message) {
    if (!matches(message)) return false;
    message.widget->hide();
    message.widget->deleteLater();
    return true;
  });
}

void MessageBar::clear() {
  removeWhere([](const Message& message) { return !message.asks; });
}

QStringList MessageBar::texts() const {
  QStringList texts;
  for (const Message& message : messages_) texts << message.text;
  return texts;
}

}  // namespace cellreel::ui
