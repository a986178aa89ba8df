#pragma once

#include <qcustomplot.h>
#include <QBuffer>
#include <QPdfWriter>
#include <QTextDocument>

#include "core/results/report/report.hpp"

namespace cellreel::ui {

/// All of a report but its figures: findings, warnings, methods and statistics.
QString reportHtml(const Report& report);

/// A whole report on A4: the answer with its figures, the other text, and the other figures in two columns.
class ReportPages {
 public:
  explicit ReportPages(const Report& report);

  /// Those that answer the question come before the rest of the text.
  void add(const Figure& figure, bool followsTheText);
  /// The PDF file's bytes.
  std::string finish();

 private:
  /// It starts on a new page, unless nothing has been written yet.
  void addText(const QString& html);
  void addTheRestOfTheText();

  QString restOfTheText_;
  QBuffer buffer_;
  QPdfWriter writer_{&buffer_};
  QCPPainter painter_;
  /// Where the next figure goes, and where the row of figures ends.
  QPoint next_;
  int rowEnd_ = 0;
};

}  // namespace cellreel::ui
