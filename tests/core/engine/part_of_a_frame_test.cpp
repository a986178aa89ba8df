#include "core/engine/part_of_a_frame.hpp"

#include "core/engine/binding.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(PartOfAFrame, EveryStageGivesThePartOrDeclines) {
  const Source source = sourceOf(randomFrames(3, {330, 300}, PixelType::U16, 4000));
  int parts = 0;
  for (const StageType& type : stageTypes()) {
    if (type.ports.source || type.program != nullptr || type.accepts.empty()) continue;
    const std::string before = type.accepts.front() == Kind::Grey   ? ""
                               : type.accepts.front() == Kind::Mask ? R"({"type": "threshold"},)"
                                                                    : R"({"type": "threshold"}, {"type": "label"},)";
    Lane lane(engines().cpu(), {.cache = CachePolicy::ReadOnly});
    std::optional<Plan> plan;
    try {
      plan = bindRecipe(lane, source, chain(before + R"({"type": ")" + type.name + R"("})"), Passes::UseFinished);
    } catch (const InputError&) {
      continue;  // It needs more than its defaults.
    }
    auto part = PartOfAFrame::around(lane, *plan, {{20, 20}, {250, 10}}, 1);
    if (!part) continue;
    ++parts;
    EXPECT_EQ(part->frameOf(plan->output(), 1).size(), part->framing().size) << type.name;
  }
  EXPECT_GT(parts, 30);
}

}  // namespace
}  // namespace cellreel::test
