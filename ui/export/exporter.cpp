#include "ui/export/exporter.hpp"

#include "core/formats/codecs/codecs.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

Exporter::Exporter(Document& document, LivePreview& preview, const Views& views)
    : document_(document), preview_(preview), views_(views) {
  connect(&task_, &Task::progressed, this, &Exporter::showProgress);
  connect(&task_, &Task::noticed, this, &Exporter::noticed);
  connect(&task_, &Task::failed, this,
          [this](const QString& message) { emit failed(tr("Nothing was exported. %1").arg(message)); });
  connect(&task_, &Task::ended, this, [this](Task::Outcome outcome) {
    emit runningChanged();
    if (outcome == Task::Outcome::Done) emit ended(tr("Exported %1.").arg(qt(inQuotes(path_))));
    if (outcome == Task::Outcome::Cancelled) emit ended(tr("The export was cancelled, and nothing was written."));
  });
}

void Exporter::showProgress(const QString& activity, double share) {
  if (activity != activity_.name) activity_ = {activity, share, {}};
  const double elapsedS = activity_.clock.elapsedMs() / 1000;
  const double leftS = std::ceil(elapsedS * (1 - share) / (share - activity_.firstShare));
  const bool telling = elapsedS > 0.5 && share > activity_.firstShare;
  emit progressed(telling ? tr("%1, %2 left").arg(activity, durationText(leftS, leftS)) : activity,
                  qFloor(100 * share));
}

void Exporter::start(const ExportJob& job) {
  if (running()) return;
  path_ = job.path();
  activity_ = {};
  const auto work = [this, job, view = ViewExport(document_, preview_, views_, job.shot)](
                        const Task::Run& run, Lane& lane, const Snapshot& /*now*/) {
    try {
      if (job.drawsTheView())
        view.write(lane, job.request, job.kind == ExportKind::Video ? std::optional(job.framesPerSecond) : std::nullopt,
                   run.progress);
      else
        run.deliver([this, notices = exportMovie(lane.engine(), job.request, run.progress, run.stop).notices] {
          for (const std::string& notice : notices) emit noticed(qt(notice));
        });
    } catch (const CodecError& error) {
      failToWrite(job.request.path, error.what());
    }
  };
  task_.restart(Task::onLane({preview_.engines(), preview_.backend(), job.request.source, job.request.recipe}, work));
  emit runningChanged();
  emit progressed(tr("Exporting"), 0);
}

}  // namespace cellreel::ui
