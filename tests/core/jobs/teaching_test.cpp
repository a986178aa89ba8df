#include "core/jobs/teach/recipe_teaching.hpp"
#include "core/methods/learning/carrying.hpp"
#include "core/methods/learning/model_picture.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

struct DrawnDisk {
  Point centre;
  double radius = 14;
};

Frame labelsOfDisks(const std::vector<DrawnDisk>& disks) {
  return makeFrame({240, 120}, PixelType::U32, [&](int x, int y) {
    for (std::size_t index = 0; index < disks.size(); ++index)
      if ((Point{1.0 * x, 1.0 * y} - disks[index].centre).length() < disks[index].radius) return index + 1.0;
    return 0.0;
  });
}

/// Under uneven light, with noise and a camera's offset.
Frame pictureOfDisks(const std::vector<DrawnDisk>& disks, int seed) {
  const Frame labels = labelsOfDisks(disks);
  const Frame noise = randomFrame(labels.size(), PixelType::U16, seed, 100);
  return makeFrame(labels.size(), PixelType::U16, [&](int x, int y) {
    return 30000 + 2 * x + noise.floats()(x, y) + (labels.view<u32>()(x, y) != 0 ? 150 : 0);
  });
}

TEST(Carrying, EachCellFollowsItsOwnMotionUnlessItHasChanged) {
  const std::vector<DrawnDisk> before{{{40, 40}}, {{120, 40}}, {{200, 40}}, {{80, 90}}, {{160, 115}}};
  // The third swells, the fourth is gone, and the frame cuts the fifth.
  const std::vector<DrawnDisk> after{{{47, 37}}, {{115, 44}}, {{200, 40}, 19}, {{80, 90}, 0}, {{160, 112}}};
  const Example drawn{{pictureOfDisks(before, 1)}, labelsOfDisks(before)};
  const auto carried = carriedTo({pictureOfDisks(after, 2)}, drawn);
  ASSERT_TRUE(carried);
  EXPECT_TRUE(carried->partial);
  EXPECT_TRUE(matches(carried->labels, labelsOfDisks({after[0], after[1]})));
  EXPECT_FALSE(carriedTo({pictureOfDisks({}, 3)}, drawn));
  EXPECT_FALSE(carriedTo({makeFrame({240, 120}, PixelType::U16, [](int, int) { return 7; })}, drawn));
}

TEST(Carrying, CorrectedAndBadFramesGetNoCarriedCells) {
  Frames frames;
  for (int frame = 0; frame < 6; ++frame) frames.push_back(pictureOfDisks({{{60.0 + 3 * frame, 60}}}, frame));
  Recipe recipe = chain(R"({"type": "find_cells", "diameter": 28})");
  for (const int frame : {0, 1, 4})
    recipe.markup.edits.push_back({EditKind::Outline, frame, cornersOf(labelsOfDisks({{{60.0 + 3 * frame, 60}}}), 1)});
  recipe.markup.badFrames = {5};
  Lane lane(engines().cpu());
  std::vector<std::size_t> counts;
  for (const Example& example : correctionsOf(lane, sourceOf(frames), recipe).examples)
    counts.push_back(example.carried.size());
  EXPECT_EQ(counts, (std::vector<std::size_t>{0, 1, 1}));
}

TEST(TaughtModels, ThePictureTravelsAndLeavesTheChecksumAlone) {
  const std::vector<DrawnDisk> disks{{{40, 40}}, {{2, 2}, 5}, {{160, 60}, 70}};
  Model model("mine", loadModel("general").weights, 17);
  model.picture = pictureOfDrawnCells({{{pictureOfDisks(disks, 1)}, labelsOfDisks(disks)}});
  EXPECT_GT(model.picture.view<u8>()(24, 24), model.picture.view<u8>()(1, 24));
  EXPECT_GT(std::ranges::count(model.picture.values<u8>(), modelPictureOutline), 100);

  std::string bytes = encodeModel(model);
  EXPECT_TRUE(matches(decodeModel(bytes).picture, model.picture));
  EXPECT_EQ(decodeModel(bytes).checksum, loadModel("general").checksum);
  bytes[bytes.find("picture") + 100] = 'x';
  EXPECT_FALSE(decodeModel(bytes).picture);
}

TEST(TaughtModels, NamesAreOneShortLine) {
  EXPECT_TRUE(nameForModel("plates/day 2/").starts_with("day 2, 20"));
  EXPECT_TRUE(nameForModel("a/film.tif").starts_with("film, 20"));
  EXPECT_EQ(nameForModel(std::string(200, 'a')).size(), longestModelName);
  EXPECT_EQ(plainModelName(" a\nüü", 3), "a ü");
  EXPECT_EQ(checkedModelName(" HeLa "), "HeLa");
  for (const std::string& name : {std::string(" "), std::string(81, 'a'), builtInModelNames().back()})
    EXPECT_THROW(checkedModelName(name), InputError) << name;
}

}  // namespace
}  // namespace cellreel::test
