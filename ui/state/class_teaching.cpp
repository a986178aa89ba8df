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

void ClassTeaching::rename(int ofClass, const std::string& name) {
  if (!classifier() || lessons_.running() || !preview_.settled())
    throw InputError("Wait until the last mark has been learnt.");
  Classifier renamed = *classifier();
  renamed.rename(ofClass, name);
  const Path model = keepClassifier(renamed);
  document_.edit([&, id = pupil()->id, before = classifier()](Recipe& recipe) {
    Stage& stage = recipe.stages.at(recipe.indexOf(id).value());
    stage.set("model", model.string());
    for (const Parameter& parameter : stage.type->parameters)
      if (parameter.type == ParameterType::Class && before->findClass(stage.arguments.text(parameter.name)) == ofClass)
        stage.set(parameter.name, renamed.classNames[ofClass]);
  });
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
