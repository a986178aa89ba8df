#pragma once

#include "ui/common/widgets.hpp"

namespace cellreel::ui {

/// Errors, notices and offers, above the view and in nobody's way.
class MessageBar : public QWidget {
 public:
  struct Choice {
    QString text;
    std::function<void()> run;
  };

  MessageBar() { setLayout(column({}, {.spacing = 1})); }
  /// A message with choices stays until it is answered or closed.
  void say(const QString& text, Tone tone, const std::vector<Choice>& choices = {});
  /// A choice that goes when the others do.
  void offer(const QString& text, const Choice& choice) {
    say(text, Tone::Normal, {choice});
    messages_.back().asks = false;
  }
  /// Takes away those without choices.
  void clear();
  QStringList texts() const;

 private:
  struct Message {
    QString text;
    bool asks = false;
    QWidget* widget = nullptr;
  };
  void removeWhere(const std::function<bool(const Message&)>& matches);

  std::vector<Message> messages_;
};

}  // namespace cellreel::ui
