cmake_minimum_required(VERSION 3.21)
project(tracetab VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Linux and Android traces as typed tables")

option(TRACETAB_TESTS "Build the tests" OFF)
option(TRACETAB_BENCHMARK "Build the benchmark's client of the C API" OFF)
option(TRACETAB_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
option(TRACETAB_WERROR "Treat warnings as errors" OFF)
set(TRACETAB_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
                    -Wno-missing-field-initializers $<$<BOOL:${TRACETAB_WERROR}>:-Werror>)
if(TRACETAB_SANITIZE)
  add_compile_options(-fsanitize=${TRACETAB_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TRACETAB_SANITIZE})
endif()
if(TRACETAB_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
include(tools/cmake/dependencies.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
add_library(tracetab_objects OBJECT ${library_sources})
target_include_directories(tracetab_objects PRIVATE include src ${PROJECT_BINARY_DIR}/generated)
target_include_directories(tracetab_objects SYSTEM PRIVATE ${TRACETAB_DEPS_INCLUDE_DIRS})
target_compile_definitions(tracetab_objects PRIVATE TT_VERSION="${PROJECT_VERSION}")
include(tools/cmake/report_page.cmake)

add_library(tracetab_shared SHARED $<TARGET_OBJECTS:tracetab_objects>)
add_library(tracetab_static STATIC $<TARGET_OBJECTS:tracetab_objects>)
foreach(library tracetab_shared tracetab_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${TRACETAB_DEPS_LIBRARIES})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tracetab)
endforeach()
set_target_properties(tracetab_shared PROPERTIES EXPORT_NAME tracetab VERSION ${PROJECT_VERSION}
                                                 SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(tracetab_static PROPERTIES EXPORT_NAME static)
add_library(tracetab::tracetab ALIAS tracetab_shared)
add_library(tracetab::static ALIAS tracetab_static)

file(GLOB command_sources CONFIGURE_DEPENDS tools/cli/*.c)
add_executable(tracetab ${command_sources})
target_include_directories(tracetab SYSTEM PRIVATE ${TRACETAB_DEPS_INCLUDE_DIRS})
target_link_libraries(tracetab PRIVATE tracetab_static)

if(PROJECT_IS_TOP_LEVEL)
  add_executable(switches docs/examples/switches.c)
  target_link_libraries(switches PRIVATE tracetab::tracetab)
endif()
if(TRACETAB_BENCHMARK OR TRACETAB_TESTS)
  add_executable(benchmark_api tools/benchmark/api.c)
  target_link_libraries(benchmark_api PRIVATE tracetab::tracetab)
endif()

include(tools/cmake/install.cmake)

if(TRACETAB_TESTS OR TRACETAB_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
