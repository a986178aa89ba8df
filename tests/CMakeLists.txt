find_package(GTest REQUIRED)
find_package(TIFF REQUIRED)

add_library(cellreel_test_support STATIC support/support.cpp support/${this_system}/shell.cpp)
target_link_libraries(cellreel_test_support PUBLIC cellreel_core cellreel_gpu GTest::gmock GTest::gtest TIFF::TIFF)
target_compile_definitions(cellreel_test_support PRIVATE CELLREEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(NOT CELLREEL_TSAN)
  # Assertion macros are slow to optimise, and the plain reference code is fast enough without.
  target_compile_options(cellreel_test_support PUBLIC ${light_optimisation})
endif()

# Runs a suite as several tests, which share the cores. The longest start first.
function(add_shards name count)
  foreach(number RANGE 1 ${count})
    math(EXPR index "${number} - 1")
    list(TRANSFORM ARGN REPLACE "<SHARD>" ${number} OUTPUT_VARIABLE command)
    add_test(NAME ${name}-${number} COMMAND ${command} --gtest_brief=1)
    set_tests_properties(${name}-${number} PROPERTIES COST 100 ENVIRONMENT "GTEST_TOTAL_SHARDS=${count};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp)
list(FILTER sources EXCLUDE REGEX /${other_system}/)
add_program(cellreel-tests ${sources} support/main.cpp support/opencv_start.cpp)
compile_by_folder(cellreel-tests tests/core <gmock/gmock.h>)
target_link_libraries(cellreel-tests PRIVATE cellreel_test_support cellreel_opencv)
add_shards(core 2 cellreel-tests)
if(CELLREEL_TSAN)
  return()
endif()

add_program(cellreel-cli-tests app/cli_test.cpp support/main.cpp)
target_link_libraries(cellreel-cli-tests PRIVATE cellreel_test_support)
add_test(NAME command-line COMMAND cellreel-cli-tests --gtest_brief=1)

# One test for each file, so that they share the cores.
if(LINUX)
  file(GLOB scripts CONFIGURE_DEPENDS python/test_*.py)
endif()
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME python-${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python
    COMMAND ${PROJECT_BINARY_DIR}/python/bin/python -B -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties(python-${name} PROPERTIES
    ENVIRONMENT "CELLREEL_CLI=$<TARGET_FILE:cellreel-cli>;PYTHONPATH=${PROJECT_BINARY_DIR}/python-package")
endforeach()

add_program(cellreel-example ${PROJECT_SOURCE_DIR}/docs/example/count_cells.cpp)
target_include_directories(cellreel-example PRIVATE ${PROJECT_SOURCE_DIR}/core/jobs/api)
target_link_libraries(cellreel-example PRIVATE cellreel_core)

add_program(cellreel-serial-bench bench/serial_bench.cpp)
target_link_libraries(cellreel-serial-bench PRIVATE cellreel_test_support)
add_program(cellreel-link-clues bench/link_clues.cpp)
target_link_libraries(cellreel-link-clues PRIVATE cellreel_test_support)

if(NOT CELLREEL_WINDOW)
  return()
endif()
add_library(cellreel_window_driver STATIC ui/driver.cpp)
target_link_libraries(cellreel_window_driver PUBLIC cellreel_test_support cellreel_ui cellreel_interop Qt6::Test)

file(GLOB sources CONFIGURE_DEPENDS ui/*_test.cpp)
if(WIN32)
  # Its stand-in for Python is a shell script.
  list(FILTER sources EXCLUDE REGEX cellpose)
endif()
add_program(cellreel-window-tests ${sources} ui/main.cpp)
add_dependencies(cellreel-window-tests cellreel-report)
target_link_libraries(cellreel-window-tests PRIVATE cellreel_window_driver cellreel_opencv cellreel_plots)
set(on_a_virtual_display --auto-servernum "--server-args=-screen 0 2800x1600x24" env QT_QPA_PLATFORM=xcb)
# Displays that start together must not look for a free number in one place.
add_shards(window 4 xvfb-run --server-num=1<SHARD>0 ${on_a_virtual_display} $<TARGET_FILE:cellreel-window-tests>)
add_test(NAME window-high-dpi COMMAND xvfb-run ${on_a_virtual_display} QT_SCALE_FACTOR=2 $<TARGET_FILE:cellreel-window-tests>
  --gtest_brief=1 --gtest_filter=*Zooms*:*Sharp*:*Reduced*:*Cursor*:*Outline*)

add_program(cellreel-window-bench bench/window_bench.cpp)
target_link_libraries(cellreel-window-bench PRIVATE cellreel_window_driver)
