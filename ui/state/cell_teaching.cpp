#include "ui/state/cell_teaching.hpp"

#include "core/jobs/teach/recipe_teaching.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

CellTeaching::CellTeaching(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  for (const Task* task : {&outliner_, &task_}) {
    connect(task, &Task::failed, this, &CellTeaching::failed);
    connect(task, &Task::noticed, this, &CellTeaching::told);
  }
  connect(&outliner_, &Task::ended, this, [this] {
    if (std::exchange(teachesNext_, false)) teach();
  });
  connect(&task_, &Task::progressed, this,
          [this](const QString& /*activity*/, double share) { emit progressed(qFloor(100 * share)); });
  connect(&task_, &Task::ended, this, &CellTeaching::teachingChanged);
  connect(&document, &Document::movieChanged, this, [this] {
    teachesNext_ = false;
    outliner_.cancel();
    cancel();
  });
}

void CellTeaching::cancel() {
  if (teaching()) emit told(tr("Teaching was cancelled, and the model stays as it was."));
  task_.cancel();
}

void CellTeaching::addCell(int frame, const std::vector<Point>& stroke, Axis across) {
  const auto outline = [=, this](const Task::Run& run, Lane& lane, const Snapshot& now) {
    run.deliver([this, edit = outlineAt(lane, now.source, now.recipe, frame, stroke, across)] {
      document_.edit([&](Recipe& changed) { changed.markup.edits.push_back(edit); });
    });
  };
  outliner_.queue([=, this] { return Task::onLane(preview_.snapshot(), outline, LaneOptions()); });
}

void CellTeaching::teach() {
  // The last click counts too.
  teachesNext_ = outliner_.running();
  if (teachesNext_ || teaching()) return;
  task_.restart(Task::onLane(preview_.snapshot(), [this, project = document_.project()](
                                                      const Task::Run& run, Lane& lane, const Snapshot& now) {
    Corrections corrections = correctionsOf(lane, now.source, now.recipe);
    std::map<int, std::vector<Edit>> restatedOfOthers;
    for (auto& [position, other] :
         correctionsOfOtherPositions(lane, {project.movie, now.recipe, {}, project.otherPositions})) {
      std::ranges::move(other.examples, std::back_inserter(corrections.examples));
      restatedOfOthers[position] = other.restated;
    }
    Lesson lesson = cellreel::teach(lane.worker(), corrections.model, corrections.examples,
                                    [&](double share) { run.progress({}, share); });
    lesson.model.name = nameForModel(project.movie.location);
    if (lesson.improved)
      run.deliver(
          [=, this, recipe = now.recipe, model = keepTaughtModel(lesson.model), restated = corrections.restated] {
            for (const auto& [position, edits] : restatedOfOthers) document_.restateEditsOf(position, edits);
            adopt(recipe, model, restated);
          });
    const QString naming =
        lesson.improved ? tr(" The model is called '%1'. Its stage lets you rename it.").arg(qt(lesson.model.name))
                        : QString();
    run.deliver([this, report = qt(lesson.report()) + naming] { emit told(report); });
  }));
  emit teachingChanged();
  emit progressed(0);
}

void CellTeaching::adopt(const Recipe& taught, const Path& model, const std::vector<Edit>& restated) {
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
      edits.insert(edits.erase(edits.begin(), rest), restated.begin(), restated.end());
  });
}

}  // namespace cellreel::ui
