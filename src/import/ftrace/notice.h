/* Lines that are not events. */
#ifndef TT_IMPORT_FTRACE_NOTICE_H
#define TT_IMPORT_FTRACE_NOTICE_H

#include "table/value.h"

typedef enum {
    TT_NOTICE_NONE,    /* the line is unreadable */
    TT_NOTICE_PROMPT,  /* so is this, unless it stands above the trace */
    TT_NOTICE_COMMENT, /* blank, or with nothing to tell */
    TT_NOTICE_HEADER,  /* shows that a trace starts here */
    TT_NOTICE_LOST,
} tt_notice_kind;

typedef struct {
    tt_notice_kind kind;
    uint32_t cpus;   /* 0 unless it declares them */
    uint64_t events; /* likewise */
    tt_value cpu;    /* of lost events */
    tt_value count;  /* of lost events, which a header may tell of too */
    tt_str instance; /* of lost events, and so of the next line, which lacks it */
} tt_notice;

/* For a line with no prefix (saved.h). */
tt_notice tt_parse_notice(tt_str line);

#endif
