# Sets TRACETAB_DEPS_INCLUDE_DIRS and TRACETAB_DEPS_LIBRARIES. tools/setup installs these.
find_package(PkgConfig REQUIRED)
set(TRACETAB_PKG_MODULES json-c libpcre2-8 libutf8proc zlib liblzma libzstd minizip)
if(TRACETAB_SQL)
  list(APPEND TRACETAB_PKG_MODULES sqlite3)
endif()
pkg_check_modules(TRACETAB_DEPS REQUIRED ${TRACETAB_PKG_MODULES})
link_directories(${TRACETAB_DEPS_LIBRARY_DIRS})

# libcsv has no pkg-config file, and xxHash is compiled in from its header.
find_library(TRACETAB_CSV_LIBRARY csv REQUIRED)
find_path(TRACETAB_XXHASH_DIR xxhash.h REQUIRED)
list(APPEND TRACETAB_DEPS_LIBRARIES csv m pthread)
