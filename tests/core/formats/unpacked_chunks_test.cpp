#include "core/formats/unpacked_chunks.hpp"

#include <atomic>

#include "core/base/parallel.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(UnpackedChunks, EachIsUnpackedOnceAndAFailureIsNotKept) {
  UnpackedChunks chunks;
  EXPECT_THROW(chunks.of(keyOf(0), 1, []() -> std::string { throw InputError("It is damaged."); }), InputError);
  std::atomic<int> unpackings = 0;
  parallelFor(200, [&](int plane) {
    const auto bytes = chunks.of(keyOf(plane / 50), 1, [&] {
      ++unpackings;
      return std::to_string(plane / 50);
    });
    EXPECT_EQ(*bytes, std::to_string(plane / 50));
  });
  EXPECT_EQ(unpackings, 4);
}

}  // namespace
}  // namespace cellreel::test
