# Run by cpack on the staged files: Debian compresses manual pages, and its zsh looks in
# site-functions only under /usr/local.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
if(EXISTS ${share}/man/man1/tracetab.1)
  execute_process(COMMAND gzip -9n ${share}/man/man1/tracetab.1 COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
