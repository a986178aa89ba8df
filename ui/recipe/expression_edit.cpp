#include "ui/recipe/expression_edit.hpp"

#include <QAbstractItemView>
#include <QRegularExpression>

#include "core/methods/signals/expression.hpp"

namespace cellreel::ui {

ExpressionEdit::ExpressionEdit() {
  completer_->setWidget(this);
  completer_->setCaseSensitivity(Qt::CaseInsensitive);
  completer_->setFilterMode(Qt::MatchContains);
  connect(this, &QLineEdit::textEdited, this, &ExpressionEdit::complete);
  connect(completer_, qOverload<const QString&>(&QCompleter::activated), this, [this](const QString& name) {
    const int start = startOfName();
    setSelection(start, cursorPosition() - start);
    insert(name);
    completer_->popup()->hide();
  });
}

void ExpressionEdit::offer(QStringList columns) {
  static const std::vector<std::string> functions = Expression::functionNames();
  for (const std::string& function : functions) columns << QString::fromStdString(function) + '(';
  if (columns != names_->stringList()) names_->setStringList(columns);
}

int ExpressionEdit::startOfName() const {
  static const QRegularExpression name(R"([A-Za-z_][\w.]*$)");
  const auto start = static_cast<int>(text().left(cursorPosition()).indexOf(name));
  return start < 0 ? cursorPosition() : start;
}

void ExpressionEdit::complete() {
  const QString begun = text().left(cursorPosition()).mid(startOfName());
  completer_->setCompletionPrefix(begun);
  if (begun.isEmpty() || names_->stringList().contains(begun))
    completer_->popup()->hide();
  else
    completer_->complete();
}

}  // namespace cellreel::ui
