cmake_minimum_required(VERSION 3.25)
project(CountCells LANGUAGES C CXX)

find_package(Cellreel REQUIRED)
add_executable(count-cells count_cells.cpp)
target_link_libraries(count-cells PRIVATE Cellreel::core)
