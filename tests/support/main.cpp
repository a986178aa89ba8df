#include <gtest/gtest.h>

#include "tests/support/support.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const cellreel::test::PrivateHome home;
  return RUN_ALL_TESTS();
}
