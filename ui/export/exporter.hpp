#pragma once

#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

enum class ExportKind { Frames, Tables, Tracks, Picture, Video };

struct ExportJob {
  ExportKind kind = ExportKind::Frames;
  ExportRequest request;
  double framesPerSecond = 15;

  bool drawsTheView() const { return kind >= ExportKind::Picture; }
  Path path() const {
    if (kind == ExportKind::Tracks) return request.ctc;
    return kind == ExportKind::Tables ? request.table : request.path;
  }
};

/// Runs one export at a time in the background.
class Exporter : public QObject {
  Q_OBJECT

 public:
  Exporter(Document& document, LivePreview& preview, MovieView& view);

  bool running() const { return running_; }
  void start(const ExportJob& job);
  void cancel() { stop_.request_stop(); }

 signals:
  void runningChanged();
  void progressed(const QString& text, int percent);
  void ended(const QString& message);
  void noticed(const QString& message);
  void failed(const QString& message);

 private:
  /// The view as it was when the export started.
  struct Framing {
    Looks looks;
    Placement placement;
    PictureSpec spec;
  };
  Framing framing() const;
  Progress makeProgress();
  void exportView(Engine& engine, const ExportJob& job, const Framing& framing, const std::stop_token& stop);
  QImage render(const Picture& picture, const MovieInfo& info, const Framing& framing, const std::stop_token& stop);

  Document& document_;
  LivePreview& preview_;
  MovieView& view_;
  bool running_ = false;
  std::stop_source stop_;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
