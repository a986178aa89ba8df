#include "ui/panels/z_step_question.hpp"

#include <QAbstractButton>
#include <QLabel>
#include <QLineEdit>

#include "core/base/text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

QWidget* makeZStepQuestion(Document& document) {
  QLabel* question = wrappedLabel({}, Tone::Warning);
  auto* field = named(new QLineEdit, QObject::tr("Distance between slices"));
  field->setFixedWidth(90);
  const auto answer = [=, &document] {
    MovieChoice movie = document.wantedMovie();
    movie.options.calibration.zStepUm = parseMicrometres(field->text().toStdString());
    if (movie.options.calibration.zStepUm > 0)
      document.openMovie(movie);
    else
      setTonedText(question, QObject::tr("Type a number above 0, with a point for decimals."), Tone::Error);
  };
  QObject::connect(field, &QLineEdit::returnPressed, field, answer);
  QWidget* bar = widgetWith(
      row({{question, 1}, field, textButton(QObject::tr("Use this z step"), answer)}, {.margins = {10, 3, 3, 3}}));
  bar->setAutoFillBackground(true);
  bar->setBackgroundRole(QPalette::Base);
  bar->hide();
  const auto ask = [=, &document] {
    const Calibration known = document.calibration();
    bar->setVisible(document.hasMovie() && document.source().isVolume() && !known.zStepInPixels());
    setTonedText(question,
                 known.pixelSizeUm ? QObject::tr("How many µm lie between two slices? The file does not say.")
                                   : QObject::tr("How many widths of a pixel lie between two slices? For µm, first "
                                                 "give the pixel size in the Movie panel."),
                 Tone::Warning);
  };
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged})
    QObject::connect(&document, change, bar, ask);
  return bar;
}

}  // namespace cellreel::ui
