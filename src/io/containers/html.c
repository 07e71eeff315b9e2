/* Systrace HTML: a trace viewer, then the trace in one of three kinds of block. */
#include "io/containers/html_marks.h"
#include "io/containers/kinds.h"
#include "io/containers/search.h"
#include "io/containers/sniff.h"

static const char end_tag[] = "</script>";

enum {
    END_TAG_LEN = sizeof end_tag - 1,
    END_TAG_INDENT = 2, /* systrace writes it even when the tag shares the last event's line */
    HELD_BACK = 32,     /* bytes that may turn out to be a line's ending, or the block's */
    LOOKAHEAD = HELD_BACK + TT_HTML_VIEW,
};

typedef struct html_reader html_reader;

/* Reads on from bytes, which are LOOKAHEAD or more unless they are the last. */
typedef tt_status html_place(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err);

struct html_reader {
    tt_filter filter;
    html_place *place;
    tt_source *packed; /* what the base64 block being read holds */
    bool mark_may_follow;
    bool end_expected;
    bool found;
    bool line_open; /* in the output */
};

static html_place in_page;

static void note_output(html_reader *reader, const tt_output *out, size_t len)
{
    if (len)
        reader->line_open = out->at[-1] != '\n';
}

static void copy(html_reader *reader, tt_output *out, tt_str text)
{
    note_output(reader, out, tt_filter_copy(&reader->filter, out, text));
}

static void end_line(html_reader *reader, tt_output *out)
{
    *out->at++ = '\n';
    reader->line_open = false;
}

/*
 * Copies text, which starts bytes, but holds back its last bytes: the next read may show them to be
 * the start of ending, such as "</scr". At the end of a cut page, those that are are dropped.
 */
static void copy_before(html_reader *reader, tt_output *out, tt_str text, tt_str bytes,
                        const char *ending)
{
    size_t held = bytes.len < LOOKAHEAD ? tt_str_head(bytes, strlen(ending)).len : HELD_BACK;
    while (bytes.len < LOOKAHEAD && memcmp(tt_str_end(bytes) - held, ending, held) != 0)
        held--;
    text = tt_str_head(text, bytes.len - held);
    if (text.len)
        copy(reader, out, text);
    else
        tt_source_skip(reader->filter.input, bytes.len); /* the page is cut in the ending */
}

/* If "</script>" shared the last event's line, ends that line in place of the page's newline. */
static tt_status after_block(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    (void)err;
    if (reader->line_open) {
        end_line(reader, out);
        tt_str rest = bytes;
        if (tt_str_take(&rest, "\n") || tt_str_take(&rest, "\r\n"))
            tt_source_skip(reader->filter.input, bytes.len - rest.len);
    }
    reader->place = in_page;
    reader->mark_may_follow = true;
    return TT_OK;
}

static tt_status in_text_block(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    (void)err;
    const tt_str searched = tt_str_head(bytes, tt_output_room(out) + HELD_BACK);
    const char *tag = tt_str_find(tt_str_from(searched, tt_find_pair(searched, '<', '/')), end_tag);
    if (!tag) {
        copy_before(reader, out, bytes, bytes, "  </script>");
        return TT_OK;
    }
    const tt_str before = tt_str_span(bytes.ptr, tag);
    const size_t through_tag = before.len + END_TAG_LEN;
    if (before.len > END_TAG_INDENT) {
        copy(reader, out, (tt_str){before.ptr, before.len - END_TAG_INDENT});
    } else if (tt_closes_block(tt_str_from(bytes, through_tag))) {
        const tt_str kept = tt_str_trim_end(before);
        copy(reader, out, kept);
        tt_source_skip(reader->filter.input, through_tag - kept.len);
        reader->place = after_block;
    } else {
        copy(reader, out, (tt_str){bytes.ptr, through_tag});
    }
    return TT_OK;
}

/* Takes a line, or a piece of a long one. A blank line stands for it in the output. */
static tt_status in_process_dump(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    const tt_str view = tt_str_head(bytes, LOOKAHEAD);
    tt_str rest = view;
    tt_str line = tt_str_take_until(&rest, '\n');
    const char *tag = tt_str_find(line, end_tag);
    if (tag) {
        line = tt_str_span(line.ptr, tag);
        reader->place = in_page;
        reader->mark_may_follow = false;
    } else if (line.len < view.len) {
        line.len++;
        end_line(reader, out);
    } else if (line.len == LOOKAHEAD) {
        line.len -= END_TAG_LEN;
    }
    tt_status status = tt_source_keep_dump(&reader->filter.source, line, err);
    if (status == TT_OK && tag)
        status = tt_source_keep_dump(&reader->filter.source, tt_str_of("\n"), err);
    tt_source_skip(reader->filter.input, line.len);
    return status;
}

static tt_status at_text_block(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    (void)out;
    (void)err;
    const bool is_trace = tt_is_ftrace_block(bytes);
    reader->found |= is_trace;
    reader->place = is_trace                    ? in_text_block
                    : tt_is_process_dump(bytes) ? in_process_dump
                                                : in_page;
    return TT_OK;
}

/*
 * Drops what old systrace adds to a line of its JavaScript string, and says if it is the last.
 * The writers escape nothing but newlines, so any other backslash or quote is the event's own.
 */
static bool trim_string_line(tt_str *line)
{
    static const struct {
        const char *text;
        bool is_last;
    } endings[] = {{"\\n\\", false}, {"\\n\";", true}, {"  </script>", true}};

    for (int returns = 0; returns < 2 && tt_str_ends(*line, "\r"); returns++)
        line->len--;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (tt_str_ends(*line, endings[i].text)) {
            line->len -= strlen(endings[i].text);
            return endings[i].is_last;
        }
    }
    return false;
}

/* Takes one whole line of the string if that fits, or else some of it. */
static bool take_string_line(html_reader *reader, tt_str *text, tt_output *out)
{
    tt_str rest = tt_str_head(*text, tt_output_room(out) + HELD_BACK);
    tt_str line = tt_str_take_until(&rest, '\n');
    const size_t whole = (size_t)(rest.ptr - text->ptr);
    if (whole == line.len)
        return false;
    bool is_last = trim_string_line(&line);
    if (!reader->line_open && (tt_str_is(line, "\";") || tt_str_is(line, end_tag))) {
        is_last = true;
        line.len = 0;
    }
    if (line.len >= tt_output_room(out))
        return false;
    tt_output_add(out, line);
    end_line(reader, out);
    *text = tt_str_from(*text, whole);
    if (is_last) {
        reader->place = after_block;
        reader->end_expected = false; /* such a page has one string only */
    }
    return !is_last;
}

static tt_status in_string(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    (void)err;
    tt_str text = bytes;
    while (take_string_line(reader, &text, out)) {
    }
    if (text.len < bytes.len) {
        tt_source_skip(reader->filter.input, bytes.len - text.len);
        return TT_OK;
    }
    /* The line is longer than the room or the bytes at hand, or the page is cut in it. */
    text = tt_str_head(bytes, tt_output_room(out) + HELD_BACK);
    tt_str line = tt_str_take_until(&text, '\n');
    trim_string_line(&line);
    copy_before(reader, out, line, bytes, "\\n\";");
    return TT_OK;
}

static tt_status at_string(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    (void)err;
    tt_str rest = bytes;
    reader->place = in_page;
    if (tt_str_take(&rest, "\n") || tt_str_take(&rest, "\r\n") || tt_str_take(&rest, "\r\r\n")) {
        tt_source_skip(reader->filter.input, bytes.len - rest.len);
        end_line(reader, out);
        reader->found = true;
        reader->place = in_string;
    }
    return TT_OK;
}

/* status is that of the last read, which a failure to keep the block's process dump replaces. */
static tt_status close_packed(html_reader *reader, tt_status status, tt_error *err)
{
    const tt_status kept = tt_source_keep_dump(&reader->filter.source,
                                               tt_buffer_str(&reader->packed->process_dump), err);
    tt_source_close(reader->packed);
    reader->packed = NULL;
    reader->place = after_block;
    return kept == TT_OK ? status : kept;
}

static tt_status read_packed(html_reader *reader, tt_output *out, tt_error *err)
{
    size_t got = 0;
    const tt_status status =
        tt_source_read(reader->packed, out->at, tt_output_room(out), &got, err);
    out->at += got;
    note_output(reader, out, got);
    return got ? status : close_packed(reader, status, err);
}

static tt_status keep_packed_dump(html_reader *reader, tt_error *err)
{
    tt_status status = TT_OK;
    for (tt_str bytes = tt_str_of("\n"); status == TT_OK && bytes.len;) {
        status = tt_source_keep_dump(&reader->filter.source, bytes, err);
        if (status == TT_OK)
            status = tt_source_peek(reader->packed, 1, &bytes, err);
        tt_source_skip(reader->packed, status == TT_OK ? bytes.len : 0);
    }
    return close_packed(reader, status, err);
}

static tt_status at_packed_block(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    (void)out;
    reader->place = in_page;
    if (!tt_str_starts(tt_skip_white(tt_str_head(bytes, TT_HTML_VIEW)), "H4sI")) /* gzip's magic */
        return TT_OK;

    const unsigned depth = reader->filter.depth + 1;
    tt_source *block = reader->filter.input;
    tt_status status = tt_filter_open(&tt_base64_filter, depth, &block, err);
    if (status != TT_OK)
        return status;
    tt_form form = TT_FORM_TEXT;
    tt_str start = tt_str_of("");
    status = tt_open_nested(&block, depth, &form, NULL, err);
    reader->packed = block;
    if (status == TT_OK && form != TT_FORM_TEXT)
        return tt_fail(err, TT_ERR_FORMAT,
                       "a block of the HTML page holds a binary trace: save it with `base64 -d`");
    if (status == TT_OK)
        status = tt_source_peek(block, TT_HTML_VIEW, &start, err);
    if (status == TT_OK && tt_is_ftrace_block(start)) {
        reader->found = true;
        return TT_OK;
    }
    if (status == TT_OK && tt_is_process_dump(start))
        return keep_packed_dump(reader, err);
    /* Damage may be why it looks like no trace, and shows only past the last good byte. */
    if (status == TT_OK && start.len < TT_HTML_VIEW) {
        tt_source_skip(block, start.len);
        status = tt_source_peek(block, 1, &start, err);
    }
    /* JSON with no ftrace text, say, is just another block. */
    return close_packed(reader, status == TT_ERR_FORMAT ? TT_OK : status, err);
}

static void act_on_mark(html_reader *reader, tt_html_mark mark)
{
    if (mark == TT_MARK_BEGIN || mark == TT_MARK_END)
        reader->end_expected = mark == TT_MARK_BEGIN;
    else if (mark == TT_MARK_TEXT_BLOCK)
        reader->place = at_text_block;
    else if (mark == TT_MARK_PACKED_BLOCK)
        reader->place = at_packed_block;
    else if (mark == TT_MARK_STRING)
        reader->place = at_string;
}

/* Steps over the next newline or '>', if one is near. */
static void skip_markup(html_reader *reader, tt_str *text, tt_output *out)
{
    tt_str rest = tt_str_head(*text, 512);
    const char *end = tt_str_end(rest);
    tt_str line = tt_str_take_until(&rest, '\n');
    const char *stop = tt_str_end(tt_str_take_until(&line, '>'));
    reader->mark_may_follow = stop < end;
    if (stop < end && *stop == '\n')
        end_line(reader, out);
    *text = tt_str_span(stop < end ? stop + 1 : end, tt_str_end(*text));
}

/* A mark counts only at the start of a line or after a tag: the viewer's code quotes them all. */
static tt_status in_page(html_reader *reader, tt_str bytes, tt_output *out, tt_error *err)
{
    (void)err;
    const size_t needed = bytes.len < LOOKAHEAD ? 1 : LOOKAHEAD;
    tt_str text = bytes;
    while (reader->place == in_page && text.len >= needed && tt_output_room(out)) {
        if (!reader->mark_may_follow) {
            skip_markup(reader, &text, out);
        } else if (!tt_str_take_while(&text, tt_is_blank).len) {
            reader->mark_may_follow = false;
            act_on_mark(reader, tt_take_html_mark(&text));
        }
    }
    tt_source_skip(reader->filter.input, bytes.len - text.len);
    return TT_OK;
}

static tt_status finish(html_reader *reader, tt_error *err)
{
    reader->filter.finished = true;
    const bool closed = reader->place == in_page && !reader->end_expected;
    if (!closed)
        return tt_fail_cut(err, "HTML page");
    if (!reader->found)
        return tt_fail(err, TT_ERR_FORMAT, "this is an HTML page with no ftrace text in it");
    return TT_OK;
}

static tt_status start(tt_filter *filter, tt_error *err)
{
    (void)err;
    ((html_reader *)filter)->place = after_block;
    return TT_OK;
}

static tt_status step(tt_filter *filter, tt_output *out, tt_error *err)
{
    html_reader *reader = (html_reader *)filter;
    if (reader->packed)
        return read_packed(reader, out, err);
    tt_str bytes;
    const tt_status status = tt_source_peek(filter->input, LOOKAHEAD, &bytes, err);
    if (status != TT_OK)
        return status;
    if (!bytes.len && reader->place != after_block)
        return finish(reader, err);
    return reader->place(reader, bytes, out, err);
}

static void release(tt_source *source)
{
    tt_source_close(((html_reader *)source)->packed);
}

const tt_filter_kind tt_html_filter = {sizeof(html_reader), start, step, release};
