#include "core/formats/memory_movie.hpp"
#include "core/jobs/teach/class_teaching.hpp"
#include "tests/support/classed_movies.hpp"

namespace cellreel::test {
namespace {

class Classes : public OnBackend {
 protected:
  /// Teaches the last stage.
  Classifier mark(const Source& source, Recipe& recipe, const ClassMark& given) {
    Lane lane(engine());
    Classifier taught = taughtWith(lane, source, recipe, static_cast<int>(recipe.stages.size()) - 1, given);
    writeTextFile(folder_ / taught.checksum(), encodeClassifier(taught));
    recipe.stages.back().set("model", folder_ / taught.checksum());
    return taught;
  }

  TemporaryFolder folder_;
};
CELLREEL_ON_BOTH_BACKENDS(Classes);

Frame smoothFrom(int edge) {
  return makeFrame({160, 100}, PixelType::U8, [=](int x, int /*y*/) { return x >= edge ? maskOn : 0; });
}

TEST_P(Classes, StrokesTeachATextureThatHoldsInAnotherMovie) {
  const Source source = sourceOf({roughUpTo(80, 1)});
  Recipe recipe = chain(R"({"type": "classify_pixels"})");
  EXPECT_EQ(meanOf(process(engine(), source, recipe)[0]), 0);
  mark(source, recipe, {"Wound", 0, {{86, 10}, {150, 90}}, 3});
  mark(source, recipe, {"wound", 0, {{10, 10}, {74, 90}}, 3});
  const Classifier taught = mark(source, recipe, {"sheet", 0, {{10, 10}, {74, 90}}, 3});
  EXPECT_THAT(taught.classNames, testing::ElementsAre("Wound", "sheet"));
  EXPECT_EQ(std::ranges::count(taught.classes, 0), std::ranges::count(taught.classes, 1)) << "a stroke overrules";
  const Source other = sourceOf({roughUpTo(50, 2)});
  EXPECT_GT(equalShare(process(engine(), other, recipe)[0], smoothFrom(50)), 0.95);
  for (const double gain : {1.0 / 12, 16.0}) {
    const Frame rough = roughUpTo(50, 2);
    const Frame exposed =
        makeFrame(rough.size(), PixelType::U16, [&](int x, int y) { return std::round(gain * rough.floats()(x, y)); });
    EXPECT_GT(equalShare(process(engine(), sourceOf({exposed}), recipe)[0], smoothFrom(50)), 0.95) << gain;
  }
  recipe.apply("classify_pixels.class=Sheet");
  EXPECT_LT(equalShare(process(engine(), other, recipe)[0], smoothFrom(50)), 0.05);
  recipe.apply("classify_pixels.class=3");
  EXPECT_THAT(failureOf([&] { process(engine(), other, recipe); }), testing::HasSubstr("Wound, sheet"));
  EXPECT_THAT(failureOf([&] { mark(source, recipe, {"=+", 0, {{9, 9}}, 3}); }),
              testing::HasSubstr("a letter or a digit"));
}

TEST_P(Classes, AFewCellsTeachTheRestAndAGateCanFollow) {
  const Source source = sourceOf({cellsWithRounded(2, 1), cellsWithRounded(5, 2)});
  Recipe recipe = classedCells();
  mark(source, recipe, {"in mitosis", 0, {{15, 15}, {45, 15}}});
  mark(source, recipe, {"flat", 0, {{45, 15}}});
  mark(source, recipe, {"flat", 0, {{105, 15}, {135, 45}}});
  EXPECT_EQ(mark(source, recipe, {"in mitosis", 0, {{46, 16}}}).exampleCount(), 4);
  EXPECT_THAT(failureOf([&] { mark(source, recipe, {"flat", 0, {{1, 1}}}); }), testing::HasSubstr("no cell"));
  const MovieMeasures tables = tablesOf(source, recipe).front();
  EXPECT_THAT(tables.frames.column("class_in_mitosis_count"), testing::ElementsAre(8, 20));
  EXPECT_NEAR(tables.frames.column("class_flat_percent")[1], 100.0 / 6, 1e-9);
  EXPECT_THAT(tables.cells.column("class_certainty"), testing::Each(testing::Gt(0.3)));

  const Source twoChannels(std::make_shared<MemoryMovie>(framesOf(source), 0, std::vector<std::string>{"a", "b"}));
  Recipe wider = classedCells();
  mark(twoChannels, wider, {"flat", 0, {{105, 15}}});
  EXPECT_THAT(failureOf([&] { tablesOf(source, wider); }), testing::HasSubstr("corrected_mean_ch1"));

  recipe.stages.push_back(recipe.makeStage("gate"));
  for (const char* setting : {"gate.x=class", "gate.x_min=2"}) recipe.apply(setting);
  EXPECT_THAT(tablesOf(source, recipe).front().frames.column("count"), testing::ElementsAre(16, 4));
}

TEST_P(Classes, AModelThatIsDamagedOrOfAnotherStageIsRefused) {
  Recipe recipe = chain(R"({"type": "classify_pixels"})");
  Classifier taught = mark(sourceOf({roughUpTo(80, 1)}), recipe, {"a", 0, {{9, 9}}, 1});
  const std::string bytes = encodeClassifier(taught);
  const auto refusalOf = [](const std::string& given, std::string_view stage = pixelClassifierType) {
    return failureOf([&] { decodeClassifier(given, stage); });
  };
  using testing::HasSubstr;
  EXPECT_THAT(refusalOf(bytes, cellClassifierType), HasSubstr("a model of classify_pixels"));
  EXPECT_THAT(refusalOf(bytes.substr(0, bytes.size() - 9)), HasSubstr("cut short"));
  EXPECT_THAT(refusalOf(std::string(bytes).replace(bytes.size() - 8, 2, "xy")), HasSubstr("checksum"));
  EXPECT_THAT(refusalOf(std::string(bytes).replace(bytes.find("\"1\""), 3, "\"2\"")), HasSubstr("version"));
  taught.forest.front().next = 0;
  EXPECT_THAT(refusalOf(encodeClassifier(taught)), HasSubstr("damaged"));
}

TEST(Agreement, OnForests) {
  CELLREEL_NEED_GPU();
  const Frame values = randomFrame({5 * 700, 1}, PixelType::F32, 1);
  const Frame classes = randomFrame({700, 1}, PixelType::U32, 2, 3);
  std::vector<std::vector<op::TreeNode>> forests;
  for (Engine* engine : {&engines().cpu(), &engines().requireGpu()}) {
    Lane lane(*engine);
    forests.push_back(lane.worker().run(op::GrowForest{lane.worker().upload(values), lane.worker().upload(classes)}));
  }
  const auto fieldsOf = [](const op::TreeNode& node) { return std::tie(node.feature, node.cut, node.next); };
  EXPECT_TRUE(std::ranges::equal(forests[0], forests[1], {}, fieldsOf, fieldsOf));
}

}  // namespace
}  // namespace cellreel::test
