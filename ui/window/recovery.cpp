#include "ui/window/recovery.hpp"

#include <QDir>
#include <QUuid>

#include "core/base/system/machine.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

QDir recoveryFolder() {
  return {qt((stateFolder() / "recovery").string())};
}

}  // namespace

Recovery::Recovery(Document& document, FileCommands& files, MessageBar& messages)
    : document_(document),
      files_(files),
      messages_(messages),
      copy_(recoveryFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".cellreel")),
      lock_(copy_ + ".lock") {
  connect(&writer_, &Task::failed, this, [this](const QString& message) {
    messages_.say(tr("Unsaved work would not survive a crash. %1").arg(message), Tone::Warning);
  });
  recoveryFolder().mkpath(".");
  for (const QFileInfo& copy : recoveryFolder().entryInfoList({"*.cellreel"}, QDir::Files, QDir::Time))
    offer(copy.filePath());
  lock_.tryLock();
  timer_.setSingleShot(true);
  timer_.setInterval(500);
  connect(&timer_, &QTimer::timeout, this, &Recovery::keep);
  for (const auto change :
       {&Document::movieChanged, &Document::recipeChanged, &Document::viewChanged, &Document::statusChanged})
    connect(&document, change, this, [this] {
      if (!timer_.isActive()) timer_.start();
    });
}

Recovery::~Recovery() {
  writer_.shutDown();
  if (released_) QFile::remove(copy_);
}

void Recovery::keep() {
  // While a movie opens, the project would name the one before.
  if (document_.opening()) return;
  writer_.runLatest(
      [copy = copy_, modified = document_.modified(), project = document_.project()](const Task::Run& /*run*/) {
        if (modified)
          saveProject(project, copy.toStdString());
        else
          QFile::remove(copy);
      });
}

void Recovery::offer(const QString& copy) {
  QLockFile owner(copy + ".lock");
  owner.setStaleLockTime(0);  // only a dead process gives a lock up
  if (!owner.tryLock()) return;
  try {
    const Project project = loadProject(copy.toStdString());
    const auto restore = [this, project, copy] {
      files_.afterSaving([this, project, copy] {
        // While the movie is missing, only this copy has the corrections.
        if (!files_.openProject(project, {})) return;
        document_.markUnsaved();
        QFile::remove(copy_);
        QFile::rename(copy, copy_);
      });
    };
    const QString movie = qt(project.movie.location);
    const QString time = QLocale().toString(QFileInfo(copy).lastModified(), QLocale::ShortFormat);
    messages_.say(movie.isEmpty() ? tr("Cellreel ended with an unsaved recipe, from %1.").arg(time)
                                  : tr("Cellreel ended with unsaved work on '%1', from %2.").arg(movie, time),
                  Tone::Normal, {{tr("Restore"), restore}, {tr("Discard"), [copy] { QFile::remove(copy); }}});
  } catch (const Error& error) {
    messages_.say(error.what(), Tone::Error, {{tr("Discard"), [copy] { QFile::remove(copy); }}});
  }
}

}  // namespace cellreel::ui
