#pragma once

#include <QCompleter>
#include <QLineEdit>
#include <QStringListModel>

namespace cellreel::ui {

/// A line for a formula, which completes the name that is being typed.
class ExpressionEdit : public QLineEdit {
 public:
  ExpressionEdit();
  void offer(QStringList columns);

 private:
  /// Where the name before the cursor starts.
  int startOfName() const;
  void complete();

  QStringListModel* names_ = new QStringListModel(this);
  QCompleter* completer_ = new QCompleter(names_, this);
};

}  // namespace cellreel::ui
