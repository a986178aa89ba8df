include(CMakePackageConfigHelpers)

set(programs cellreel-cli)
if(CELLREEL_WINDOW)
  list(APPEND programs cellreel)
  install(FILES cellreel.desktop DESTINATION share/applications)
  install(FILES cellreel.xml DESTINATION share/mime/packages)
  install(FILES ${PROJECT_SOURCE_DIR}/resources/cellreel.svg DESTINATION share/icons/hicolor/scalable/apps)
  set_target_properties(cellreel PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/cellreel")
endif()
set_target_properties(cellreel-cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/cellreel;$ORIGIN/../lib/cellreel/desktop")
install(TARGETS ${programs} DESTINATION bin)
install(TARGETS cellreel_codecs DESTINATION lib/cellreel)
install(PROGRAMS cellreel-slurm DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/cellreel)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/cellreel)

find_program(HELP2MAN help2man)
foreach(program IN LISTS programs)
  # Unlike a RUNPATH, an RPATH also serves the libraries' own dependencies, which the archive needs.
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
  if(HELP2MAN)
    add_custom_command(OUTPUT ${program}.1 DEPENDS ${program} VERBATIM
      COMMAND ${HELP2MAN} --no-info --name "filter, segment and track cells in time-lapse movies" --output ${program}.1
        --help-option $<IF:$<STREQUAL:${program},cellreel>,--help,--help-all> --version-string ${PROJECT_VERSION} $<TARGET_FILE:${program}>)
    add_custom_target(${program}-manual ALL DEPENDS ${program}.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1 DESTINATION share/man/man1)
  endif()
endforeach()

set_target_properties(cellreel_core PROPERTIES EXPORT_NAME core)
# It leads a user's program to the codec module.
target_link_options(cellreel_core INTERFACE $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/lib/cellreel>)
install(TARGETS cellreel_core EXPORT Cellreel DESTINATION lib/cellreel INCLUDES DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/core/api/cellreel.hpp DESTINATION include)
install(EXPORT Cellreel NAMESPACE Cellreel:: FILE targets.cmake DESTINATION lib/cmake/Cellreel)
write_basic_package_version_file(CellreelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES CellreelConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/CellreelConfigVersion.cmake
  ${PROJECT_SOURCE_DIR}/core/dependencies.cmake DESTINATION lib/cmake/Cellreel)

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_PACKAGE_NAME cellreel)
set(CPACK_PACKAGE_CONTACT "The Cellreel developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Workbench for time-lapse movies of cells")
set(CPACK_PACKAGE_DESCRIPTION "Filters, segments, measures and tracks cells, on an NVIDIA GPU or on the CPU.")
set(CPACK_PACKAGE_FILE_NAME cellreel-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/before_packing.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, so no program names them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libgl1, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libblosc-dev, libfmt-dev, libhwy-dev, libopencv-imgproc-dev, libpugixml-dev, \
libtbb-dev, libtiff-dev, libzip-dev, libzstd-dev, nlohmann-json3-dev, zlib1g-dev")
include(CPack)
