#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Two cells, of 100 and of 200 pixels.
class Formulas : public OnBackend {
 protected:
  static Table cellsWith(const std::string& expression, const std::string& after = "") {
    const Frame labels = makeFrame({60, 30}, PixelType::U16, [](int x, int y) {
      return y < 10 || y >= 20 ? 0 : (x >= 5 && x < 15 ? 1 : 0) + (x >= 30 && x < 50 ? 2 : 0);
    });
    const Json formula{{"type", "formula"}, {"name", "own"}, {"expression", expression}};
    return tablesOf(sourceOf({labels}), chain(R"({"type": "as_labels"}, )" + formula.dump() + after)).front().cells;
  }
  static std::string refusalOf(const std::string& expression) {
    return failureOf([&] { cellsWith(expression); });
  }
};
CELLREEL_ON_BOTH_BACKENDS(Formulas);

TEST_P(Formulas, ColumnsFollowFromOthersAndReachLaterStages) {
  EXPECT_THAT(cellsWith("sqrt(area_px2 * 4) ^ 2 - 1").column("own"),
              ElementsAre(testing::DoubleEq(399), testing::DoubleNear(799, 1e-9)));
  EXPECT_THAT(cellsWith("area_px2 > 150 ? 1 : 0").column("own"), ElementsAre(0, 1));
  EXPECT_THAT(cellsWith("1 / (area_px2 - 100)").column("own"), ElementsAre(testing::IsNan(), 0.01));
  EXPECT_THAT(cellsWith("area_px2 / 100", R"(, {"type": "gate", "x": "own", "x_min": 1.5})").column("own"),
              ElementsAre(2));
}

TEST_P(Formulas, UnitsFollowFromThoseOfTheColumns) {
  const auto unitOf = [](const std::string& expression) {
    const Table cells = cellsWith(expression);
    return findColumn(cells.columns, "own")->unit.sign;
  };
  EXPECT_EQ(unitOf("area_px2 / perimeter_px"), "px");
  EXPECT_EQ(unitOf("sqrt(area_px2) + 2 * perimeter_px"), "px");
  EXPECT_EQ(unitOf("area_px2 / perimeter_px ^ 2"), "");
}

TEST_P(Formulas, ABadExpressionIsRefusedWithItsPlace) {
  EXPECT_THAT(refusalOf("area_px2 + * 2"), HasSubstr("character 12"));
  EXPECT_THAT(refusalOf("2 * aera_px2"), testing::AllOf(HasSubstr("character 5"), HasSubstr("no column 'aera_px2'")));
  for (const char* bad : {"", "(1 + 2", "area_px2 = 3", "system(\"ls\")", "1, 2", "area_px2; 1", "nuclei.area_px2"})
    EXPECT_THAT(refusalOf(bad), testing::Not("")) << bad;
}

}  // namespace
}  // namespace cellreel::test
