find_package(GTest REQUIRED)
find_package(TIFF REQUIRED)

add_library(cellreel_test_support STATIC support/support.cpp)
target_link_libraries(cellreel_test_support PUBLIC cellreel_core cellreel_gpu GTest::gmock GTest::gtest TIFF::TIFF)
target_compile_definitions(cellreel_test_support PRIVATE CELLREEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(NOT CELLREEL_TSAN)
  # Assertion macros are slow to optimise, and the plain reference code is fast enough without.
  target_compile_options(cellreel_test_support PUBLIC -O1)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp)
add_executable(cellreel-tests ${sources} support/main.cpp)
target_link_libraries(cellreel-tests PRIVATE cellreel_test_support cellreel_opencv)
add_test(NAME core COMMAND cellreel-tests --gtest_brief=1)
if(CELLREEL_TSAN)
  return()
endif()

add_executable(cellreel-cli-tests app/cli_test.cpp support/main.cpp)
target_link_libraries(cellreel-cli-tests PRIVATE cellreel_test_support)
add_test(NAME command-line COMMAND cellreel-cli-tests --gtest_brief=1)

add_executable(cellreel-opencv-bench bench/opencv_bench.cpp)
target_link_libraries(cellreel-opencv-bench PRIVATE cellreel_core cellreel_opencv ${OPENCV_photo})
