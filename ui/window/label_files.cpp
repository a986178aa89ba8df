#include "ui/window/label_files.hpp"

#include <QFileInfo>

#include "core/formats/label_movie.hpp"
#include "core/formats/roi/roi_movie.hpp"
#include "core/formats/tracks/track_graph.hpp"
#include "core/jobs/export/recipe_choice.hpp"

namespace cellreel::ui {
namespace {

bool holdsLabelsFor(const Path& path, const Source& movie) {
  if (isRoiSet(path)) return true;
  try {
    return resolved(path) != resolved(movie.info().location) &&
           lookOf(Source(openLabelMovie(path, movie))).is != LabelLook::Is::Grey;
  } catch (const Error&) {
    return false;  // it is then opened as a movie, which reports what is wrong with it
  }
}

}  // namespace

LabelFiles::LabelFiles(Document& document, MessageBar& messages, Opener openAsMovie)
    : document_(document), messages_(messages), openAsMovie_(std::move(openAsMovie)) {
  connect(&task_, &Task::failed, this, [this](const QString& message) { messages_.say(message, Tone::Error); });
}

void LabelFiles::layTracksOver(const QString& path) {
  // A file dialog gives one of the files in a folder of tracks.
  const QFileInfo file(path);
  const QString store = file.isDir() || isTrackFile(path.toStdString()) ? file.absoluteFilePath() : file.absolutePath();
  document_.edit([&](Recipe& recipe) { recipe = withTracksFrom(recipe, store.toStdString()); });
  document_.changeView([](ViewSettings& view) { view.selectedStage.clear(); });
}

void LabelFiles::layOver(const QString& path) {
  if (isTrackFile(path.toStdString())) return layTracksOver(path);
  int place = 0;
  document_.edit([&](Recipe& recipe) {
    Stage added = recipe.makeStage("labels_from");
    place = static_cast<int>(std::ranges::find(recipe.stages, added.type, &Stage::type) - recipe.stages.begin());
    if (place == std::ssize(recipe.stages)) {
      // What was measured so far keeps its tables.
      if (recipe.measure.empty() && givesTables(recipe)) recipe.measure = {recipe.stages.back().id};
      if (!recipe.measure.empty()) recipe.measure.push_back(added.id);
      recipe.stages.push_back(std::move(added));
    }
    recipe.stages[place].enabled = true;
    recipe.stages[place].set("path", QFileInfo(path).absoluteFilePath().toStdString());
  });
  document_.selectStage(place);
}

void LabelFiles::takeDropped(const QString& path) {
  if (!document_.hasMovie() || extensionOf(path.toStdString()) == projectExtension) {
    openAsMovie_(path);
    return;
  }
  task_.runLatest([this, path, movie = document_.source()](const Task::Run& run) {
    run.deliver([this, path, labels = holdsLabelsFor(path.toStdString(), movie)] {
      if (!labels) {
        openAsMovie_(path);
        return;
      }
      const Recipe before = document_.recipe();
      layOver(path);
      if (isRoiSet(path.toStdString()) || isTrackFile(path.toStdString())) return;
      messages_.offer(tr("The labels are laid over the movie."),
                      {tr("Open them as a movie instead"), [=, this] {
                         document_.edit([&](Recipe& recipe) { recipe = before; });
                         openAsMovie_(path);
                       }});
    });
  });
}

}  // namespace cellreel::ui
