#include <latch>

#include "core/engine/backend_choice.hpp"
#include "tests/support/capped_backend.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/recipe/gallery.hpp"

namespace cellreel::test {
namespace {

using ui::Task;

class Background : public testing::Test {
 protected:
  Background() {
    QObject::connect(&task_, &Task::failed, [this](const QString& text) { heard_.push_back(text.toStdString()); });
    QObject::connect(&task_, &Task::noticed, [this](const QString& text) { heard_.push_back(text.toStdString()); });
    QObject::connect(&task_, &Task::ended, [this](Task::Outcome outcome) { outcomes_.push_back(outcome); });
  }

  Task::Work saying(const std::string& word) {
    return [this, word](const Task::Run& run) { run.deliver([this, word] { heard_.push_back(word); }); };
  }
  /// Starts work that ends only in `finish`.
  void hold(const Task::Work& then) {
    task_.restart([this, then](const Task::Run& run) {
      begun_.count_down();
      released_.wait();
      then(run);
    });
    begun_.wait();
  }
  void finish() {
    released_.count_down();
    waitUntil([this] { return !task_.running(); }, "the task");
  }

  std::latch begun_{1};
  std::latch released_{1};
  std::vector<std::string> heard_;
  std::vector<Task::Outcome> outcomes_;
  Task task_;
};

TEST_F(Background, RestartingDropsTheEarlierResultAndFailure) {
  hold([this](const Task::Run& run) {
    saying("old")(run);
    throw InputError("Old fault.");
  });
  task_.restart(saying("new"));
  finish();
  EXPECT_THAT(heard_, testing::ElementsAre("new"));
  EXPECT_THAT(outcomes_, testing::ElementsAre(Task::Outcome::Done));
}

TEST_F(Background, TheLatestFollowsWhatRuns) {
  hold(saying("first"));
  for (const char* word : {"second", "third"}) task_.runLatest(saying(word));
  finish();
  EXPECT_THAT(heard_, testing::ElementsAre("first", "third"));
}

TEST_F(Background, QueuedWorkSeesTheEarlierResultsAndOutlastsAFailure) {
  hold([](const Task::Run& /*run*/) { throw InputError("Fault."); });
  for (int count = 0; count < 2; ++count) task_.queue([this] { return saying(std::to_string(heard_.size())); });
  finish();
  EXPECT_THAT(heard_, testing::ElementsAre("Fault.", "1", "2"));
}

TEST_F(Background, CancellingEmptiesTheQueue) {
  hold([](const Task::Run& run) { throwIfStopped(run.stop); });
  task_.queue([this] { return saying("queued"); });
  task_.cancel();
  finish();
  EXPECT_THAT(heard_, testing::IsEmpty());
  EXPECT_THAT(outcomes_, testing::ElementsAre(Task::Outcome::Cancelled));
}

TEST_F(Background, TheCpuStandsInForAFullGpu) {
  Engines full([] { return GpuProbe{std::make_shared<CappedBackend>(0), {}}; });
  const ui::Snapshot snapshot{full, BackendChoice::Auto, sourceOf(randomFrames(1, {64, 64}, PixelType::U16)),
                              chain(R"({"type": "median"})")};
  hold(Task::onLane(snapshot, [this](const Task::Run& run, Lane& lane, const ui::Snapshot& now) {
    const Plan plan = bindRecipe(lane, now.source, now.recipe);
    lane.frameOf(plan, plan.output(), 0);
    saying(nameOf(lane.engine().kind()))(run);
  }));
  finish();
  EXPECT_THAT(heard_, testing::ElementsAre("cpu", fellBackNotice));
}

TEST(FullGpu, TheGalleryStillShowsEveryQuestion) {
  const FreshSettings settings;
  Engines full([] { return GpuProbe{std::make_shared<CappedBackend>(0), {}}; });
  Driver driver(full);
  driver.open("demo:nuclei");
  waitUntil(
      [&] { return driver.part<ui::Gallery>().thumbnailCount() == driver.control<QListWidget>("Questions").count(); },
      "the gallery");
  EXPECT_EQ(driver.preview().picture()->engine->kind(), BackendKind::Cpu);
}

}  // namespace

}  // namespace cellreel::test
