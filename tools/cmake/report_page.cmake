# Puts each page's styles, scripts and licence into it, and the page into a C header.
# Editing any of them runs this again.
find_path(TRACETAB_DYGRAPHS_DIR dygraph.min.js PATH_SUFFIXES share/javascript/dygraphs
          PATHS /usr /usr/local DOC "Where dygraphs is; Debian has it as libjs-dygraphs"
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(report_sources ${PROJECT_SOURCE_DIR}/src/report/page)

function(tracetab_read_page_source name variable)
  set(path ${report_sources}/${name})
  if(name MATCHES "^dygraph\\.")
    set(path ${TRACETAB_DYGRAPHS_DIR}/${name})
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX REPLACE "/[/*]# sourceMappingURL=[^\n]*" "" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Replaces each tag that matches pattern with an element that holds the file it names.
function(tracetab_inline_files pattern element)
  string(REGEX MATCHALL "${pattern}" tags "${page}")
  foreach(tag ${tags})
    string(REGEX REPLACE "${pattern}" "\\1" name "${tag}")
    tracetab_read_page_source(${name} text)
    if(element STREQUAL "pre")
      string(REPLACE "<" "&lt;" text "${text}")
    endif()
    string(REPLACE "${tag}" "<${element}>\n${text}</${element}>" page "${page}")
  endforeach()
  set(page "${page}" PARENT_SCOPE)
endfunction()

function(tracetab_embed_page stem)
  tracetab_read_page_source(${stem}.html page)
  tracetab_inline_files("<link rel=\"stylesheet\" href=\"([a-z_.]+)\">" style)
  tracetab_inline_files("<object data=\"([a-z.-]+)\"></object>" pre)
  tracetab_inline_files("<script src=\"([a-z_.]+)\"></script>" script)

  string(HEX "${page}" bytes)
  string(REPEAT "." 64 line)
  string(REGEX REPLACE "${line}" "\\0\n" bytes "${bytes}")
  string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${stem}_page.h
       CONTENT "static const unsigned char ${stem}_page[] = {\n${bytes}};\n")
endfunction()
tracetab_embed_page(report)
tracetab_embed_page(compare)
