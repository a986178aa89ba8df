find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_program(cellreel-cli ${cli_sources})
# Argument parsing is slow to optimise and runs once.
target_compile_options(cellreel-cli PRIVATE ${light_optimisation})
target_link_libraries(cellreel-cli PRIVATE cellreel_core cellreel_gpu CLI11::CLI11)

if(CELLREEL_WINDOW)
  add_program(cellreel WIN32 window/main.cpp)
  target_link_libraries(cellreel PRIVATE cellreel_ui cellreel_interop)
  add_program(cellreel-report report/main.cpp cli/terminal.cpp)
  target_compile_options(cellreel-report PRIVATE ${light_optimisation})
  target_link_libraries(cellreel-report PRIVATE cellreel_ui cellreel_gpu CLI11::CLI11)
endif()
