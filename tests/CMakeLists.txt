# Every test_NAME.c is a cmocka program, every test_NAME.sh a script, and every
# fuzz/fuzz_NAME.c a libFuzzer target. All may use the library's private headers.
function(link_with_internals target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${TRACETAB_DEPS_INCLUDE_DIRS})
  target_link_libraries(${target} PRIVATE tracetab_static ${ARGN})
endfunction()

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/fuzz_*.c)
if(TRACETAB_FUZZ)
  foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    link_with_internals(${name} -fsanitize=fuzzer)
  endforeach()
endif()

if(NOT TRACETAB_TESTS)
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
link_with_internals(test_support cmocka)

# Each test starts in an empty folder that has a link to testdata, and finds the command on PATH.
if(CMAKE_CROSSCOMPILING)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/emulated/tracetab
       CONTENT "#!/bin/sh\nexec ${emulator} $<TARGET_FILE:tracetab> \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
function(add_sandboxed_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sandbox ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  link_with_internals(${name} test_support cmocka)
  add_sandboxed_test(${name} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}>)
endforeach()

# Scripts load the library into other programs, which a sanitizer or a cross build would not allow.
if(NOT TRACETAB_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  file(GLOB test_scripts CONFIGURE_DEPENDS test_*.sh)
  foreach(script ${test_scripts})
    get_filename_component(name ${script} NAME_WE)
    add_sandboxed_test(${name} bash ${script})
    # A script that needs a browser, zsh or packaging tools has a line such as "# Label: zsh".
    # `tools/setup test` leaves those out, and .ci/run runs them.
    file(STRINGS ${script} label REGEX "^# Label: ")
    string(REPLACE "# Label: " "" label "${label}")
    if(name MATCHES "^test_report_")
      set(label browser)
    endif()
    set_tests_properties(${name} PROPERTIES LABELS "${label}")
  endforeach()
endif()
