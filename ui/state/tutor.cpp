#include "ui/state/tutor.hpp"

#include "core/engine/backend_choice.hpp"
#include "core/jobs/teach/recipe_teaching.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

Tutor::Tutor(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  using Outcome = BackgroundJob::Outcome;
  connect(&outliner_, &JobQueue::failed, this, &Tutor::failed);
  connect(&outliner_, &JobQueue::emptied, this, [this] {
    if (std::exchange(teachesNext_, false)) teach();
  });
  connect(&job_, &BackgroundJob::ended, this, [this](Outcome outcome, const QString& message) {
    emit teachingChanged();
    if (outcome == Outcome::Failed)
      emit failed(message);
    else
      emit told(outcome == Outcome::Done ? message : tr("Teaching was cancelled, and the model stays as it was."));
  });
  connect(&document, &Document::movieChanged, this, [this] {
    teachesNext_ = false;
    outliner_.cancelAll();
    job_.cancel();
  });
}

void Tutor::addCell(int frame, const std::vector<Point>& stroke) {
  outliner_.add([=, this] { return outliningOf(frame, stroke); });
}

BackgroundJob::Work Tutor::outliningOf(int frame, const std::vector<Point>& stroke) {
  return [this, frame, stroke, source = document_.source(), recipe = document_.usableRecipe(),
          backend = preview_.backend()](const std::stop_token& stop) {
    Lane lane(chooseEngine(preview_.engines(), backend, recipe, source.size()));
    lane.worker().setStopToken(stop);
    post(this, [this, stop, edit = outlineAt(lane, source, recipe, frame, stroke)] {
      if (!stop.stop_requested()) document_.edit([&](Recipe& changed) { changed.markup.edits.push_back(edit); });
    });
    return QString();
  };
}

void Tutor::teach() {
  // The last click counts too.
  teachesNext_ = outliner_.busy();
  if (teachesNext_ || teaching()) return;
  job_.start([this, source = document_.source(), recipe = document_.usableRecipe(), project = document_.project(),
              backend = preview_.backend()](const std::stop_token& stop) {
    Lane lane = Lane::inBackground(chooseEngine(preview_.engines(), backend, recipe, source.size()), stop);
    Corrections corrections = correctionsOf(lane, source, recipe);
    std::map<int, std::vector<Edit>> lastingOfOthers;
    for (auto& [position, other] :
         correctionsOfOtherPositions(lane, {project.movie, recipe, {}, project.otherPositions})) {
      std::ranges::move(other.examples, std::back_inserter(corrections.examples));
      lastingOfOthers[position] = other.lasting;
    }
    int shown = -1;
    const Lesson lesson = cellreel::teach(lane.worker(), corrections.model, corrections.examples, [&](double share) {
      if (const auto percent = static_cast<int>(100 * share); std::exchange(shown, percent) != percent)
        post(this, [this, percent] { emit progressed(percent); });
    });
    if (lesson.improved)
      post(this,
           [this, stop, recipe, lastingOfOthers, model = keepTaughtModel(lesson.model), lasting = corrections.lasting] {
             if (stop.stop_requested()) return;
             for (const auto& [position, edits] : lastingOfOthers) document_.restateEditsOf(position, edits);
             adopt(recipe, model, lasting);
           });
    return qt(lesson.report());
  });
  emit teachingChanged();
  emit progressed(0);
}

void Tutor::adopt(const Recipe& taught, const Path& model, const std::vector<Edit>& lasting) {
  const Stage& learner = taught.stages.at(teachableStage(taught));
  const auto index = document_.recipe().indexOf(learner.id);
  if (!index || document_.recipe().stages[*index].type != learner.type) {
    emit failed(tr("The stage that was taught is gone. Its model is kept as '%1'.").arg(qt(model.string())));
    return;
  }
  document_.edit([&](Recipe& recipe) {
    recipe.stages[*index].set("model", model.string());
    // Corrections that were made meanwhile stay as they are.
    std::vector<Edit>& edits = recipe.markup.edits;
    const auto [rest, restOfTaught] = std::ranges::mismatch(edits, taught.markup.edits);
    if (restOfTaught == taught.markup.edits.end())
      edits.insert(edits.erase(edits.begin(), rest), lasting.begin(), lasting.end());
  });
}

}  // namespace cellreel::ui
