#include "api/parser.h"

#include "analysis/derived.h"
#include "analysis/marker_window.h"
#include "io/container.h"
#include "table/finish.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

static tt_status reserve_names(tt_registry *registry, tt_error *err)
{
    tt_status status = tt_registry_reserve(registry, "_lost", err);
    if (status == TT_OK)
        status = tt_registry_reserve(registry, "_unparsed", err);
    for (size_t i = 0; tt_derived_at(i) && status == TT_OK; i++) {
        const tt_derived *derived = tt_derived_at(i);
        status = derived->overridable ? tt_registry_reserve_weakly(registry, derived->name, err)
                                      : tt_registry_reserve(registry, derived->name, err);
    }
    return status;
}

tt_status tt_parser_new(const tt_options *options, tt_parser **parser, tt_error *err)
{
    if (!parser)
        return tt_fail_null(err, __func__);
    *parser = NULL;
    tt_trace *trace = NULL;
    tt_status status = tt_trace_new(options, &trace, err);
    if (status != TT_OK)
        return status;
    tt_parser *made = tt_alloc_zeroed(trace->alloc, 1, sizeof *made);
    if (!made) {
        tt_trace_free(trace);
        return tt_fail_memory(err);
    }
    made->options = trace->options;
    made->alloc = &made->options.allocator;
    made->trace = trace;
    made->selected.alloc = made->alloc;
    for (size_t i = 0; i < TT_REQUEST_KINDS; i++)
        made->requests[i].alloc = made->alloc;
    made->interrupt.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    status = made->interrupt.wake_fd < 0 ? tt_fail_system(err, errno, "cannot make an eventfd")
                                         : tt_registry_init(&made->registry, made->alloc, err);
    if (status == TT_OK)
        status = reserve_names(&made->registry, err);
    if (status == TT_OK)
        *parser = made;
    else
        tt_parser_free(made);
    return status;
}

void tt_parser_free(tt_parser *parser)
{
    if (!parser)
        return;
    const tt_allocator alloc = *parser->alloc;
    tt_feed_abandon(parser->feed);
    if (parser->stream && parser->stream->release)
        parser->stream->release(parser->stream, &alloc);
    tt_free(&alloc, parser->stream);
    tt_trace_free(parser->trace);
    tt_registry_free(&parser->registry);
    tt_map_free(&parser->selected);
    for (size_t i = 0; i < TT_REQUEST_KINDS; i++)
        tt_map_free(&parser->requests[i]);
    if (parser->interrupt.wake_fd >= 0)
        close(parser->interrupt.wake_fd);
    tt_free(&alloc, parser);
}

void tt_parser_interrupt(tt_parser *parser)
{
    if (!parser)
        return;
    const int saved = errno;
    atomic_store(&parser->interrupt.requested, true);
    eventfd_write(parser->interrupt.wake_fd, 1);
    errno = saved;
}

tt_status tt_parser_expect_unread(const tt_parser *parser, tt_error *err)
{
    return parser->input_name ? tt_fail(err, TT_ERR_ARGUMENT, "the parser has begun to read")
                              : TT_OK;
}

static tt_status read_form(tt_parser *parser, tt_source *source, tt_form form, tt_buffer *names,
                           tt_error *err)
{
    static const struct {
        const char *name;
        tt_status (*read)(const tt_load_job *job, tt_source *source, tt_error *err);
    } readers[] = {
        [TT_FORM_TEXT] = {"ftrace text", tt_read_text},
        [TT_FORM_TRACE_DAT] = {"trace.dat", tt_read_trace_dat},
        [TT_FORM_PERFETTO] = {"Perfetto", tt_read_perfetto},
    };
    tt_trace *trace = parser->trace;
    tt_buffer_add_text(names, readers[form].name);
    trace->summary.form = tt_arena_copy(&trace->arena, tt_buffer_str(names));
    if (names->failed || !trace->summary.form)
        return tt_fail_memory(err);
    trace->binary = form != TT_FORM_TEXT;
    trace->streams_rows = parser->stream && !trace->binary;
    parser->is_perfetto = form == TT_FORM_PERFETTO;

    const tt_load_job job = {&parser->registry, trace, trace->binary ? NULL : parser->stream,
                             &parser->interrupt};
    return readers[form].read(&job, source, err);
}

/* Closes the source. */
static tt_status read_source(void *user, tt_source *source, tt_error *err)
{
    tt_parser *parser = user;
    tt_str start = {0};
    tt_form form = TT_FORM_TEXT;
    tt_buffer names = {.alloc = parser->alloc};
    tt_status status = tt_source_peek(source, 1, &start, err);
    parser->was_empty = !start.len;
    if (status == TT_OK)
        status = tt_open_containers(&source, &form, &names, err);
    if (status == TT_OK)
        status = read_form(parser, source, form, &names, err);
    tt_source_close(source);
    tt_buffer_free(&names);
    return status;
}

/* Keeps the outcome of a step that wrote any failure to parser->failure. */
static tt_status conclude(tt_parser *parser, tt_status status, tt_error *err)
{
    if (status == TT_OK) {
        parser->failure.status = TT_OK;
        return TT_OK;
    }
    parser->failure.status = status;
    if (parser->input_name && parser->input_name[0])
        tt_fail_in(&parser->failure, status, "%s", parser->input_name);
    return tt_fail_as(err, &parser->failure);
}

static tt_status begin_reading(tt_parser *parser, const char *name, tt_error *err)
{
    tt_status status = tt_parser_expect_unread(parser, err);
    if (status != TT_OK)
        return status;
    parser->input_name = "";
    status = tt_settle_selection(parser, &parser->failure);
    if (status == TT_OK && parser->stream && parser->stream->prepare)
        status =
            parser->stream->prepare(parser->stream, &parser->registry,
                                    parser->scopes ? NULL : &parser->selected, &parser->failure);
    const char *own_name = tt_arena_copy(&parser->registry.arena, tt_str_of(name ? name : ""));
    if (status == TT_OK && !own_name)
        status = tt_fail_memory(&parser->failure);
    if (status == TT_OK)
        parser->input_name = own_name;
    return conclude(parser, status, err);
}

tt_status tt_parser_read_fd(tt_parser *parser, int fd, const char *name, tt_error *err)
{
    tt_status status = parser ? begin_reading(parser, name, err) : tt_fail_null(err, __func__);
    if (status != TT_OK)
        return status;
    tt_source *source = NULL;
    status =
        tt_source_of_fd(fd, &parser->trace->options, &parser->interrupt, &source, &parser->failure);
    if (status == TT_OK)
        status = read_source(parser, source, &parser->failure);
    return conclude(parser, status, err);
}

tt_status tt_parser_read_path(tt_parser *parser, const char *path, tt_error *err)
{
    if (!parser || !path)
        return tt_fail_null(err, __func__);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return tt_fail_system(err, errno, "%s", path);
    const tt_status status = tt_parser_read_fd(parser, fd, path, err);
    close(fd);
    return status;
}

tt_status tt_parser_feed(tt_parser *parser, const void *data, size_t len, tt_error *err)
{
    if (!parser || (!data && len))
        return tt_fail_null(err, __func__);
    if (parser->failure.status != TT_OK)
        return tt_fail_as(err, &parser->failure);
    tt_status status = parser->feed ? TT_OK : begin_reading(parser, "", err);
    if (status != TT_OK)
        return status;
    if (!parser->feed) {
        status = tt_feed_start(parser->alloc, parser->stream != NULL, read_source, parser,
                               &parser->feed, &parser->failure);
        if (status == TT_OK)
            tt_feed_watch(parser->feed, &parser->interrupt);
    }
    if (status == TT_OK)
        status = tt_feed_give(parser->feed, (tt_str){data, len}, &parser->failure);
    return conclude(parser, status, err);
}

static tt_status finish_trace(tt_parser *parser, tt_error *err)
{
    tt_trace *trace = parser->trace;
    tt_feed *feed = parser->feed;
    parser->feed = NULL;
    tt_status status = feed ? tt_feed_end(feed, err) : TT_OK;
    if (status == TT_OK)
        status = tt_declare_classes(&parser->registry, trace, err);
    if (status == TT_OK)
        status = tt_trace_finish(trace, err);
    if (status == TT_OK)
        status = tt_judge_input(parser, err);
    if (status == TT_OK)
        status = tt_narrow_to_markers(trace, err);
    if (status == TT_OK)
        status = tt_choose_tables(parser, err);
    if (status == TT_OK)
        status = tt_list_in_window(trace, err);
    if (status == TT_OK && parser->stream)
        status = tt_stream_end(parser->stream, err);
    return status;
}

tt_status tt_parser_finish(tt_parser *parser, tt_trace **trace, tt_error *err)
{
    if (trace)
        *trace = NULL;
    if (!parser || !trace)
        return tt_fail_null(err, __func__);
    if (parser->failure.status != TT_OK)
        return tt_fail_as(err, &parser->failure);
    if (!parser->trace)
        return tt_fail(err, TT_ERR_ARGUMENT, "the parser is finished already");
    if (!parser->input_name)
        parser->was_empty = true;
    tt_status status = parser->input_name ? TT_OK : begin_reading(parser, "", err);
    if (status == TT_OK)
        status = conclude(parser, finish_trace(parser, &parser->failure), err);
    if (status == TT_OK) {
        *trace = parser->trace;
        parser->trace = NULL;
    }
    return status;
}

/* Finishes a parser that has read with this status, and frees it. */
static tt_status finish_load(tt_parser *parser, tt_status status, tt_trace **trace, tt_error *err)
{
    if (status == TT_OK)
        status = tt_parser_finish(parser, trace, err);
    else if (trace)
        *trace = NULL;
    tt_parser_free(parser);
    return status;
}

tt_status tt_load(const char *path, const tt_options *options, tt_trace **trace, tt_error *err)
{
    tt_parser *parser = NULL;
    tt_status status =
        path && trace ? tt_parser_new(options, &parser, err) : tt_fail_null(err, __func__);
    if (status == TT_OK)
        status = tt_parser_read_path(parser, path, err);
    return finish_load(parser, status, trace, err);
}

tt_status tt_load_memory(const void *data, size_t len, const tt_options *options, tt_trace **trace,
                         tt_error *err)
{
    tt_parser *parser = NULL;
    tt_status status = tt_parser_new(options, &parser, err);
    if (status == TT_OK)
        status = tt_parser_feed(parser, data, len, err);
    return finish_load(parser, status, trace, err);
}
