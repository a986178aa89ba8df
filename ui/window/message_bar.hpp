#pragma once

#include <QTimer>

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

/// One line above the view, for errors, notices and offers. It shows the most pressing, and its height never changes.
class MessageBar : public QWidget {
 public:
  struct Choice {
    QString text;
    std::function<void()> run;
  };

  MessageBar();

  /// A message with choices stays until it is answered or closed, and an error until it is closed or cleared. Any other
  /// expires once it has been on show for a while.
  void say(const QString& text, Tone tone, const std::vector<Choice>& choices = {});
  /// A notice with the button that settles it. It goes as those without choices do.
  void offer(const QString& text, const Choice& choice, Tone tone = Tone::Normal) { add({text, tone, {choice}}); }
  void withdraw(const QString& text);
  /// Takes away all that ask for no answer.
  void clear();
  QStringList texts() const;

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override { elide(); }

 private:
  struct Message {
    QString text;
    Tone tone = Tone::Normal;
    std::vector<Choice> choices;
    bool asks = false;

    int urgency() const { return tone == Tone::Error ? 2 : asks ? 1 : 0; }
  };

  void add(const Message& message);
  void showFirst();
  void elide();
  void showAll();

  /// The most pressing first, and among equals the latest.
  std::vector<Message> messages_;
  QLabel* label_ = named(plainLabel(), tr("Notice"));
  QHBoxLayout* choices_ = row({}, {.spacing = 3});
  QAbstractButton* all_ = textButton(tr("Read all"), [this] { showAll(); });
  QAbstractButton* close_ = nullptr;
  QTimer expiry_;
};

}  // namespace cellreel::ui
