#include "ui/state/class_teaching.hpp"

#include "core/stages/classifying.hpp"

namespace cellreel::ui {

ClassTeaching::ClassTeaching(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  connect(&lessons_, &Task::failed, this, &ClassTeaching::failed);
  connect(&document, &Document::movieChanged, &lessons_, &Task::cancel);
}

const Stage* ClassTeaching::pupil() const {
  const Stage* found = nullptr;
  for (int index = 0; const Stage& stage : document_.recipe().stages) {
    if (stage.enabled && stage.type->classifies()) found = &stage;
    if (index++ == document_.selectedStage() && found == &stage) break;
  }
  return found;
}

std::shared_ptr<const Classifier> ClassTeaching::classifier() const {
  const auto bound = pupil() != nullptr ? preview_.notes().boundStage(pupil()->id) : nullptr;
  const auto taught = bound ? bound->findings.get<stages::TaughtClasses>() : nullptr;
  return taught ? std::shared_ptr<const Classifier>(taught, &taught->classifier) : nullptr;
}

void ClassTeaching::teach(const ClassMark& mark) {
  const auto lesson = [this, id = pupil()->id, mark](const Task::Run& run, Lane& lane, const Snapshot& now) {
    const auto stage = now.recipe.indexOf(id);
    if (!stage || !now.recipe.stages[*stage].enabled || !now.recipe.stages[*stage].type->classifies())
      throw InputError("The stage cannot be taught until it and the stages before it can run.");
    const Path model = keepClassifier(taughtWith(lane, now.source, now.recipe, *stage, mark));
    run.deliver([this, model, taught = now.recipe.stages[*stage]] { adopt(taught, model); });
  };
  lessons_.queue([=, this] { return Task::onLane(preview_.snapshot(), lesson, LaneOptions()); });
}

void ClassTeaching::adopt(const Stage& taught, const Path& model) {
  // An undo in the meantime has taken back what the mark builds on.
  const auto index = document_.recipe().indexOf(taught.id);
  if (!index || document_.recipe().stages[*index].type != taught.type ||
      document_.recipe().stages[*index].arguments.text("model") != taught.arguments.text("model"))
    return;
  document_.edit([&](Recipe& changed) { changed.stages[*index].set("model", model.string()); });
}

}  // namespace cellreel::ui
