# One file with our licence, and those of the code that is compiled into the binaries.
file(READ LICENSE notices)

function(add_notice title text)
  set(notices "${notices}\n======== ${title} ========\n\n${text}\n" PARENT_SCOPE)
endfunction()

file(READ ${TRACETAB_XXHASH_DIR}/xxhash.h xxhash_header LIMIT 4096)
string(FIND "${xxhash_header}" "*/" comment_end)
string(SUBSTRING "${xxhash_header}" 0 ${comment_end} xxhash_licence)
string(REGEX REPLACE "(^/|\n )\\* ?" "\n" xxhash_licence "${xxhash_licence}")
string(STRIP "${xxhash_licence}" xxhash_licence)
add_notice(xxHash "${xxhash_licence}")

file(GLOB_RECURSE bundled_licences CONFIGURE_DEPENDS src/*-licence.txt)
foreach(path ${bundled_licences})
  file(READ ${path} text)
  file(RELATIVE_PATH title ${PROJECT_SOURCE_DIR} ${path})
  add_notice(${title} "${text}")
endforeach()

file(WRITE ${staged}/copyright "${notices}")
install(FILES ${staged}/copyright TYPE DOC)
