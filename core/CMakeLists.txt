include(dependencies.cmake)
find_path(BOOST_INCLUDE boost/math/distributions.hpp REQUIRED)
find_path(CEREAL_INCLUDE cereal/cereal.hpp REQUIRED)
pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswscale)
pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)
find_library(HDF5_cpp hdf5_cpp HINTS ${hdf5_LIBRARY_DIRS} REQUIRED)
find_path(JXR_INCLUDE JXRGlue.h PATH_SUFFIXES jxrlib REQUIRED)
find_library(JXR_glue jxrglue REQUIRED)
find_library(JXR_codec jpegxr REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "codecs/(module|jpeg_xr)/|/${other_system}/")
if(CELLREEL_TSAN)
  list(FILTER sources EXCLUDE REGEX parallel_tbb)
else()
  list(FILTER sources EXCLUDE REGEX parallel_threads)
endif()
add_library(cellreel_core STATIC ${sources})
compile_by_folder(cellreel_core core <regex>)
foreach(source IN LISTS sources)
  # A Highway source includes itself once for each instruction set, the portable operations are a batch already,
  # a JSON serializer must come before any other use of its type, and the systems' headers define common words.
  file(STRINGS ${source} alone REGEX "foreach_target|portable_ops|adl_serializer|immintrin|windows/handle")
  if(alone)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()

if(CELLREEL_TSAN)
  # Watching each load of the network's arithmetic would add minutes.
  set_source_files_properties(compute/cpu/convolution.cpp compute/cpu/matrix_units.cpp compute/cpu/weight_gradients.cpp PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize=thread;-O2" SKIP_PRECOMPILE_HEADERS ON)
endif()

file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/models/*.safetensors)
add_custom_command(OUTPUT embedded_models.cpp DEPENDS embed_files.cmake ${models} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_models.cpp "-DFILES=${models}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_files.cmake)
target_sources(cellreel_core PRIVATE embedded_models.cpp)
set_source_files_properties(embedded_models.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/recipes/*.json)
# The window offers them in this order.
list(PREPEND recipes ${PROJECT_SOURCE_DIR}/resources/recipes/cells.json ${PROJECT_SOURCE_DIR}/resources/recipes/cells-tracking.json)
list(REMOVE_DUPLICATES recipes)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipes})
foreach(recipe IN LISTS recipes)
  file(READ ${recipe} text)
  string(APPEND recipe_literals "R\"json(${text})json\",\n")
endforeach()
file(CONFIGURE OUTPUT built_in_recipes.inc CONTENT "@recipe_literals@" @ONLY)
set_source_files_properties(engine/recipe/recipe_file.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

set(script ${PROJECT_SOURCE_DIR}/resources/scripts/cellpose_server.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
file(READ ${script} text)
file(CONFIGURE OUTPUT cellpose_server.inc CONTENT "R\"python(@text@)python\"" @ONLY)
set_source_files_properties(methods/outside/cellpose.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

target_include_directories(cellreel_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(cellreel_core SYSTEM PUBLIC $<BUILD_INTERFACE:${BOOST_INCLUDE}> PRIVATE ${CEREAL_INCLUDE})
target_compile_features(cellreel_core PUBLIC cxx_std_20)
target_compile_definitions(cellreel_core PUBLIC CELLREEL_VERSION="${PROJECT_VERSION}")
# The kernels keep vectors in arrays, which vectors of unknown size do not allow.
target_compile_definitions(cellreel_core PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(cellreel_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE cellreel_opencv hwy::hwy PkgConfig::cellreel_packing PkgConfig::cellreel_tables ${CSV_LIBRARY} pugixml::pugixml TBB::tbb TIFF::TIFF ${CMAKE_DL_LIBS})

file(GLOB module_sources CONFIGURE_DEPENDS formats/codecs/module/*.cpp)
add_library(cellreel_codecs MODULE ${module_sources})
set_target_properties(cellreel_codecs PROPERTIES PREFIX lib WINDOWS_EXPORT_ALL_SYMBOLS ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_folder})
target_include_directories(cellreel_codecs PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cellreel_codecs PRIVATE PkgConfig::ffmpeg ${HDF5_cpp} PkgConfig::hdf5)

add_executable(cellreel-jpeg-xr formats/codecs/jpeg_xr/main.cpp base/system/${this_system}/streams.cpp)
set_target_properties(cellreel-jpeg-xr PROPERTIES UNITY_BUILD OFF INSTALL_RPATH "${beside}"
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_folder})
target_include_directories(cellreel-jpeg-xr PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cellreel-jpeg-xr PRIVATE ${JXR_glue} ${JXR_codec} Threads::Threads)
# Its folder has a guiddef.h, which must not stand in for the system's.
set_source_files_properties(formats/codecs/jpeg_xr/main.cpp PROPERTIES
  COMPILE_OPTIONS "$<IF:$<BOOL:${MSVC}>,/external:I,-isystem>${JXR_INCLUDE}"
  COMPILE_DEFINITIONS "$<$<NOT:$<BOOL:${MSVC}>>:__ANSI__>;DISABLE_PERF_MEASUREMENT")
add_dependencies(cellreel_codecs cellreel-jpeg-xr)
