cmake_minimum_required(VERSION 3.25)
project(Cellreel VERSION 0.1.0 LANGUAGES C CXX)

option(CELLREEL_CUDA "Build the GPU backend where the CUDA Toolkit is found" ON)
option(CELLREEL_WINDOW "Build the window" ON)
option(CELLREEL_TESTS "Build the tests and benchmarks" ON)
option(CELLREEL_TSAN "Build with ThreadSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib/cellreel")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Without contraction, shared arithmetic gives the same bits on every backend.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-psabi;-ffp-contract=off;-fno-math-errno>")
# GCC 12 sees an overlap in ordinary string concatenation (its bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
if(CELLREEL_TSAN)
  add_compile_options(-fsanitize=thread -g1 -O1)
  add_link_options(-fsanitize=thread)
endif()

# Sources of one batch share their anonymous namespaces, so such names must differ within a namespace.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

add_subdirectory(core)
add_subdirectory(gpu)
if(CELLREEL_WINDOW)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGL PrintSupport Test)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
if(CELLREEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
