#include "ui/state/class_tutor.hpp"

#include "core/engine/backend_choice.hpp"
#include "core/stages/classifying.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

ClassTutor::ClassTutor(Document& document, LivePreview& preview) : document_(document), preview_(preview) {
  connect(&job_, &BackgroundJob::ended, this, [this](BackgroundJob::Outcome outcome, const QString& message) {
    if (outcome == BackgroundJob::Outcome::Failed) emit failed(message);
    waiting_.pop_front();
    teachNext();
  });
  connect(&document, &Document::movieChanged, this, [this] {
    waiting_.resize(lesser<std::size_t>(waiting_.size(), 1));
    job_.cancel();
  });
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
  waiting_.emplace_back(pupil()->id, mark);
  if (waiting_.size() == 1) teachNext();
}

void ClassTutor::teachNext() {
  if (waiting_.empty()) return;
  job_.start([this, id = waiting_.front().first, mark = waiting_.front().second, source = document_.source(),
              recipe = document_.usableRecipe(), backend = preview_.backend()](const std::stop_token& stop) {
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
  });
}

}  // namespace cellreel::ui
