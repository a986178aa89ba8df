#include "ui/export/exporter.hpp"

#include "core/engine/backend_choice.hpp"
#include "core/formats/codecs/codecs.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Exporter::Exporter(Document& document, LivePreview& preview, MovieView& view)
    : document_(document), preview_(preview), view_(view) {
  connect(&job_, &BackgroundJob::ended, this, [this](BackgroundJob::Outcome outcome, const QString& message) {
    emit runningChanged();
    if (outcome == BackgroundJob::Outcome::Failed)
      emit failed(tr("Nothing was exported. %1").arg(message));
    else
      emit ended(outcome == BackgroundJob::Outcome::Done ? message
                                                         : tr("The export was cancelled, and nothing was written."));
  });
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
  if (running()) return;
  job_.start([this, job, backend = preview_.backend(),
              view = ViewExport(document_, preview_, view_)](const std::stop_token& stop) {
    const ExportRequest& request = job.request;
    std::vector<std::string> notices;
    const auto work = [&](Engine& engine) {
      if (job.drawsTheView())
        view.write(engine, request, job.kind == ExportKind::Video ? std::optional(job.framesPerSecond) : std::nullopt,
                   makeProgress(), stop);
      else
        notices = exportMovie(engine, request, makeProgress(), stop).notices;
    };
    try {
      Engines& engines = preview_.engines();
      if (runOrFallBack(engines, chooseEngine(engines, backend, request.recipe, request.source.size()), backend, work))
        notices.emplace_back(fellBackNotice);
    } catch (const CodecError& error) {
      failToWrite(request.path, error.what());
    }
    for (const std::string& notice : notices) post(this, [this, notice] { emit noticed(qt(notice)); });
    return tr("Exported %1.").arg(qt(inQuotes(job.path())));
  });
  emit runningChanged();
  emit progressed(tr("Exporting"), 0);
}

}  // namespace cellreel::ui
