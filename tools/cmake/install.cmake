# What cmake --install and cpack deliver. A project that embeds tracetab gets none of it.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(staged ${PROJECT_BINARY_DIR}/install)

install(TARGETS tracetab)
install(TARGETS tracetab_shared tracetab_static EXPORT tracetab)
install(DIRECTORY include/tracetab TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tracetab)
install(EXPORT tracetab NAMESPACE tracetab:: FILE tracetabConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${staged}/tracetabConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${staged}/tracetabConfigVersion.cmake DESTINATION ${package_dir})

# Paths are relative to the file, since --prefix comes after this. The dependencies go in
# Libs.private: Requires.private would make users of the shared library install their headers.
file(RELATIVE_PATH libdir_to_includedir
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(private_libraries ${TRACETAB_DEPS_LIBRARIES} ${TRACETAB_DEPS_STATIC_LIBRARIES})
list(REVERSE private_libraries)
list(REMOVE_DUPLICATES private_libraries)
list(REVERSE private_libraries)
list(JOIN private_libraries " -l" private_libraries)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tracetab.pc.in ${staged}/tracetab.pc @ONLY)
install(FILES ${staged}/tracetab.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/manual.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/package.cmake)
