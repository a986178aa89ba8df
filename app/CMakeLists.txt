find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(cellreel-cli ${cli_sources})
# Argument parsing is slow to optimise and runs once.
target_compile_options(cellreel-cli PRIVATE -O1)
target_link_libraries(cellreel-cli PRIVATE cellreel_core cellreel_gpu CLI11::CLI11)

if(CELLREEL_WINDOW)
  add_executable(cellreel window/main.cpp)
  target_link_libraries(cellreel PRIVATE cellreel_ui cellreel_interop)
  add_executable(cellreel-report report/main.cpp cli/terminal.cpp)
  target_compile_options(cellreel-report PRIVATE -O1)
  target_link_libraries(cellreel-report PRIVATE cellreel_ui cellreel_gpu CLI11::CLI11)
endif()
