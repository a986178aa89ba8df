find_package(QCustomPlotQt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_library(cellreel_ui STATIC ${sources})
compile_by_folder(cellreel_ui ui <QtWidgets> <qcustomplot.h>)
set_target_properties(cellreel_ui PROPERTIES AUTOMOC ON)
file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/shaders/*)
qt_add_resources(cellreel_ui shaders PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${shaders} ${PROJECT_SOURCE_DIR}/resources/icons.svg)
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(cellreel_ui manual PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
# The work is in core and Qt; optimising the wiring further only slows the build.
target_compile_options(cellreel_ui PRIVATE -O1)
target_link_libraries(cellreel_ui PUBLIC cellreel_core Qt6::Widgets Qt6::OpenGL PRIVATE Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
