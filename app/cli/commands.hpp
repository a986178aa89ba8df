#pragma once

#include "core/engine/engines.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/roi/shape.hpp"
#include "core/jobs/batch/batch.hpp"
#include "core/jobs/export/recipe_choice.hpp"
#include "core/jobs/teach/labelled_images.hpp"

// Results go to standard output, and progress and messages to standard error. Failures are thrown.
namespace cellreel::cli {

struct MovieArguments {
  std::string location;
  MovieOptions options;
  Selection selection;
  bool allChannels = false;
  bool allSlices = false;
};

struct RunArguments {
  MovieArguments movie;
  RecipeChoice recipe;
  std::string out;
  std::string stage;
  std::string timings;
  std::string series;
  std::string table;
  std::string ctc;
  std::string geff;
  std::string trackMate;
  std::optional<FrameRange> fit;
  std::optional<FrameRange> frames;
  /// How long a recording may be quiet before it counts as finished.
  std::optional<double> followS;
  BackendChoice backend = BackendChoice::Auto;
  bool overwrite = false;
};

struct BatchArguments {
  std::vector<std::string> movies;
  /// Without a location.
  MovieArguments each;
  RecipeChoice recipe;
  std::string out;
  std::string ending = ".tif";
  std::optional<FrameRange> fit;
  std::string conditions;
  std::string freezeFrom;
  std::optional<int> freezePosition;
  std::optional<Shard> shard;
  bool mergeOnly = false;
  BackendChoice backend = BackendChoice::Auto;
  /// Empty for all.
  std::vector<int> gpus;
};

struct BenchArguments {
  /// Empty for the demos.
  std::string movie;
  /// Empty for the reference chain, every stage and every built-in recipe.
  RecipeChoice recipe;
  int side = 2048;
  int frames = 30;
  /// Auto times both.
  BackendChoice backend = BackendChoice::Auto;
  bool sweep = false;
  bool byHostClock = false;
  bool json = false;
};

struct TeachArguments {
  /// With `like`, they may be movies.
  std::vector<std::string> projects;
  RecipeChoice like;
  LabelledImages images;
  std::string out;
  /// Empty for the first project's model, or the built-in one.
  std::string from;
  /// Empty for one made from the movie and the date.
  std::string name;
  /// The labels number classes of pixels, for `classify_pixels`.
  bool classes = false;
  BackendChoice backend = BackendChoice::Auto;
  bool overwrite = false;
};

struct KymographArguments {
  MovieArguments movie;
  /// Only its stages that move pixels matter.
  std::string recipe;
  Shape line{ShapeKind::Line, {}, {}};
  std::optional<FrameRange> frames;
  std::string out;
  BackendChoice backend = BackendChoice::Auto;
  bool overwrite = false;
};

void showInfo(MovieArguments arguments, bool json);
void runRecipe(Engines& engines, const RunArguments& arguments);
void printPlan(Engines& engines, RunArguments arguments);
void showScore(const std::string& resultLocation, const std::string& truthLocation, bool json);
/// False if any movie failed.
bool batch(const Engines& engines, const Resources& resources, const BatchArguments& arguments);
void teachModel(Engines& engines, const TeachArguments& arguments);
void drawKymograph(Engines& engines, const KymographArguments& arguments);
void listStages(bool json);
/// The manual's page of stages, in Markdown.
void printStagePage();
void bench(Engines& engines, const BenchArguments& arguments);

/// If the movie named is a project, puts its movie and corrections in place of the arguments left open, and returns
/// its recipe.
std::optional<Recipe> unfoldProject(MovieArguments& arguments);
/// Opens the movie, and says so if it is one frame of many.
Source openSource(const MovieArguments& arguments, const Selection& otherwise = {});
/// The labels that the recipe `arguments.like` gives in a few frames of the movies.
std::vector<Example> examplesLikeRecipe(Lane& lane, const TeachArguments& arguments, const Progress& progress);
/// Reports each frame of a recording as it comes, and returns once that has been quiet for `arguments.followS`.
/// `onFirstFrames` may throw, so that a mistake shows while there is time to mend it.
void followOnTheTerminal(Engines& engines, const RunArguments& arguments, const Recipe& recipe,
                         const std::function<void(const Source&)>& onFirstFrames);

}  // namespace cellreel::cli
