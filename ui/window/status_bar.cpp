#include "ui/window/status_bar.hpp"

#include <QProgressBar>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/state/pixel_probe.hpp"

namespace cellreel::ui {
namespace {

QString pathText(const Picture* picture) {
  if (picture == nullptr || !picture->complete) return {};
  if (picture->engine->kind() == BackendKind::Cpu) return QObject::tr("CPU, uploaded to the screen");
  return picture->raw.front().shown.front().memory() == Memory::Device ? QObject::tr("GPU, CUDA-GL interop")
                                                                       : QObject::tr("GPU, shown through the host");
}

QString timesText(const Recipe& recipe, LivePreview& preview) {
  const auto cpu = preview.speed().msOf(recipe, BackendKind::Cpu);
  const auto gpu = preview.speed().msOf(recipe, BackendKind::Gpu);
  QStringList parts;
  if (cpu) parts << QObject::tr("CPU %1 ms").arg(shortNumber(*cpu, 2));
  if (gpu) parts << QObject::tr("GPU %1 ms").arg(shortNumber(*gpu, 2));
  if (cpu && gpu > 0) parts << QString("%1×").arg(shortNumber(*cpu / *gpu, 2));
  if (preview.playing()) parts << QObject::tr("%1 frames/s").arg(preview.speed().framesPerSecond());
  return parts.join(" · ") + "  ";
}

QWidget* makeExportGauge(Exporter& exporter) {
  QLabel* text = named(plainLabel(), QObject::tr("Export status"));
  auto* bar = named(new QProgressBar, QObject::tr("Export progress"));
  bar->setFixedWidth(140);
  QAbstractButton* cancel = textButton(QObject::tr("Cancel"), [&exporter] { exporter.cancel(); });
  QWidget* gauge = widgetWith(row({text, bar, named(cancel, QObject::tr("Cancel the export"))}));
  QObject::connect(&exporter, &Exporter::runningChanged, gauge,
                   [gauge, &exporter] { gauge->setVisible(exporter.running()); });
  QObject::connect(&exporter, &Exporter::progressed, gauge, [text, bar](const QString& task, int percent) {
    text->setText(task);
    bar->setValue(percent);
  });
  return gauge;
}

}  // namespace

QStatusBar* makeStatusBar(Document& document, LivePreview& preview, const Views& views, Exporter& exporter) {
  auto* bar = new QStatusBar;
  bar->setSizeGripEnabled(false);
  bar->setContentsMargins(4, 0, 8, 0);
  QLabel* pixel = named(plainLabel(), QObject::tr("Under the cursor"));
  QLabel* task = plainLabel({}, Tone::Warning);
  QLabel* zoom = plainLabel({}, Tone::Quiet);
  QLabel* path = named(plainLabel({}, Tone::Quiet), QObject::tr("Display path"));
  QLabel* times = named(plainLabel(), QObject::tr("Time of the recipe"));
  times->setToolTip(QObject::tr("The whole recipe, for one frame. The panel of computing times has more."));
  QWidget* gauge = makeExportGauge(exporter);
  pixel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  // The view must not jump when the gauge appears.
  pixel->setMinimumHeight(gauge->sizeHint().height());
  bar->addWidget(pixel, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{task, gauge, times, zoom, path})
    bar->addPermanentWidget(widget);
  gauge->hide();

  auto* probe = new PixelProbe(document, preview);
  probe->setParent(bar);
  for (const MovieView* view : views.sections())
    QObject::connect(view, &MovieView::hovered, probe, &PixelProbe::pointAt);
  QObject::connect(probe, &PixelProbe::described, pixel, &QLabel::setText);
  QObject::connect(&document, &Document::statusChanged, task,
                   [task, &document] { task->setText(document.opening() ? QObject::tr("Opening…") : QString()); });
  QObject::connect(&preview, &LivePreview::passMoved, task, [task](const QString& name, int percent) {
    task->setText(name.isEmpty() ? name : QString("%1: %2%").arg(name).arg(percent));
  });
  QObject::connect(&preview, &LivePreview::ticked, path, [=, &document, &preview, &view = views.main()] {
    times->setText(timesText(document.recipe(), preview));
    if (const QString text = pathText(preview.picture()); !text.isEmpty()) path->setText(text);
    if (preview.picture() != nullptr) zoom->setText(shortNumber(100 * view.placement().camera.zoom, 2) + "%  ");
  });
  return bar;
}

}  // namespace cellreel::ui
