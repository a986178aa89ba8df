#pragma once

#include <QApplication>
#include <QWidget>

#include "core/engine/engines.hpp"
#include "ui/window/main_window.hpp"

namespace cellreel::test {

/// Runs the event loop until `done`. Throws after a time that only a fault would take.
void waitUntil(const std::function<bool()>& done, const std::string& what, double patienceMs = 60'000);

/// A real window, worked with mouse and key events.
class Driver {
 public:
  explicit Driver(Engines& engines, QSize size = {1366, 768});

  ui::Document& document() { return workspace_.document; }
  ui::LivePreview& preview() { return workspace_.preview; }
  ui::Results& results() { return workspace_.results; }
  ui::Player& player() { return workspace_.player; }
  ui::MainWindow& window() { return window_; }
  ui::MovieView& view() { return *window_.findChild<ui::MovieView*>(); }

  /// The first widget of a class, seen or not.
  template <class Widget>
  Widget& part() {
    for (QWidget* widget : window_.findChildren<QWidget*>())
      if (auto* found = dynamic_cast<Widget*>(widget)) return *found;
    throw Error("The window has no such part.");
  }
  /// Waits for a visible control with this accessible name.
  template <class Widget = QWidget>
  Widget& control(const QString& name) {
    return dynamic_cast<Widget&>(findControl(name));
  }

  void open(const std::string& movie, const Recipe& recipe = {});
  /// Waits for the final picture of what the document says.
  void settle();
  /// Brings a docked panel to the front by its tab.
  void showPanel(const QString& title);
  /// A tool is first brought into sight by its mode.
  void click(const QString& name);
  static void click(QWidget& widget, QPoint point);
  static void hover(QWidget& widget, QPoint point);
  static void drag(QWidget& widget, QPoint from, QPoint to);
  static void wheel(QWidget& widget, QPoint point, int notches);
  /// Into the frontmost window.
  void press(const QKeySequence& key);
  void typeText(const QString& text);
  /// Replaces a field's text, without Enter.
  void fill(const QString& name, const QString& text);
  void enter(const QString& name, const QString& text);
  void choose(const QString& name, const QString& itemStart);
  /// Picks an entry from the menus by its text.
  void command(const QString& text);
  void answerFileDialog(const std::string& path);
  void drop(const std::string& path);
  void awaitMessage(const QString& part);
  /// Clicks the question that starts so.
  void ask(const QString& start);
  /// How many controls have been clicked or filled in, questions asked, commands picked and files named.
  int actions() const { return actions_; }
  /// The colour on screen at the middle of a frame pixel.
  QColor colourAt(int x, int y);
  QPoint pointOf(int x, int y);

 private:
  QWidget& findControl(const QString& name);
  QWidget& front();
  void chooseModeOf(const QString& tool);

  std::unique_ptr<FramePresenter> presenter_;
  ui::Workspace workspace_;
  ui::MainWindow window_;
  int actions_ = 0;
};

}  // namespace cellreel::test
