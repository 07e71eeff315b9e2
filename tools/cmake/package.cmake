# The Debian package that cpack builds.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tracetab project" CACHE STRING "The package's maintainer")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Turns ftrace text, systrace HTML, trace.dat and Perfetto traces into one table
per event, as CSV. Has the command, the C library and its headers.")

# Only linking the static library needs these.
set(development_packages libcsv-dev libjson-c-dev liblzma-dev libminizip-dev
                         libpcre2-dev libsqlite3-dev libutf8proc-dev libzstd-dev zlib1g-dev)
list(JOIN development_packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

include(CPack)
