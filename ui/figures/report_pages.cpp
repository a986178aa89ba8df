#include "ui/figures/report_pages.hpp"

#include "core/base/text.hpp"
#include "ui/figures/figure_drawing.hpp"

namespace cellreel::ui {
namespace {

QString escaped(const std::string& text) {
  return printable(text).toHtmlEscaped();
}

QString section(const QString& title, const Words& paragraphs) {
  QString html;
  for (const std::string& paragraph : paragraphs) html += "<p>" + escaped(paragraph) + "</p>";
  return html.isEmpty() ? html : "<h2>" + title + "</h2>" + html;
}

/// One table for each measure, rounded for reading.
QString statisticsHtml(const TextTable& table) {
  QString html;
  std::string measure;
  for (const Words& row : table.rows) {
    const auto text = [&](const char* column) {
      const auto place = static_cast<std::size_t>(std::ranges::find(table.columns, column) - table.columns.begin());
      return place < row.size() ? row[place] : std::string();
    };
    const auto number = [&](const char* column) {
      return text(column).empty() ? "" : roughly(parseNumber(text(column)).value_or(NAN));
    };
    const auto interval = [&](const char* low, const char* high) {
      return text(low).empty() ? "" : number(low) + " to " + number(high);
    };
    if (std::exchange(measure, text("measure")) != text("measure"))
      html += (html.isEmpty() ? "" : "</table>") + ("<h3>" + escaped(text("title") + " " + text("when"))) +
              QObject::tr(
                  "</h3><table width='100%' cellpadding='3' "
                  "cellspacing='0'><thead><tr><th>condition<th>dose<th>n<th>mean<th>95% CI"
                  "<th>less the control<th>95% CI<th>p (Holm)</tr></thead>")
                  .replace("<th>", "<th align='left' style='white-space: nowrap; padding-right: 8px'>");
    html += "<tr>";
    // The factors stand between the dose and the measure.
    Words group;
    for (std::size_t column = 0; table.columns[column] != "measure"; ++column)
      if (table.columns[column] != "dose" && table.columns[column] != "dose_unit" && !row[column].empty())
        group.push_back(row[column]);
    for (const std::string& field :
         {joined(group), text("dose") + " " + text("dose_unit"), text("n"), number("mean"),
          interval("ci_low", "ci_high"), number("difference"), interval("difference_ci_low", "difference_ci_high"),
          number("p_holm") + " " + text("note")})
      html += "<td>" + escaped(field) + "</td>";
    html += "</tr>";
  }
  return html.isEmpty() ? html : QObject::tr("<h2>Statistics</h2>") + html + "</table>";
}

QString answerHtml(const Report& report) {
  return section(report.question.empty() ? QObject::tr("In short") : escaped(report.question), report.answers);
}

QString detailsHtml(const Report& report) {
  return section(QObject::tr("Findings"), report.findings) + section(QObject::tr("Warnings"), report.warnings) +
         section(QObject::tr("Methods"), {report.methods}) + statisticsHtml(report.shownStatistics);
}

constexpr double pageWidthMm = 184;

}  // namespace

QString reportHtml(const Report& report) {
  return answerHtml(report) + detailsHtml(report);
}

ReportPages::ReportPages(const Report& report) : restOfTheText_(detailsHtml(report)) {
  buffer_.open(QIODevice::WriteOnly);
  writer_.setTitle(QObject::tr("Cellreel report"));
  writer_.setResolution(qRound(72 * FigureDrawing::unitsPerPoint));
  const double margin = (210 - pageWidthMm) / 2;
  writer_.setPageLayout(
      {QPageSize(QPageSize::A4), QPageLayout::Portrait, {margin, margin, margin, margin}, QPageLayout::Millimeter});
  painter_.begin(&writer_);
  painter_.setRenderHint(QPainter::LosslessImageRendering);

  addText(answerHtml(report) + (report.answeringFigures == 0 ? std::exchange(restOfTheText_, {}) : QString()));
}

void ReportPages::addTheRestOfTheText() {
  if (!restOfTheText_.isEmpty()) addText(std::exchange(restOfTheText_, {}));
}

void ReportPages::addText(const QString& html) {
  painter_.resetTransform();
  QTextDocument text;
  text.setDefaultFont(figureFont(8));
  text.setDefaultStyleSheet("h2 { font-size: 22px } h3 { font-size: 17px } td, th { font-size: 14px }");
  text.setUseDesignMetrics(true);
  text.setPageSize(QSizeF(writer_.width(), writer_.height()));
  text.setHtml(html);
  for (int page = 0; page < text.pageCount(); ++page) {
    QAbstractTextDocumentLayout::PaintContext context;
    context.palette.setColor(QPalette::Text, Qt::black);
    context.clip = QRect(0, page * writer_.height(), writer_.width(), writer_.height());
    if (page > 0 || rowEnd_ > 0) writer_.newPage();
    painter_.save();
    painter_.translate(-context.clip.topLeft());
    painter_.setClipRect(context.clip);
    text.documentLayout()->draw(&painter_, context);
    painter_.restore();
  }
  const double end = text.documentLayout()->blockBoundingRect(text.lastBlock()).bottom();
  next_ = {0, rowEnd_ = restOfTheText_.isEmpty() || text.pageCount() > 1 ? writer_.height() : qRound(end) + 20};
}

void ReportPages::add(const Figure& figure, bool followsTheText) {
  if (followsTheText) addTheRestOfTheText();
  constexpr int gap = 24;
  const FigureDrawing drawing(figure,
                              figure.images.size() < 2 && figure.panels.empty() ? usualFigureWidthMm : pageWidthMm - 1);
  const QSize size = drawing.size();
  if (next_.x() + size.width() > writer_.width()) next_ = {0, rowEnd_ + gap};
  if (next_.y() + size.height() > writer_.height() && rowEnd_ > 0) {
    writer_.newPage();
    next_ = {0, rowEnd_ = 0};
  }
  const double scale = lesser(1.0, 1.0 * writer_.height() / size.height());
  painter_.setTransform(QTransform::fromTranslate(next_.x(), next_.y()).scale(scale, scale));
  drawing.paint(painter_);
  rowEnd_ = greater(rowEnd_, next_.y() + size.height());
  next_.rx() += size.width() + gap;
}

std::string ReportPages::finish() {
  addTheRestOfTheText();
  painter_.end();
  return buffer_.data().toStdString();
}

}  // namespace cellreel::ui
