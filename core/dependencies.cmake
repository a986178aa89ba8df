# Shared with the installed package, since a static library's users link its dependencies too.
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(TIFF 4.5 REQUIRED)
pkg_check_modules(cellreel_packing REQUIRED IMPORTED_TARGET blosc libdeflate libturbojpeg libzip libzstd spng zlib)
pkg_check_modules(cellreel_tables REQUIRED IMPORTED_TARGET cminpack libutf8proc muparser)
find_library(CSV_LIBRARY csv REQUIRED)

# oneDNN's CMake package would ask for OpenCL's headers, which its matrix product does not need. Debian builds it
# with GNU OpenMP, whatever compiles this project.
find_library(DNNL_LIBRARY dnnl REQUIRED)
if(NOT TARGET cellreel_dnnl)
  add_library(cellreel_dnnl INTERFACE IMPORTED GLOBAL)
  target_link_libraries(cellreel_dnnl INTERFACE ${DNNL_LIBRARY} -l:libgomp.so.1)
endif()

# Debian ships OpenCV's CMake package only with all of its modules, so the few that are used are found by name.
find_path(OPENCV_INCLUDE opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_core opencv_core REQUIRED)
find_library(OPENCV_imgproc opencv_imgproc REQUIRED)
if(NOT TARGET cellreel_opencv)
  add_library(cellreel_opencv INTERFACE IMPORTED GLOBAL)
  target_include_directories(cellreel_opencv SYSTEM INTERFACE ${OPENCV_INCLUDE})
  target_link_libraries(cellreel_opencv INTERFACE ${OPENCV_imgproc} ${OPENCV_core})
endif()
