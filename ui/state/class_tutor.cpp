#include "ui/state/class_tutor.hpp"

#include "core/engine/backend_choice.hpp"
#include "core/stages/classifying.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

ClassTutor::ClassTutor(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  connect(&lessons_, &JobQueue::failed, this, &ClassTutor::failed);
  connect(&document, &Document::movieChanged, &lessons_, &JobQueue::cancelAll);
}

const Stage* ClassTutor::pupil() const {
  const Stage* found = nullptr;
  for (int index = 0; const Stage& stage : document_.recipe().stages) {
    if (stage.enabled && stage.type->classifies()) found = &stage;
    if (index++ == document_.selectedStage() && found == &stage) break;
  }
  return found;
}

std::shared_ptr<const Classifier> ClassTutor::classifier() const {
  const auto bound = pupil() != nullptr ? preview_.boundStage(pupil()->id) : nullptr;
  const auto taught = bound ? bound->findings.get<stages::TaughtClasses>() : nullptr;
  return taught ? std::shared_ptr<const Classifier>(taught, &taught->classifier) : nullptr;
}

void ClassTutor::teach(const ClassMark& mark) {
  lessons_.add([this, id = pupil()->id, mark] { return lessonOf(id, mark); });
}

BackgroundJob::Work ClassTutor::lessonOf(const std::string& id, const ClassMark& mark) {
  return [this, id, mark, source = document_.source(), recipe = document_.usableRecipe(),
          backend = preview_.backend()](const std::stop_token& stop) {
    const auto stage = recipe.indexOf(id);
    if (!stage || !recipe.stages[*stage].enabled || !recipe.stages[*stage].type->classifies())
      throw InputError("The stage cannot be taught until it and the stages before it can run.");
    Lane lane(chooseEngine(preview_.engines(), backend, recipe, source.size()));
    lane.worker().setStopToken(stop);
    post(this, [=, this, taught = recipe.stages[*stage],
                model = keepClassifier(taughtWith(lane, source, recipe, *stage, mark))] {
      // An undo in the meantime has taken back what the mark builds on.
      const auto now = document_.recipe().indexOf(id);
      if (stop.stop_requested() || !now || document_.recipe().stages[*now].type != taught.type ||
          document_.recipe().stages[*now].arguments.text("model") != taught.arguments.text("model"))
        return;
      document_.edit([&](Recipe& changed) { changed.stages[*now].set("model", model.string()); });
    });
    return QString();
  };
}

}  // namespace cellreel::ui
