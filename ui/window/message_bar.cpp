#include "ui/window/message_bar.hpp"

#include <QAbstractButton>
#include <QAccessible>
#include <QAction>
#include <QLabel>
#include <QMessageBox>

#include "ui/common/icons.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

MessageBar::MessageBar() {
  const auto dropFirst = [this] {
    if (!messages_.empty()) withdraw(QString(messages_.front().text));
  };
  auto* close = new QAction(icon("close"), tr("Close the message"), this);
  connect(close, &QAction::triggered, this, dropFirst);
  close_ = actionButton(close);
  label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  setLayout(row({{label_, 1}, choices_, all_, close_}, {.margins = {8, 0, 3, 0}, .spacing = 3}));
  setFixedHeight(greater(all_->sizeHint().height(), close_->sizeHint().height()));
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setBackgroundRole(QPalette::Base);
  expiry_.setSingleShot(true);
  connect(&expiry_, &QTimer::timeout, this, [this, dropFirst] {
    // It must not go from under the mouse, or while nobody looks.
    if (underMouse() || !isActiveWindow())
      expiry_.start();
    else
      dropFirst();
  });
  showFirst();
}

void MessageBar::say(const QString& text, Tone tone, const std::vector<Choice>& choices) {
  add({text, tone, choices, !choices.empty()});
}

void MessageBar::add(const Message& message) {
  constexpr std::size_t mostKept = 12;
  if (!message.asks) std::erase_if(messages_, [&](const Message& other) { return other.text == message.text; });
  messages_.insert(messages_.begin(), message);
  std::ranges::stable_sort(messages_, std::greater(), &Message::urgency);
  if (messages_.size() > mostKept && !messages_.back().asks) messages_.pop_back();
  showFirst();
  QAccessibleEvent alert(label_, QAccessible::Alert);
  QAccessible::updateAccessibility(&alert);
}

void MessageBar::withdraw(const QString& text) {
  const auto found = std::ranges::find(messages_, text, &Message::text);
  if (found == messages_.end()) return;
  messages_.erase(found);
  showFirst();
}

void MessageBar::clear() {
  if (std::erase_if(messages_, [](const Message& message) { return !message.asks; }) > 0) showFirst();
}

void MessageBar::showFirst() {
  while (const std::unique_ptr<QLayoutItem> item{choices_->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->deleteLater();
  }
  const Message first = messages_.empty() ? Message() : messages_.front();
  for (const Choice& choice : first.choices)
    choices_->addWidget(textButton(choice.text, [this, text = first.text, run = choice.run] {
      withdraw(text);
      run();
    }));
  setTonedText(label_, {}, first.tone);
  label_->setToolTip(messages_.empty() ? QString() : plainTip(first.text));
  label_->setAccessibleDescription(first.text);
  close_->setVisible(!messages_.empty());
  setAutoFillBackground(!messages_.empty());
  constexpr int leastMs = 10'000;
  constexpr int msPerLetter = 80;
  expiry_.stop();
  if (!messages_.empty() && first.urgency() == 0)
    expiry_.start(leastMs + msPerLetter * static_cast<int>(first.text.size()));
  elide();
  // The buttons take their room only with the next layout.
  post(this, [this] { elide(); });
}

void MessageBar::elide() {
  const QString text = messages_.empty() ? QString() : messages_.front().text.simplified();
  all_->setText(messages_.size() > 1 ? tr("Read all %1").arg(messages_.size()) : tr("Read all"));
  all_->setVisible(messages_.size() > 1 ||
                   fontMetrics().horizontalAdvance(text) > label_->width() + (all_->isVisible() ? all_->width() : 0));
  layout()->activate();
  label_->setText(fontMetrics().elidedText(text, Qt::ElideRight, label_->width()));
}

void MessageBar::showAll() {
  auto* box = new QMessageBox(QMessageBox::NoIcon, tr("Notices"), texts().join("\n\n"), QMessageBox::Close, window());
  box->setTextFormat(Qt::PlainText);
  box->setTextInteractionFlags(Qt::TextSelectableByMouse);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
}

QStringList MessageBar::texts() const {
  QStringList texts;
  for (const Message& message : messages_) texts << message.text;
  return texts;
}

}  // namespace cellreel::ui
