#include "ui/figures/figure_files.hpp"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "core/base/error.hpp"

namespace cellreel::ui {
namespace {

constexpr int unitsPerInch = 72 * FigureDrawing::unitsPerPoint;

std::string pdfOf(const Figure& figure, const FigureDrawing& drawing) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter writer(&buffer);
  writer.setTitle(printable(figure.title));
  writer.setResolution(unitsPerInch);
  writer.setPageSize(
      QPageSize(QSizeF(drawing.size()) / FigureDrawing::unitsPerPoint, QPageSize::Point, {}, QPageSize::ExactMatch));
  writer.setPageMargins({});
  drawing.paint(writer, {});
  return buffer.data().toStdString();
}

std::string svgOf(const FigureDrawing& drawing) {
  QBuffer buffer;
  QSvgGenerator generator;
  generator.setOutputDevice(&buffer);
  // Qt writes these two without escaping them, so they get none of the user's text.
  generator.setTitle("Figure");
  generator.setDescription("Made with Cellreel " CELLREEL_VERSION);
  generator.setResolution(unitsPerInch);
  generator.setSize(drawing.size());
  generator.setViewBox(QRect({}, drawing.size()));
  drawing.paint(generator, {});
  return buffer.data().toStdString();
}

std::string pngOf(const FigureDrawing& drawing) {
  constexpr double dotsPerInch = 300;
  const double scale = dotsPerInch / unitsPerInch;
  QImage image(drawing.size() * scale, QImage::Format_RGB32);
  image.fill(Qt::white);
  drawing.paint(image, QTransform::fromScale(scale, scale));
  image.setDotsPerMeterX(qRound(dotsPerInch / 0.0254));
  image.setDotsPerMeterY(image.dotsPerMeterX());
  QBuffer buffer;
  if (!image.save(&buffer, "PNG")) throw MemoryError("There is no memory for a figure's picture.");
  return buffer.data().toStdString();
}

}  // namespace

std::string fileOf(const Figure& figure, const FigureDrawing& drawing, std::string_view ending) {
  if (ending == ".pdf") return pdfOf(figure, drawing);
  if (ending == ".svg") return svgOf(drawing);
  if (ending == ".png") return pngOf(drawing);
  if (ending == ".csv") return figure.numbers.csv();
  throw InputError("End the figure's name in .pdf, .svg, .png or .csv.");
}

}  // namespace cellreel::ui
