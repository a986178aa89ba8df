#include "core/engine/plan_text.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

TEST(Recipes, EveryStageSurvivesSavingWithAllItsParametersSpelledOut) {
  const TemporaryFolder folder;
  Recipe recipe{"Zoë's \"best\" <recipe>", "help", {1, Selection::maxProjection}, {}};
  for (const StageType& type : stageTypes()) {
    recipe.stages.push_back(recipe.makeStage(type.name));
    for (const Parameter& parameter : type.parameters)
      EXPECT_EQ(parameter.accept(parameter.fallback), parameter.fallback) << type.name << "." << parameter.name;
    EXPECT_EQ(toJson(recipe)["stages"].back().size(), type.parameters.size() + 2);
  }
  recipe.stages.front().enabled = false;
  saveRecipe(recipe, folder / "r.json");
  EXPECT_TRUE(loadRecipe(folder / "r.json") == recipe);
}

TEST(Recipes, TheWaysThatPeopleTypeGiveTheSameRecipe) {
  const TemporaryFolder folder;
  writeTextFile(folder / "r.json",
                "\xEF\xBB\xBF{\r\n// mine\r\n\"stages\": [{\"type\": \"Median\", \"radius\": \" 2 \"}, {\"type\": "
                "\"threshold\", \"method\": \"OTSU\", \"window\": 5.0}]}\r\n");
  EXPECT_TRUE(loadRecipe(folder / "r.json") == chain(R"({"type": "median", "radius": 2}, {"type": "threshold"})"));
}

TEST(Recipes, MistakesAreNamed) {
  for (const auto& [stages, cause] : std::map<std::string, std::string>{
           {R"({"type": "blur"})", "no stage type 'blur'"},
           {R"({"type": "median", "size": 2})", "no parameter 'size'"},
           {R"({"type": "median", "radius": 16})", "median.radius must be a whole number from 0 to 15, not '16'"},
           {R"({"type": "median", "radius": 1.5})", "whole number"},
           {R"({"type": "median", "radius": true})", "not 'true'"},
           {R"({"type": "nlm", "h": "1,5"})", "decimal point"},
           {R"({"type": "nlm", "h": "nan"})", "not 'nan'"},
           {R"({"type": "median", "radius": 1, "radius": 2})", "given twice"},
           {R"({"type": "median", "id": "a"}, {"type": "nlm", "id": "a"})", "Two stages have the id 'a'"},
           {R"({"radius": 2})", "needs a type"},
           {R"({"type": "median"},)", "not JSON"},
           {std::string(5000, '['), "levels deep"}}) {
    const std::string text = stages;
    EXPECT_THAT(failureOf([&] { chain(text); }), HasSubstr(cause));
  }
  EXPECT_THAT(failureOf([] { loadRecipe(R"({"version": 3, "stages": []})"); }), HasSubstr("version 3"));
  EXPECT_THAT(failureOf([] { loadRecipe("spatial"); }), HasSubstr("spatiotemporal"));
}

TEST(Recipes, RepeatedTypesGetNumberedIdsThatSettingsReach) {
  Recipe recipe = chain(R"({"type": "median"}, {"type": "median"})");
  recipe.apply("median_2.radius=4");
  EXPECT_EQ(recipe.stages[0].arguments.integer("radius"), 1);
  EXPECT_EQ(recipe.stages[1].arguments.integer("radius"), 4);
  EXPECT_THAT(failureOf([&] { recipe.apply("nlm.h=3"); }), HasSubstr("no stage 'nlm'"));
  EXPECT_THAT(failureOf([&] { recipe.apply("radius=3"); }), HasSubstr("ID.PARAM=VALUE"));
}

TEST(Recipes, ASenselessChainNamesTheStageAtFault) {
  const RecipeProblem problem =
      findProblem(chain(R"({"type": "threshold"}, {"type": "median"}, {"type": "nlm"})")).value_or(RecipeProblem());
  EXPECT_EQ(problem.stage, 2);
  EXPECT_THAT(problem.message, HasSubstr("needs grey frames, but gets a mask"));
  for (const Recipe& recipe : builtInRecipes()) EXPECT_FALSE(findProblem(recipe)) << recipe.name;
}

TEST(Recipes, CorrectionsDoNotMoveToAnEarlierStage) {
  Recipe recipe = chain(R"({"type": "threshold"}, {"type": "label"}, {"type": "filter_cells"}, {"type": "track"})");
  recipe.markup.edits = {{EditKind::Delete, 0, {{1, 1}}}, {EditKind::Break, 1, {{1, 1}}}};
  EXPECT_EQ(recipe.upTo(4).markup.edits.size(), 2);
  EXPECT_EQ(recipe.upTo(3).markup.edits, std::vector{recipe.markup.edits.front()});
  EXPECT_TRUE(recipe.upTo(2).markup.edits.empty());
}

TEST(Plans, ThePrintedPlanShowsWhatIsCarried) {
  Lane lane(engines().cpu());
  Recipe recipe = chain(R"({"type": "threshold"}, {"type": "label"}, {"type": "crop", "width": 20})");
  recipe.measure = {"threshold"};
  recipe.allPixels = true;
  const std::string text = textOf(bindRecipe(lane, sourceOf(randomFrames(1, {40, 30}, PixelType::U16)), recipe));
  EXPECT_THAT(text, testing::ContainsRegex("label\\(1\\) +labels, 40 × 30 = label\n"));
  EXPECT_THAT(text, testing::ContainsRegex("crop\\(1\\) +a mask, 20 × 30 > table of threshold\n"));
  EXPECT_THAT(text, testing::ContainsRegex("crop\\(0\\) +grey frames, 20 × 30 > table of threshold\n"));
}

}  // namespace
}  // namespace cellreel::test
