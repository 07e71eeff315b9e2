# The manual page and the completions, which a program writes from the command's option table.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()

file(GLOB manual_sources CONFIGURE_DEPENDS tools/manual/*.c)
add_executable(tracetab-manual ${manual_sources})
target_link_libraries(tracetab-manual PRIVATE
                      "$<FILTER:$<TARGET_OBJECTS:tracetab>,EXCLUDE,/main\\.c\\.o$>" tracetab_static)
add_dependencies(tracetab-manual tracetab)

set(manual_files ${staged}/tracetab.1 ${staged}/tracetab.bash ${staged}/_tracetab)
add_custom_command(OUTPUT ${manual_files} COMMAND tracetab-manual ${manual_files}
                   DEPENDS tracetab-manual COMMENT "Writing the manual page and completions")
add_custom_target(manual ALL DEPENDS ${manual_files})

install(FILES ${staged}/tracetab.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${staged}/tracetab.bash RENAME tracetab
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${staged}/_tracetab DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
