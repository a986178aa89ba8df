#include "core/methods/learning/teacher.hpp"

#include <fmt/format.h>

#include "core/base/disk.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/learning/examination.hpp"
#include "core/methods/learning/model_picture.hpp"
#include "core/methods/learning/practice.hpp"

namespace cellreel {
namespace {

constexpr int stepsBeforeCheck = 160;
constexpr int stepsAfterCheck = 120;

std::vector<double> drawnAreasIn(const std::vector<Example>& examples) {
  std::vector<double> all;
  for (const Example& example : examples) {
    std::map<u32, double> areas;
    for (const u32 label : example.labels.values<u32>())
      if (label != 0) ++areas[label];
    for (const auto& [label, area] : areas) all.push_back(area);
  }
  return all;
}

/// `share` of the way from the old weights to the new.
Frame blended(const Frame& old, const Frame& taught, float share) {
  Frame mixed = Frame::onHost(old.size(), PixelType::F32);
  std::ranges::transform(old.values<float>(), taught.values<float>(), mixed.data<float>(),
                         [&](float from, float to) { return std::lerp(from, to, share); });
  return mixed;
}

/// It rises quickly, and falls to 0 at the end.
double paceAt(int step, int steps) {
  return std::min({(step + 1) / 15.0, 1.0, 1.5 * (steps - step) / steps});
}

double workingPixelsOf(const Example& example, double diameter) {
  const Size size = example.labels.size();
  return std::pow(workingScaleFor(diameter, size), 2) * static_cast<double>(size.pixels());
}

/// As many as fit into `room` pixels.
std::vector<Exercise> carriedExercises(Worker& worker, const std::vector<Example>& examples, double diameter,
                                       double room) {
  std::vector<Exercise> exercises;
  for (const Example& example : examples)
    for (const Example& carried : example.carried) {
      room -= workingPixelsOf(carried, diameter);
      if (room < 0) return exercises;
      exercises.emplace_back(worker, carried, workingScaleFor(diameter, carried.labels.size())).hide({});
      if (exercises.back().places().empty()) exercises.pop_back();
    }
  return exercises;
}

}  // namespace

std::string Lesson::report() const {
  const std::string check =
      fmt::format("On {} of {} drawn cells that were held out, the mean overlap", heldOutCells, drawnCells);
  return improved
             ? fmt::format("{} rose from {:.2f} to {:.2f}.", check, scoreBefore, scoreAfter)
             : fmt::format(
                   "{} was {:.2f} before teaching and {:.2f} after. That is no better, so the model stays as it was.",
                   check, scoreBefore, scoreAfter);
}

void requireTeachable(double pixels) {
  if (pixels > mostTaughtPixels)
    throw InputError(
        fmt::format("Teaching takes at most {:.0f} million pixels. Give it fewer frames.", mostTaughtPixels / 1e6));
}

Lesson teach(Worker& worker, const Model& start, const std::vector<Example>& examples,
             const std::function<void(double)>& report) {
  const std::vector<double> areas = drawnAreasIn(examples);
  if (areas.size() < fewestTaughtCells)
    throw InputError(fmt::format("Teaching needs at least {} drawn or corrected cells, and has {}. About ten do well.",
                                 fewestTaughtCells, areas.size()));
  const double diameter = greater(4.0, std::round(diameterOfDisk(quantile(areas, 0.6))));

  double pixels = 0;
  for (const Example& example : examples) pixels += workingPixelsOf(example, diameter);
  requireTeachable(pixels);
  report(0);
  const Examination examination(worker, start, examples);
  Lesson lesson{
      .model = start, .drawnCells = static_cast<int>(areas.size()), .scoreBefore = examination.scoreAtStart()};
  std::vector<Exercise> exercises;
  for (std::size_t index = 0; index < examples.size(); ++index) {
    report(0);
    exercises.emplace_back(worker, examples[index], workingScaleFor(diameter, examples[index].labels.size()))
        .hide(examination.heldOutIn(index));
    lesson.heldOutCells += static_cast<int>(examination.heldOutIn(index).size());
  }
  if (std::ranges::all_of(exercises, [](const Exercise& exercise) { return exercise.places().empty(); }))
    throw InputError("The drawn cells are strewn over their frames. Give each cell a number of its own.");

  Practice practice(worker, start.weights);
  std::vector<Exercise> carried;
  const auto practise = [&](int steps, int done) {
    for (int step = 0; step < steps; ++step) {
      // What the user drew or deleted keeps half of the steps, however many cells were carried.
      practice.step(step % 2 == 0 && !carried.empty() ? carried : exercises, paceAt(step, steps));
      report(1.0 * (done + step + 1) / (stepsBeforeCheck + stepsAfterCheck));
    }
  };
  practise(stepsBeforeCheck, 0);

  // Few cells are a rough check, so the farther the weights are to move, the clearer the gain must be. Where they stay,
  // the model may still gain from knowing the diameter.
  float share = 0;
  lesson.scoreAfter = examination.score(start.weights, diameter);
  for (const auto& [farther, leastGain] : {std::pair{0.5F, 0.01}, {1.F, 0.03}}) {
    const double score = examination.score(blended(start.weights, practice.weights(), farther), diameter);
    if (score < lesson.scoreAfter + leastGain) continue;
    share = farther;
    lesson.scoreAfter = score;
  }
  lesson.improved = lesson.scoreAfter >= lesson.scoreBefore + 0.01;
  if (!lesson.improved) return lesson;

  practice.trust(blended(start.weights, practice.weights(), share));
  for (Exercise& exercise : exercises) exercise.hide({});
  if (share > 0) {
    // Carried cells join only after the check, since any of them may be a held-out cell a moment later.
    carried = carriedExercises(worker, examples, diameter, mostTaughtPixels - pixels);
    for (const Exercise& exercise : carried) lesson.carriedCells += static_cast<int>(exercise.places().size());
    practise(stepsAfterCheck, stepsBeforeCheck);
  }
  const std::string name = start.diameter > 0 ? start.name : "taught from " + start.name;
  lesson.model = Model(name, blended(start.weights, practice.weights(), share), diameter);
  lesson.model.seesDepth = start.seesDepth;
  lesson.model.picture = pictureOfDrawnCells(examples);
  return lesson;
}

}  // namespace cellreel
