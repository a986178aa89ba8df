find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE cellreel_core cellreel_gpu)
# Another package in the process has its own CUDA runtime, and must not meet this one's symbols.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY cellreel BUILD_RPATH "$ORIGIN/../../lib/cellreel" INSTALL_RPATH "$ORIGIN")
install(TARGETS _native cellreel_codecs cellreel-jpeg-xr DESTINATION cellreel COMPONENT python EXCLUDE_FROM_ALL)

# With these links, the build folder holds a package that the tests can import.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cellreel/*.py*)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cellreel)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
