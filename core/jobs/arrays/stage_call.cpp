#include "core/jobs/arrays/stage_call.hpp"

#include <fmt/format.h>

#include "core/base/csv.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/stages/sources.hpp"

namespace cellreel {

StageCall::StageCall(std::string_view type, const std::map<std::string, Input>& inputs,
                     const std::map<std::string, std::string>& values)
    : source_(inputs.at(inputPort).source) {
  recipe_.allPixels = true;
  Stage stage = recipe_.makeStage(type);
  for (const auto& [name, value] : values) stage.set(name, value);
  for (const auto& [port, input] : inputs) {
    const Parameter* parameter = stage.type->parameter(port);
    if (parameter != nullptr && parameter->type != ParameterType::Stage)
      throw InputError(fmt::format("{}.{} must be {}, not an image.", stage.id, port, parameter->expectation()));
    if (input.source.size() != source_.size() || input.source.frameCount() != source_.frameCount())
      throw InputError(fmt::format("{}.{} must have the size and the number of frames of the image.", stage.id, port));
    if (port != inputPort || input.kind != Kind::Grey)
      stage.set(port, addBranch(port, input));
    else if (inputs.size() > 1)
      stage.set(port, std::string(sourceId));
  }
  recipe_.stages.push_back(stage);
  requireSound(recipe_);
}

std::string StageCall::addBranch(const std::string& port, const Input& input) {
  recipe_.stages.push_back({&branches_.emplace_back(stages::framesOf(input.source, input.kind)), "the " + port, {}});
  return recipe_.stages.back().id;
}

const Node& StageCall::bind(Engine& engine, const Progress& progress, const std::stop_token& stop) {
  lane_.emplace(engine, LaneOptions{.cache = CachePolicy::Bypass});
  lane_->worker().setStopToken(stop);
  plan_ = bindRecipe(*lane_, source_, recipe_, Passes::Finish, progress);
  lane_->reserve(*plan_, {plan_->output()});
  return plan_->nodes()[plan_->output()];
}

void StageCall::write(void* target, Memory memory, const Progress& progress) {
  Worker& worker = lane_->worker();
  for (int frame = 0; frame < source_.frameCount(); ++frame) {
    const Frame result = lane_->frameOf(*plan_, plan_->output(), frame);
    std::byte* place = static_cast<std::byte*>(target) + frame * result.bytes();
    if (memory == Memory::Device)
      worker.copy(result, {result.size(), result.type(), memory, {std::shared_ptr<void>(), place}});
    else
      std::memcpy(place, worker.download(result).data(), result.bytes());
    progress(recipe_.stages.back().type->title, static_cast<double>(frame + 1) / source_.frameCount());
  }
  worker.finish();
}

std::vector<std::string> StageCall::notices() const {
  return noticesOf(source_, recipe_) + noticesOf(*plan_);
}

}  // namespace cellreel
