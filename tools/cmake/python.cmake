# The extension module of the Python package. It keeps to the stable ABI, so one build serves every
# Python from 3.10 on.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB python_sources CONFIGURE_DEPENDS tools/python/native/*.c)
Python_add_library(tracetab_python MODULE ${python_sources})
target_compile_definitions(tracetab_python PRIVATE Py_LIMITED_API=0x030a0000)
target_link_libraries(tracetab_python PRIVATE tracetab_static)
target_link_options(tracetab_python PRIVATE LINKER:--exclude-libs,ALL)
set(package_dir ${PROJECT_BINARY_DIR}/python/tracetab)
set_target_properties(tracetab_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
                                                 LIBRARY_OUTPUT_DIRECTORY ${package_dir})

if(SKBUILD)
  install(TARGETS tracetab_python DESTINATION tracetab)
  install(TARGETS tracetab DESTINATION ${SKBUILD_SCRIPTS_DIR})
  set(staged ${PROJECT_BINARY_DIR}/install)
  set(CMAKE_INSTALL_DOCDIR ${SKBUILD_METADATA_DIR}/licenses)
  include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
else()
  # With these links, PYTHONPATH=build/python gives the package without installing it.
  file(GLOB modules CONFIGURE_DEPENDS tools/python/src/tracetab/*.py)
  file(MAKE_DIRECTORY ${package_dir})
  foreach(module ${modules})
    get_filename_component(name ${module} NAME)
    file(CREATE_LINK ${module} ${package_dir}/${name} SYMBOLIC)
  endforeach()
endif()
