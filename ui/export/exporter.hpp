#pragma once

#include "ui/common/task.hpp"
#include "ui/export/view_export.hpp"

namespace cellreel::ui {

enum class ExportKind { Frames, Tables, Tracks, Picture, Video };

struct ExportJob {
  ExportKind kind = ExportKind::Frames;
  ExportRequest request;
  double framesPerSecond = 15;
  Shot shot = Shot::Flat;

  bool drawsTheView() const { return kind >= ExportKind::Picture; }
  Path path() const {
    for (const Path& named : {request.ctc, request.geff, request.trackMate, request.path})
      if (!named.empty()) return named;
    return request.table;
  }
};

/// Runs one export at a time in the background.
class Exporter : public QObject {
  Q_OBJECT

 public:
  Exporter(Document& document, LivePreview& preview, const Views& views);

  bool running() const { return task_.running(); }
  void start(const ExportJob& job);
  void cancel() { task_.cancel(); }

 signals:
  void runningChanged();
  void progressed(const QString& text, int percent);
  void ended(const QString& message);
  void noticed(const QString& message);
  void failed(const QString& message);

 private:
  struct Activity {
    QString name;
    double firstShare = 0;
    Stopwatch clock;
  };

  void showProgress(const QString& activity, double share);

  Document& document_;
  LivePreview& preview_;
  const Views& views_;
  Path path_;
  Activity activity_;
  Task task_;
};

}  // namespace cellreel::ui
