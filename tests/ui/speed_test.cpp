#include <QLabel>

#include "core/base/text.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/speed/speed_panel.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

TEST_F(Window, EachStageHasABarAndCachedOnesAreMarked) {
  preview().setBackend(BackendChoice::Cpu);
  open(squareMovie(), smoothAndCut());
  const auto& rows = part<ui::SpeedPanel>().rows();
  ASSERT_EQ(rows.size(), 3);
  EXPECT_GT(rows[0].cpu.ms, 0);
  document().edit([](Recipe& recipe) { recipe.apply("threshold.factor=1.5"); });
  settle();
  EXPECT_TRUE(rows[0].cpu.cached);
  EXPECT_FALSE(rows[1].cpu.cached);
  EXPECT_EQ(rows[2].cpu.ms, rows[0].cpu.ms.value_or(0) + rows[1].cpu.ms.value_or(0));
  EXPECT_THAT(control<QLabel>("Transfers and memory").text().toStdString(), HasSubstr("Memory"));
}

TEST_F(Window, TheLatestPassShowsItsKindsOfWorkAndItsLimit) {
  open(squareMovie(), smoothAndCut());
  press(Qt::Key_R);
  measured();
  waitUntil([&] { return control<QLabel>("Latest job").text().contains("measuring"); }, "the pace of measuring");
  EXPECT_THAT(control<QLabel>("Latest job").text().toStdString(), HasSubstr("is limited by"));
}

TEST(Windows, WithoutAGpuTheChartSaysWhy) {
  const FreshSettings fresh;
  Engines alone([] { return GpuProbe{nullptr, "The driver is missing."}; });
  Driver driver(alone);
  driver.open("demo:nuclei");
  EXPECT_EQ(driver.control<QLabel>("GPU").text(), "No GPU bars. The driver is missing.");
  EXPECT_FALSE(driver.control("Compare").isEnabled());
}

TEST_F(Window, CompareModeTimesBothBackendsAndReportsTheDifference) {
  CELLREEL_NEED_GPU();
  open(squareMovie(), smoothAndCut());
  const auto& rows = part<ui::SpeedPanel>().rows();
  waitUntil([&] { return rows.back().cpu.ms && rows.back().gpu.ms; }, "both bars");
  EXPECT_THAT(control<QLabel>("Transfers and memory").text().toStdString(), HasSubstr("identical"));
  click("Compare");
  settle();
  EXPECT_FALSE(rows.back().cpu.ms);
}

TEST_F(Window, ASweepIsSavedAsCsvAndPng) {
  open(squareMovie(), smoothAndCut());
  click("Sweep…");
  waitUntil([&] { return control<QLabel>("Sweep status").text().startsWith("Done"); }, "the sweep");
  click("Save CSV…");
  answerFileDialog(folder_ / "sweep.csv");
  click("Save PNG…");
  answerFileDialog(folder_ / "sweep.png");
  const std::string table = readTextFile(folder_ / "sweep.csv", "table", 1 << 20);
  EXPECT_EQ(split(table, "\r\n").size(), 1 + 8 + 6);
  EXPECT_THAT(table, HasSubstr("4096"));
  EXPECT_GT(QImage(ui::qt(folder_ / "sweep.png")).width(), 800);
}

}  // namespace
}  // namespace cellreel::test
