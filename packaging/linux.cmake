include(CMakePackageConfigHelpers)

if(CELLREEL_WINDOW)
  install(FILES cellreel.desktop DESTINATION share/applications)
  install(FILES cellreel.xml DESTINATION share/mime/packages)
  install(FILES ${PROJECT_SOURCE_DIR}/resources/cellreel.svg DESTINATION share/icons/hicolor/scalable/apps)
  set_target_properties(cellreel PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/cellreel")
  set_target_properties(cellreel-report PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/cellreel;$ORIGIN/../lib/cellreel/desktop")
endif()
set_target_properties(cellreel-cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/cellreel;$ORIGIN/../lib/cellreel/desktop")
install(PROGRAMS cellreel-slurm DESTINATION bin)

find_program(HELP2MAN help2man)
function(add_man_page page program asking)
  if(NOT HELP2MAN)
    return()
  endif()
  add_custom_command(OUTPUT ${page}.1 DEPENDS ${program} VERBATIM
    COMMAND ${HELP2MAN} --no-info --name "filter, segment and track cells in time-lapse movies" --output ${page}.1
      --help-option ${asking} --version-string ${PROJECT_VERSION} $<TARGET_FILE:${program}>)
  add_custom_target(${page}-manual ALL DEPENDS ${page}.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}.1 DESTINATION share/man/man1)
endfunction()
foreach(program IN LISTS programs)
  # Unlike a RUNPATH, an RPATH also serves the libraries' own dependencies, which the archive needs.
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
  add_man_page(${program} ${program} --help)
endforeach()
target_link_options(cellreel-jpeg-xr PRIVATE LINKER:--disable-new-dtags)
foreach(command info run batch teach kymograph score stages bench plan)
  add_man_page(cellreel-cli-${command} cellreel-cli "${command} --help")
endforeach()

set_target_properties(cellreel_core PROPERTIES EXPORT_NAME core)
# It leads a user's program to the codec module.
target_link_options(cellreel_core INTERFACE $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/lib/cellreel>)
install(TARGETS cellreel_core EXPORT Cellreel DESTINATION lib/cellreel INCLUDES DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/core/jobs/api/cellreel.hpp DESTINATION include)
install(EXPORT Cellreel NAMESPACE Cellreel:: FILE targets.cmake DESTINATION lib/cmake/Cellreel)
write_basic_package_version_file(CellreelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES CellreelConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/CellreelConfigVersion.cmake
  ${PROJECT_SOURCE_DIR}/core/dependencies.cmake DESTINATION lib/cmake/Cellreel)

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_PACKAGE_FILE_NAME cellreel-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/before_packing.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, so no program names them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libgl1, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libblosc-dev, libcminpack-dev, libcsv-dev, libfmt-dev, libhwy-dev, libmuparser-dev, libopencv-imgproc-dev, libpugixml-dev, \
libdeflate-dev, libspng-dev, libtbb-dev, libtiff-dev, libturbojpeg0-dev, libutf8proc-dev, libzip-dev, libzstd-dev, nlohmann-json3-dev, zlib1g-dev")
