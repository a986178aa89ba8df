#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/stopwatch.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/jobs/session/project.hpp"
#include "core/jobs/teach/class_teaching.hpp"
#include "core/jobs/teach/recipe_teaching.hpp"
#include "core/jobs/teach/volume_examples.hpp"

namespace cellreel::cli {
namespace {

void refuseToReplaceInputs(const TeachArguments& arguments) {
  std::vector<Path> inputs(arguments.projects.begin(), arguments.projects.end());
  if (!arguments.images.images.empty())
    for (const auto& [image, labels] : pairsOf(arguments.images)) inputs.insert(inputs.end(), {image, labels});
  for (const std::string& project : arguments.projects)
    if (arguments.like.recipe.empty() || extensionOf(project) == projectExtension)
      inputs.emplace_back(loadProject(project).movie.location);
  if (!arguments.like.recipe.empty()) inputs.emplace_back(arguments.like.recipe);
  for (const Path& input : inputs)
    if (resolved(input) == resolved(arguments.out))
      throw InputError(
          fmt::format("{} is what the model is taught from. Choose another name.", inQuotes(arguments.out)));
}

std::string nameToGive(const TeachArguments& arguments) {
  if (!arguments.name.empty()) return checkedModelName(arguments.name);
  if (arguments.projects.empty()) return nameForModel(arguments.images.images);
  const std::string& first = arguments.projects.front();
  return nameForModel(arguments.like.recipe.empty() ? loadProject(first).movie.location : first);
}

Lesson teachOn(Engines& engines, Engine& engine, const TeachArguments& arguments, TerminalProgress& terminal) {
  const Progress progress = [&](const std::string& task, double share) { terminal.show(task, share); };
  std::optional<Model> start;
  if (!arguments.from.empty()) start = loadModel(arguments.from);

  Lane lane(engine, {.cache = CachePolicy::Bypass});
  lane.worker().setStopToken(terminal.stopToken());
  std::vector<Example> examples;
  if (arguments.projects.empty()) examples = examplesIn(Lane(engines.cpu()).worker(), arguments.images);
  const bool imitates = !arguments.like.recipe.empty();
  if (imitates) examples = examplesLikeRecipe(lane, arguments, progress);
  for (const std::string& path : imitates ? std::vector<std::string>() : arguments.projects) {
    const Project project = loadProject(path);
    const Source source(openMovie(project.movie.location, project.movie.options), project.recipe.selection);
    Corrections corrections = correctionsOf(lane, source, project.recipe, progress);
    if (!start) start = corrections.model;
    std::ranges::move(corrections.examples, std::back_inserter(examples));
    for (auto& [position, other] : correctionsOfOtherPositions(lane, project, progress))
      std::ranges::move(other.examples, std::back_inserter(examples));
  }
  return teach(lane.worker(), start ? *start : modelToStartFrom(examples), examples,
               [&](double share) { progress(teachingTask, share); });
}

void teachClasses(Engines& engines, const TeachArguments& arguments, PendingFile& file, const std::stop_token& stop) {
  Classifier classifier;
  if (runOrFallBack(engines, arguments.backend, {}, {}, [&](Engine& engine) {
        classifier = pixelClassifierFrom(Lane::inBackground(engine, stop).worker(), arguments.images);
      }))
    printNotices({fellBackNotice});
  file.write(encodeClassifier(classifier));
  file.commit();
  fmt::print("{}\n", jsonText({{"model", "taught " + classifier.checksum()},
                               {"classes", classifier.classNames},
                               {"examples", classifier.exampleCount()}}));
}

}  // namespace

void teachModel(Engines& engines, const TeachArguments& arguments) {
  const Stopwatch clock;
  refuseToReplaceInputs(arguments);
  TerminalProgress terminal;
  PendingFile file(arguments.out, arguments.overwrite);
  if (arguments.classes) {
    teachClasses(engines, arguments, file, terminal.stopToken());
    return;
  }
  const std::string name = nameToGive(arguments);
  std::optional<Lesson> lesson;
  if (runOrFallBack(engines, arguments.backend, {}, {},
                    [&](Engine& engine) { lesson = teachOn(engines, engine, arguments, terminal); }))
    printNotices({fellBackNotice});
  terminal.erase();
  if (lesson->improved) lesson->model.name = name;
  file.write(encodeModel(lesson->model));
  file.commit();

  fmt::print("{}\n", jsonText({{"model", lesson->model.identity()},
                               {"improved", lesson->improved},
                               {"drawn_cells", lesson->drawnCells},
                               {"carried_cells", lesson->carriedCells},
                               {"held_out_cells", lesson->heldOutCells},
                               {"held_out_before", lesson->scoreBefore},
                               {"held_out_after", lesson->scoreAfter}}));
  fmt::print(stderr, "{}\nWritten to {} in {:.1f} s.\n", lesson->report(), inQuotes(arguments.out),
             clock.elapsedMs() / 1000);
}

}  // namespace cellreel::cli
