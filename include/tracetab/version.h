/** The version of these headers. tt_version() gives that of the library that was loaded. */
#ifndef TRACETAB_VERSION_H
#define TRACETAB_VERSION_H

#define TT_VERSION_MAJOR 0
#define TT_VERSION_MINOR 2
#define TT_VERSION_PATCH 2
#define TT_VERSION "0.2.2"

/** For `#if TT_VERSION_AT_LEAST(0, 2, 0)`. */
#define TT_VERSION_AT_LEAST(major, minor, patch)                                                   \
    (TT_VERSION_MAJOR * 1000000 + TT_VERSION_MINOR * 1000 + TT_VERSION_PATCH >=                    \
     (major)*1000000 + (minor)*1000 + (patch))

#endif
