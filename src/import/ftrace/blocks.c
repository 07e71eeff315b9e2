#include "import/ftrace/blocks.h"

#include "base/error.h"
#include "import/ftrace/colours.h"
#include "import/ftrace/event.h"

enum {
    SHORT_PROBE = 2048,
    LONG_PROBE = 32 << 10, /* for deep call chains */
    HEADER_BYTES = 1024,
    NOTICE_BYTES = 64,
    MAX_BLOCK = 64 << 20,
    MAX_PREAMBLE = 16 << 20,
};

/* The end of the last whole line, or 0. */
static size_t whole_lines(tt_str text)
{
    const char *newline = text.len ? memrchr(text.ptr, '\n', text.len) : NULL;
    return newline ? (size_t)(newline - text.ptr) + 1 : 0;
}

/* As the line's reader will find. header's text may lie in plain, which has HEADER_BYTES. */
static bool starts_event(tt_str line, char *plain, tt_header *header)
{
    if (line.len > TT_MAX_LINE || tt_after_nul_run(line))
        return false;
    if (memchr(line.ptr, '\033', line.len)) {
        line.len = line.len < HEADER_BYTES ? line.len : HEADER_BYTES;
        line = tt_str_span(plain, tt_copy_uncoloured(plain, line));
    }
    return tt_parse_header(tt_strip_line_prefix(tt_trim_line_end(line)), header);
}

typedef struct {
    const char *start; /* NULL if there is none */
    tt_header header;
    char plain[HEADER_BYTES];
} event_line;

static bool is_white(char c)
{
    return tt_is_blank(c) || c == '\r' || c == '\n';
}

/* trace-cmd's notice of lost events holds the instance name of the next line that has text. */
static bool may_end_in_notice(tt_str text)
{
    while (text.len && is_white(text.ptr[text.len - 1]))
        text.len--;
    return tt_str_find(tt_str_from(text, whole_lines(text)), "EVENTS DROPPED") != NULL;
}

/* Finds the last whole line of text that starts an event and does not start before from. */
static void find_last_event(tt_str text, size_t from, event_line *found)
{
    found->start = NULL;
    for (size_t end = whole_lines(text); end > from && !found->start;) {
        const size_t start = whole_lines((tt_str){text.ptr, end - 1});
        if (start >= from &&
            starts_event((tt_str){text.ptr + start, end - 1 - start}, found->plain,
                         &found->header) &&
            !may_end_in_notice((tt_str){text.ptr, start}))
            found->start = text.ptr + start;
        end = start;
    }
}

static size_t block_size(const tt_block_cutter *cutter)
{
    const size_t size = cutter->trace->options.block_size;
    return size < MAX_BLOCK ? size : MAX_BLOCK;
}

/* Finds where a file's next block ends by reading only there. *len stays 0 if that fails. */
static tt_status probe_block(tt_block_cutter *cutter, size_t *len, tt_error *err)
{
    tt_source *source = cutter->source;
    const size_t size = block_size(cutter);
    if (source->size - cutter->offset <= size) {
        *len = (size_t)(source->size - cutter->offset);
        cutter->ended = true;
        return TT_OK;
    }
    char bytes[LONG_PROBE];
    event_line last = {NULL};
    for (size_t want = SHORT_PROBE; want <= LONG_PROBE && !last.start; want *= 4) {
        const tt_str probe = {bytes, size < want ? size : want};
        const tt_status status =
            source->read_at(source, cutter->offset + size - probe.len, bytes, probe.len, err);
        if (status != TT_OK)
            return status;
        /* The first line may have begun earlier, and the second may depend on it. */
        size_t from = NOTICE_BYTES;
        while (from < probe.len && is_white(bytes[from]))
            from++;
        find_last_event(probe, from + 1, &last);
        *len = last.start ? size - probe.len + (size_t)(last.start - bytes) : 0;
    }
    cutter->saw_event |= *len > 0;
    return TT_OK;
}

static tt_status read_more(tt_block_cutter *cutter, tt_text_block *block, tt_error *err)
{
    tt_source *source = cutter->source;
    tt_buffer *text = &block->text;
    const size_t size = block_size(cutter);
    size_t got = text->len < size ? size - text->len : size;
    char *out = tt_buffer_reserve(text, got);
    if (!out)
        return tt_fail_memory(err);

    tt_error failure = {0};
    tt_status status = TT_OK;
    if (source->read_at) {
        const uint64_t at = cutter->offset + text->len;
        got = source->size - at < got ? (size_t)(source->size - at) : got;
        status = source->read_at(source, at, out, got, &failure);
    } else {
        status = tt_source_read(source, out, got, &got, &failure);
    }
    if (status != TT_OK && status != TT_ERR_DAMAGED)
        return tt_fail_as(err, &failure);
    block->cut = status == TT_ERR_DAMAGED;
    cutter->ended = block->cut || got == 0;
    text->len += block->cut ? 0 : got;
    return block->cut ? tt_trace_set_damage(cutter->trace, failure.message, err) : TT_OK;
}

/* Where the search for a block's end has come to. */
typedef struct {
    size_t searched; /* no line before this is worth another look */
    size_t whole;    /* the end of the last whole line */
    bool holding;    /* the block starts with an event that may have more lines */
} search;

/* *len stays 0 if the block cannot end yet. */
static tt_status find_end(tt_block_cutter *cutter, tt_line_reader *reader, tt_str text, search *s,
                          size_t *len, tt_error *err)
{
    event_line last;
    find_last_event((tt_str){text.ptr, s->whole}, s->searched, &last);
    s->searched = s->whole;
    if (last.start) {
        cutter->saw_event = true;
        *len = (size_t)(last.start - text.ptr);
    }
    if (cutter->live && last.start) {
        const tt_status status = tt_event_may_continue(reader, &last.header, &s->holding, err);
        if (status != TT_OK)
            return status;
    }
    const bool may_end_now =
        cutter->live && !s->holding && !may_end_in_notice((tt_str){text.ptr, s->whole});
    if (may_end_now || (!*len && s->whole > 2 * (size_t)TT_MAX_LINE))
        *len = s->whole;
    return TT_OK;
}

/* Bounds memory: drops the middle of an unfinished line that is too long to be an event. */
static void shorten_last_line(tt_block_cutter *cutter, tt_buffer *text, size_t start)
{
    const size_t kept = start + TT_MAX_LINE + 1;
    const size_t tail = 2 * (size_t)TT_LINE_TAIL; /* with room for carriage returns */
    if (text->len < kept + TT_MAX_LINE)
        return;
    memcpy(text->data + kept, text->data + text->len - tail, tail);
    cutter->offset += text->len - kept - tail;
    text->len = kept + tail;
}

/* Reads until a block can end, and leaves what follows for the next. */
static tt_status read_block(tt_block_cutter *cutter, tt_line_reader *reader, tt_text_block *block,
                            tt_error *err)
{
    tt_buffer *text = &block->text;
    tt_buffer_add(text, tt_buffer_str(&cutter->carry));
    cutter->carry.len = 0;
    search s = {.whole = whole_lines(tt_buffer_str(text))};
    size_t len = 0;
    while (!len) {
        const size_t before = text->len;
        tt_status status = text->failed ? tt_fail_memory(err) : read_more(cutter, block, err);
        if (status != TT_OK || cutter->ended)
            return status;
        const size_t ended_now = whole_lines(tt_str_from(tt_buffer_str(text), before));
        s.whole = ended_now ? before + ended_now : s.whole;
        if (cutter->live || text->len >= block_size(cutter))
            status = find_end(cutter, reader, tt_buffer_str(text), &s, &len, err);
        if (status != TT_OK)
            return status;
        if (!len)
            shorten_last_line(cutter, text, s.whole);
        if (!cutter->saw_event && cutter->offset > MAX_PREAMBLE &&
            (cutter->live || text->len >= block_size(cutter)))
            return tt_fail(err, TT_ERR_FORMAT, "not a trace: no line of its start is an event");
    }
    if (!cutter->source->read_at)
        tt_buffer_add(&cutter->carry, tt_str_from(tt_buffer_str(text), len));
    text->len = len;
    return cutter->carry.failed ? tt_fail_memory(err) : TT_OK;
}

/* A pipe or a feed ends by itself, after the bytes that came before the interrupt. */
static bool is_interrupted(const tt_block_cutter *cutter)
{
    const tt_source *input = cutter->source;
    while (input->inner)
        input = input->inner;
    return input->read_at && cutter->interrupt && atomic_load(&cutter->interrupt->requested);
}

/* Fills the block, or sets *unread to the length of one that is still to be read. */
static tt_status claim_block(tt_block_cutter *cutter, tt_line_reader *reader, tt_text_block *block,
                             size_t *unread, tt_error *err)
{
    const bool seekable = cutter->source->read_at != NULL;
    if (is_interrupted(cutter)) {
        tt_error why;
        tt_fail_interrupted(&why);
        cutter->ended = true;
        return tt_trace_set_damage(cutter->trace, why.message, err);
    }
    tt_status status = seekable ? probe_block(cutter, unread, err) : TT_OK;
    if (status == TT_OK && !*unread && !cutter->ended)
        status = read_block(cutter, reader, block, err);
    cutter->ended |= status != TT_OK;
    cutter->offset += *unread + block->text.len;
    block->number = cutter->next_number++;
    return status;
}

tt_status tt_next_block(tt_block_cutter *cutter, tt_line_reader *reader, tt_text_block *block,
                        tt_error *err)
{
    size_t unread = 0;
    block->text.len = 0;
    block->cut = false;
    pthread_mutex_lock(&cutter->lock);
    const uint64_t offset = cutter->offset;
    const tt_status status =
        cutter->ended ? TT_OK : claim_block(cutter, reader, block, &unread, err);
    pthread_mutex_unlock(&cutter->lock);
    if (status != TT_OK || !unread)
        return status;

    char *out = tt_buffer_reserve(&block->text, unread + LONG_PROBE); /* so that it grows once */
    if (!out)
        return tt_fail_memory(err);
    block->text.len = unread;
    return cutter->source->read_at(cutter->source, offset, out, unread, err);
}
