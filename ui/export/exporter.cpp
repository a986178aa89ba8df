#include "ui/export/exporter.hpp"

#include <QImage>

#include "core/base/bounded_queue.hpp"
#include "core/base/on_exit.hpp"
#include "core/bench/backend_choice.hpp"
#include "core/codecs/codecs.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Exporter::Exporter(Document& document, LivePreview& preview, MovieView& view)
    : document_(document), preview_(preview), view_(view), runner_([this](const std::string& message) {
        post(this, [this, message] { emit failed(tr("Nothing was exported. %1").arg(qt(message))); });
      }) {}

Exporter::Framing Exporter::framing() const {
  const Size size = document_.source().size();
  Placement placement = view_.placement();
  if (document_.view().camera) {
    const QRectF covered = placement.covered(size);
    const QPointF centre = placement.toFrame(covered.center());
    placement = {covered.size().toSize(), {placement.camera.zoom, centre.x(), centre.y()}, placement.pixelRatio};
  } else {
    // A fitted view is saved at a size that suits a slide, whatever the window's.
    const int side = greater(size.width, size.height);
    const double zoom = side > 2048 ? 2048.0 / side : std::ceil(600.0 / side);
    placement = {QSize(size.width, size.height) * zoom,
                 {zoom, size.width / 2.0, size.height / 2.0},
                 greater(1.0, side * zoom / 700)};
  }
  placement.viewport = placement.viewport.expandedTo({2, 2});
  return {preview_.looks(),
          placement,
          {0, document_.shownStages(), document_.view().composite, preview_.limits(), true, false}};
}

Progress Exporter::makeProgress() {
  struct Pace {
    std::string task;
    Stopwatch sinceStart;
    Stopwatch sinceReport;
  };
  return [this, pace = std::make_shared<Pace>()](const std::string& task, double share) {
    if (task != pace->task)
      *pace = {task, {}, {}};
    else if (pace->sinceReport.elapsedMs() < 100)
      return;
    pace->sinceReport = {};
    const double elapsedS = pace->sinceStart.elapsedMs() / 1000;
    const double leftS = share > 0 ? std::ceil(elapsedS * (1 - share) / share) : 0;
    const QString text =
        elapsedS > 0.5 && share > 0 ? tr("%1, %2 left").arg(qt(task), durationText(leftS, leftS)) : qt(task);
    post(this, [this, text, share] { emit progressed(text, static_cast<int>(100 * share)); });
  };
}

void Exporter::start(const ExportJob& job) {
  if (std::exchange(running_, true)) return;
  stop_ = {};
  emit runningChanged();
  emit progressed(tr("Exporting"), 0);
  runner_.submit([this, job, backend = preview_.backend(), framing = framing(),
                  source = stop_](const std::stop_token& closing) mutable {
    const std::stop_callback onClosing(closing, [&] { source.request_stop(); });
    const OnExit ending([this] {
      post(this, [this] {
        running_ = false;
        emit runningChanged();
      });
    });
    const ExportRequest& request = job.request;
    std::vector<std::string> notices;
    QString outcome = tr("Exported %1.").arg(qt(inQuotes(job.path())));
    try {
      const auto work = [&](Engine& engine) {
        if (!job.drawsTheView())
          notices = exportMovie(engine, request, makeProgress(), source.get_token()).notices;
        else
          exportView(engine, job, framing, source.get_token());
      };
      if (runOrFallBack(preview_.engines(),
                        chooseEngine(preview_.engines(), backend, request.recipe, request.source.size()), backend,
                        work))
        notices.emplace_back(fellBackNotice);
    } catch (const CodecError& error) {
      failToWrite(request.path, error.what());
    } catch (const Cancelled&) {
      outcome = tr("The export was cancelled, and nothing was written.");
    }
    post(this, [this, outcome, notices] {
      for (const std::string& notice : notices) emit noticed(qt(notice));
      emit ended(outcome);
    });
  });
}

/// Only the interface thread may draw.
QImage Exporter::render(const Picture& picture, const MovieInfo& info, const Framing& framing,
                        const std::stop_token& stop) {
  const auto drawn = std::make_shared<BoundedQueue<std::pair<QImage, std::string>>>(1, stop);
  post(this, [this, drawn, picture, framing, annotations = annotationsOf(info, picture.frame)] {
    std::pair<QImage, std::string> outcome{{}, "The view cannot be drawn."};
    try {
      outcome.first = view_.renderImage(picture, framing.looks, framing.placement, annotations);
    } catch (const Error& error) {
      outcome.second = error.what();
    }
    drawn->push(outcome);
  });
  const auto [image, failure] = drawn->pop();
  if (image.isNull()) throw DeviceError(failure);
  return image;
}

void Exporter::exportView(Engine& engine, const ExportJob& job, const Framing& framing, const std::stop_token& stop) {
  const ExportRequest& request = job.request;
  refuseToReplace(request.source.info(), request.path);
  PendingFile file(request.path, request.overwrite);
  Lane lane = Lane::inBackground(engine, stop);
  const Progress progress = makeProgress();
  Plan plan = bindRecipe(lane, request.source, request.recipe, Passes::Finish, progress);
  const auto imageOf = [&](int frame) {
    PictureSpec spec = framing.spec;
    spec.frame = frame;
    return render(makePicture(lane, plan, spec).picture, request.source.info(), framing, stop);
  };
  const FrameRange range = request.range.value_or(FrameRange{0, request.source.frameCount() - 1});
  if (job.kind == ExportKind::Picture) {
    if (!imageOf(range.first).save(qt(file.temporary().string()), "PNG"))
      throw IoError("Cannot write " + inQuotes(request.path) + ".");
  } else {
    // Video codecs need even sides.
    const Size size{framing.placement.viewport.width() / 2 * 2, framing.placement.viewport.height() / 2 * 2};
    const auto video = codecs().startVideo(file.temporary().string(), size, qRound(job.framesPerSecond));
    for (int frame = range.first; frame <= range.last; ++frame) {
      video->write(
          imageOf(frame).copy(0, 0, size.width, size.height).convertToFormat(QImage::Format_RGBX8888).constBits());
      progress(exportingTask, (frame - range.first + 1.0) / range.count());
    }
    video->finish();
  }
  throwIfStopped(stop);
  file.commit();
}

}  // namespace cellreel::ui
