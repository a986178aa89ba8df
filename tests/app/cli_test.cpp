#include "tests/support/cli.hpp"

#include "core/base/system/machine.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/jobs/bench/sweep.hpp"
#include "core/jobs/session/command_line.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

class CommandLine : public testing::Test {
 protected:
  Outcome cli(const std::string& arguments) const { return shell("cellreel-cli " + arguments, folder_.path()); }
  TemporaryFolder folder_;
};

TEST_F(CommandLine, InfoPrintsTheContractsFields) {
  const Json info = parseJson(cli("info demo:sheet --json --interval 2.5").out);
  for (
      const Json expected = parseJson(
          R"({"width": 768, "height": 576, "frames": 60, "channels": 1, "slices": 1, "positions": 1, "dtype": "uint16", "pixel_size_um": 0.65, "frame_interval_s": 2.5})");
      const auto& [name, value] : expected.items())
    EXPECT_EQ(info.at(name), value) << name;
}

TEST_F(CommandLine, RunWritesWhatTheEngineComputesOnARealMovie) {
  CELLREEL_NEED_DATA();
  const std::string movie = (dataFolder() / "movies/epithelium/images").string();
  const Outcome outcome =
      shell(cliLine({"run", movie, "--recipe", "spatiotemporal", "--out", "masks.tif", "--timings", "t.json"}),
            folder_.path());
  ASSERT_EQ(outcome.status, 0) << outcome.messages;
  EXPECT_THAT(outcome.messages, HasSubstr("register")) << "these cells move too fast for a temporal median";
  const Recipe recipe = loadRecipe("spatiotemporal");
  const Source source(openMovie(movie));
  EXPECT_TRUE(matches(framesOf(Source(openMovie(folder_ / "masks.tif"))),
                      process(chooseEngine(engines(), BackendChoice::Auto, recipe, source.size()), source, recipe)));
  EXPECT_EQ(parseJson(readTextFile(folder_ / "t.json", "timings", maxRecipeBytes)).at("stages").size(), 5);
}

TEST_F(CommandLine, ACopiedCommandReproducesTheExport) {
  Recipe changed = loadRecipe("spatiotemporal");
  changed.apply("nlm.search_radius=2");
  const MovieChoice movie{"demo:nuclei", {{}, {}, 2, {}, {0.5, {}}}};
  for (const Recipe& recipe : {changed, chain(R"({"type": "median", "id": "it's $HOME; `x` ü", "radius": 2})")}) {
    const ExportRequest request{Source(openMovie(movie.location, movie.options), {1, {}}), recipe,
                                folder_ / "a 'b' $c.tif", FrameRange{1, 2}};
    exportMovie(engines().cpu(), request);
    const std::string expected = readTextFile(request.path, "export", 1 << 24);
    std::filesystem::remove(request.path);
    ASSERT_EQ(shell(commandLineFor(movie, request, BackendKind::Cpu)).status, 0);
    EXPECT_TRUE(readTextFile(request.path, "export", 1 << 24) == expected);
    std::filesystem::remove(request.path);
  }
}

TEST_F(CommandLine, LongPathsWithAnyLettersWork) {
  Path folder = folder_.path();
  for (int level = 0; level < 6; ++level) folder /= "Zürich 細胞 µm " + std::string(50, 'x');
  makeFolder(folder);
  std::string movie = "demo:nuclei";
  for (const char* name : {"é.tif", "核.ome.zarr", "ß.ome.tif"}) {
    const std::string out = (folder / name).string();
    const Outcome outcome = shell(
        cliLine({"run", movie, "--recipe", R"({"stages": [{"type": "median"}]})", "--frames", "0:0", "--out", out}));
    ASSERT_EQ(outcome.status, 0) << outcome.messages;
    movie = out;
  }
  EXPECT_EQ(openMovie(movie)->info().size, openMovie("demo:nuclei")->info().size);
}

TEST_F(CommandLine, ABatchTakesAllMoviesThatAStarStandsFor) {
  for (const std::string name : {"a.tif", "b.tif"})
    ASSERT_EQ(cli("run demo:nuclei --recipe spatiotemporal --stage median_xyt --frames 0:0 --out " + name).status, 0);
  const Outcome outcome = cli("batch *.tif --recipe nuclei --out results");
  ASSERT_EQ(outcome.status, 0) << outcome.messages;
  EXPECT_THAT(readTextFile(folder_ / "results/summary.csv", "table", 1 << 20),
              testing::AllOf(HasSubstr("a.tif"), HasSubstr("b.tif")));
}

TEST_F(CommandLine, FailuresGiveOneLineStatusOneAndNoOutput) {
  writeTextFile(folder_ / "bad.json", R"({"stages": [{"type": "median", "radius": -1}]})");
  writeTextFile(folder_ / "cut.tif", std::string("II*\0\x08\0\0\0\x0e", 9));
  for (const auto& [arguments, cause] :
       std::map<std::string, std::string>{{"missing.tif --recipe spatiotemporal", "No such file"},
                                          {"cut.tif --recipe spatiotemporal", "cut short"},
                                          {"bad.json --recipe spatiotemporal", "not a TIFF"},
                                          {"demo:sheet --recipe bad.json", "median.radius"},
                                          {"demo:sheet --recipe spatiotemporal --frames 0:60", "frames 0 to 59"},
                                          {"demo:sheet --recipe spatiotemporal --backend cpu --memory 1M", "--memory"},
                                          {"demo:sheet --recipe spatiotemporal --set nlm.k=1", "no parameter 'k'"}}) {
    const Outcome outcome = cli("run " + arguments + " --out o.tif --timings t.json");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.messages, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.messages, '\n'), 1) << outcome.messages;
    EXPECT_THAT(folder_.names(), testing::UnorderedElementsAre("bad.json", "cut.tif"));
  }
}

TEST_F(CommandLine, WrongUsageGivesStatusTwo) {
  for (const char* arguments :
       {"", "run demo:sheet", "info demo:sheet --z top", "run demo:sheet --recipe spatiotemporal --frames 5:2",
        "bench --backend fast", "info demo:sheet --pixel-size 0"})
    EXPECT_EQ(cli(arguments).status, 2) << arguments;
}

TEST_F(CommandLine, TheGpuBackendNeverFallsBackToTheCpu) {
  const std::string cards = pathInVariable("CUDA_VISIBLE_DEVICES").string();
  setVariable("CUDA_VISIBLE_DEVICES", "-1");
  const Outcome outcome = cli("run demo:sheet --recipe spatiotemporal --backend gpu --out o.tif");
  setVariable("CUDA_VISIBLE_DEVICES", cards.empty() ? "0" : cards);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.messages, HasSubstr("GPU backend cannot be used"));
}

TEST_F(CommandLine, LabelsAreScoredAndSeriesListed) {
  const Outcome run = cli("run demo:nuclei --recipe nuclei --frames 0:1 --out a.tif");
  EXPECT_THAT(run.messages, HasSubstr("cell_size.diameter="));
  EXPECT_EQ(parseJson(cli("score a.tif a.tif --json").out).at("f1"), 1);
  ASSERT_EQ(shell(cliLine({"run", "demo:nuclei", "--recipe", R"({"stages": [{"type": "correct_bleaching"}]})",
                           "--frames", "0:0", "--series", "s.csv"}),
                  folder_.path())
                .status,
            0);
  EXPECT_EQ(readTextFile(folder_ / "s.csv", "table", 99), "frame,correct_bleaching.gain\n0,1\n");
}

TEST_F(CommandLine, BenchReportsEveryStage) {
  const Json cpu = parseJson(cli("bench --json --size 64 --frames 3").out).at("backends").at("cpu");
  for (const Stage& stage : loadRecipe("spatiotemporal").stages)
    EXPECT_GT(cpu.at("stages").at(stage.id).at("median_ms").get<double>(), 0);
  for (const StageType& type : stageTypes())
    EXPECT_TRUE(type.program != nullptr || cpu.at("every_stage").at(type.name).contains("p90_ms"));
  EXPECT_EQ(cpu.at("every_recipe").size(), builtInRecipes().size() + 1);
  EXPECT_TRUE(cpu.at("every_recipe").contains("cell-sheet on a sheet"));
  EXPECT_GT(cpu.at("every_recipe").at("nuclei").at("measuring").at("median_ms").get<double>(), 0);
}

TEST_F(CommandLine, TheStagePageIsWhatTheDescriptorsGive) {
  EXPECT_EQ(parseJson(cli("stages --json").out).size(), stageTypes().size());
  EXPECT_TRUE(cli("stages --markdown").out ==
              readTextFile(sourceFolder() / "docs/reference/stages.md", "page", maxRecipeBytes))
      << "Run: build/bin/cellreel-cli stages --markdown > docs/reference/stages.md";
}

}  // namespace
}  // namespace cellreel::test
