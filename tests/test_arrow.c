/* Layout and ownership. arrow_consumers.sh holds the same stream against real consumers. */
#include "base/spare.h"
#include "support/support.h"

#include <errno.h>
#include <string.h>
#include <tracetab/arrow.h>

enum {
    FIRST_FIELD = 8
};

static struct ArrowArrayStream open_stream(tt_trace *trace, const char *name)
{
    struct ArrowArrayStream stream;
    tt_error err;
    assert_ok(tt_table_to_arrow(table_of(trace, name), &stream, &err), &err);
    return stream;
}

static char *sample_text(void)
{
    return formatted("%s%s%s",
                     event_line("1.0", 0, "ev: i=-3 u=0xffffffffffffffff r=1.50 t=caf\xc3"),
                     event_line("2.0", 0, "ev: u=0x1"), event_line("3.0", 0, "ev: i=4 r=2 t=12"));
}

static void schema_names_each_type(void **state)
{
    (void)state;
    tt_trace *trace = load_text(sample_text());
    struct ArrowArrayStream stream = open_stream(trace, "ev");
    struct ArrowSchema schema;
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    stream.release(&stream);
    assert_null(stream.release);
    tt_trace_free(trace);

    blob seen = {0};
    for (int64_t i = 0; i < schema.n_children; i++)
        append(&seen, "%s:%s ", schema.children[i]->name, schema.children[i]->format);
    assert_string_equal(schema.format, "+s");
    assert_string_equal(seen.data, "Time:g __comm:U __pid:l __cpu:l __line:l __ts_ns:l __tgid:l "
                                   "__flags:U i:l u:L r:g t:U ");
    schema.release(&schema);
    assert_null(schema.release);
}

static void a_column_outlives_its_batch_and_trace(void **state)
{
    (void)state;
    tt_trace *trace = load_text(sample_text());
    struct ArrowArrayStream stream = open_stream(trace, "ev");
    struct ArrowArray batch;
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);
    tt_trace_free(trace);

    struct ArrowArray **fields = batch.children + FIRST_FIELD;
    assert_int_equal(batch.length, 3);
    assert_int_equal(fields[0]->null_count, 1);
    assert_int_equal(*(const uint8_t *)fields[0]->buffers[0], 5);
    assert_memory_equal(fields[0]->buffers[1], ((int64_t[]){-3, 0, 4}), 3 * sizeof(int64_t));
    assert_memory_equal(fields[1]->buffers[1], ((uint64_t[]){UINT64_MAX, 1}), 2 * sizeof(uint64_t));
    assert_memory_equal(fields[2]->buffers[1], ((double[]){1.5, 0, 2}), 3 * sizeof(double));

    struct ArrowArray moved = *fields[3];
    fields[3]->release = NULL;
    batch.release(&batch);
    assert_int_equal(moved.n_buffers, 3);
    assert_memory_equal(moved.buffers[1], ((int64_t[]){0, 6, 6, 8}), 4 * sizeof(int64_t));
    assert_memory_equal(moved.buffers[2], "caf\uFFFD12", 8);
    moved.release(&moved);
}

/* Row i of a text column, or NULL. */
static char *text_at(const struct ArrowArray *column, int64_t i)
{
    const uint8_t *validity = column->buffers[0];
    if (validity && !(validity[i / 8] >> i % 8 & 1))
        return NULL;
    const struct ArrowArray *texts = column->dictionary ? column->dictionary : column;
    const int64_t entry = column->dictionary ? ((const int32_t *)column->buffers[1])[i] : i;
    const int64_t *ends = texts->buffers[1];
    return formatted("%.*s", (int)(ends[entry + 1] - ends[entry]),
                     (const char *)texts->buffers[2] + ends[entry]);
}

static void a_column_of_nulls_has_all_its_buffers(void **state)
{
    enum {
        TGID = 6,
        FLAGS
    };
    (void)state;
    tt_trace *trace = load_text("a-1 [000] 1.0: ev: n=1\na-1 [000] 2.0: ev: n=2\n");
    struct ArrowArrayStream stream = open_stream(trace, "ev");
    struct ArrowArray batch;
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);
    tt_trace_free(trace);

    for (size_t i = TGID; i <= FLAGS; i++) {
        const struct ArrowArray *column = batch.children[i];
        assert_int_equal(column->null_count, 2);
        assert_int_equal(*(const uint8_t *)column->buffers[0], 0);
        assert_memory_equal(column->buffers[1], ((int64_t[]){0, 0}), 2 * sizeof(int64_t));
    }
    assert_non_null(batch.children[FLAGS]->buffers[2]);
    assert_memory_equal(batch.children[FIRST_FIELD]->buffers[1], ((int64_t[]){1, 2}),
                        2 * sizeof(int64_t));
    batch.release(&batch);
}

/* The first rows' texts are short and few, so that what is guessed from them proves wrong. */
static char *word_of(int64_t row)
{
    const int number = (int)(row < 3000 ? row % 5 : row % 9973);
    return row % 11 == 10 ? NULL : formatted("w%0*d", row < 3000 ? 1 : number % 90, number);
}

/* It has nulls of each type. */
static blob long_table(int64_t rows)
{
    blob text = {0};
    for (int i = 0; i < rows; i++) {
        const char *word = word_of(i);
        append(&text, "app-7 [000] .... 1.%06d: ev: n=%d%s%s%s\n", i, i, word ? " word=" : "",
               word ? word : "", i % 7 ? "" : " level=3 ratio=0.5");
    }
    return text;
}

static int64_t assert_long_batch(const struct ArrowArray *batch, int64_t row)
{
    const int64_t *numbers = batch->children[FIRST_FIELD]->buffers[1];
    for (int64_t i = 0; i < batch->length; i++, row++) {
        const char *got = text_at(batch->children[FIRST_FIELD + 1], i);
        const char *want = word_of(row);
        assert_int_equal(numbers[i], row);
        assert_string_equal(got ? got : "NULL", want ? want : "NULL");
    }
    return row;
}

static void batches_cover_a_long_table(void **state)
{
    (void)state;
    const int64_t rows = 70000;
    tt_trace *trace = load_text(long_table(rows).data);
    struct ArrowArrayStream streams[2] = {open_stream(trace, "ev")};
    assert_ok(tt_table_to_arrow_dictionaries(table_of(trace, "ev"), &streams[1], NULL), NULL);
    for (struct ArrowArrayStream *stream = streams; stream != streams + 2; stream++) {
        int64_t seen = 0;
        size_t batches = 0;
        struct ArrowArray batch;
        for (; stream->get_next(stream, &batch) == 0 && batch.release; batches++) {
            assert_int_equal(batch.children[FIRST_FIELD + 1]->dictionary != NULL, stream - streams);
            seen = assert_long_batch(&batch, seen);
            batch.release(&batch);
        }
        assert_int_equal(seen, rows);
        assert_int_equal(batches, 2);
        stream->release(stream);
    }
    tt_trace_free(trace);
}

static void append_buffers(blob *bytes, const struct ArrowArray *array)
{
    const size_t rows = (size_t)array->length;
    if (array->buffers[0])
        append_bytes(bytes, array->buffers[0], (rows + 7) / 8);
    const bool has_offsets = array->n_buffers == 3;
    const size_t width = array->dictionary ? sizeof(int32_t) : sizeof(int64_t);
    append_bytes(bytes, array->buffers[1], (rows + has_offsets) * width);
    if (has_offsets)
        append_bytes(bytes, array->buffers[2], (size_t)((const int64_t *)array->buffers[1])[rows]);
}

/* Every byte that a consumer may read of the stream's batches, which it releases as they come. */
static void append_stream(blob *bytes, struct ArrowArrayStream *stream)
{
    struct ArrowArray batch;
    while (stream->get_next(stream, &batch) == 0 && batch.release) {
        for (int64_t i = 0; i < batch.n_children; i++) {
            append_buffers(bytes, batch.children[i]);
            if (batch.children[i]->dictionary)
                append_buffers(bytes, batch.children[i]->dictionary);
        }
        batch.release(&batch);
    }
    stream->release(stream);
}

static blob exported_bytes(blob text, bool no_caches)
{
    const tt_options options = {.size = sizeof options, .no_caches = no_caches};
    tt_trace *trace = load_bytes(text.data, text.len, &options);
    blob bytes = {0};
    struct ArrowArrayStream stream = open_stream(trace, "ev");
    append_stream(&bytes, &stream);
    assert_ok(tt_table_to_arrow_dictionaries(table_of(trace, "ev"), &stream, NULL), NULL);
    append_stream(&bytes, &stream);
    tt_trace_free(trace);
    return bytes;
}

static void assert_same_bytes(blob got, blob want)
{
    assert_int_equal(got.len, want.len);
    assert_memory_equal(got.data, want.data, want.len);
}

static void batches_are_the_same_in_new_and_reused_memory(void **state)
{
    enum {
        DIRT = 0x5a
    };
    (void)state;
    const blob text = long_table(20000);
    tt_spare_hold();
    char *all = tt_spare_borrow(TT_SPARE_BYTES);
    assert_non_null(all); /* so the earlier tests' batches have all come back */
    memset(all, DIRT, TT_SPARE_BYTES / 4);
    const blob with_no_room = exported_bytes(text, false);
    tt_spare_return(all, TT_SPARE_BYTES);

    const blob with_no_caches = exported_bytes(text, true);
    assert_int_equal(*all, DIRT);
    assert_same_bytes(with_no_room, with_no_caches);
    assert_same_bytes(exported_bytes(text, false), with_no_caches);
    assert_int_not_equal(*all, DIRT);

    assert_ptr_equal(tt_spare_borrow(TT_SPARE_BYTES), all);
    tt_spare_return(all, TT_SPARE_BYTES);
    tt_spare_let_go();
}

static tt_status read_stream(struct ArrowArrayStream *stream)
{
    struct ArrowSchema schema;
    struct ArrowArray batch;
    int code = stream->get_schema(stream, &schema);
    if (code == 0) {
        schema.release(&schema);
        code = stream->get_next(stream, &batch);
    }
    if (code == 0) {
        batch.release(&batch);
    } else {
        assert_int_equal(code, ENOMEM);
        assert_string_equal(stream->get_last_error(stream), "out of memory");
    }
    stream->release(stream);
    return code ? TT_ERR_NOMEM : TT_OK;
}

static tt_status arrow_job(const tt_options *options, void *user)
{
    (void)user;
    tt_trace *trace = NULL;
    struct ArrowArrayStream stream;
    tt_status status = tt_load("trace.txt", options, &trace, NULL);
    if (status == TT_OK)
        status = tt_table_to_arrow(table_of(trace, "ev"), &stream, NULL);
    if (status == TT_OK)
        status = read_stream(&stream);
    tt_trace_free(trace);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_text("trace.txt", sample_text());
    fail_each_allocation(arrow_job, NULL);
}

static void texts_that_repeat_come_as_a_dictionary(void **state)
{
    enum {
        ROWS = 40,
        SIDE = 8,
        NAME
    };
    (void)state;
    blob text = {0};
    for (unsigned i = 0; i < ROWS; i++) {
        static const char *const sides[] = {"side=left", "side=\xff", "side=\xfe", "side=7"};
        append(&text, "a-1 [000] 1.0: pump: %s name=n%u\n", i == ROWS - 1 ? "" : sides[i % 4], i);
    }
    tt_trace *trace = load_text(text.data);
    struct ArrowArrayStream stream;
    assert_ok(tt_table_to_arrow_dictionaries(table_of(trace, "pump"), &stream, NULL), NULL);
    tt_trace_free(trace); /* the stream keeps what it needs */
    struct ArrowSchema schema;
    struct ArrowArray batch;
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);

    assert_string_equal(schema.children[NAME]->format, "U");
    assert_string_equal(schema.children[SIDE]->format, "i");
    assert_string_equal(schema.children[SIDE]->dictionary->format, "U");
    const struct ArrowArray *sides = batch.children[SIDE];
    assert_int_equal(sides->null_count, 1);
    assert_memory_equal(sides->buffers[1], ((const int32_t[]){0, 1, 1, 2, 0}), 5 * sizeof(int32_t));
    assert_int_equal(sides->dictionary->length, 3); /* the two invalid bytes are one text */
    assert_memory_equal(sides->dictionary->buffers[1], ((const int64_t[]){0, 4, 7, 8}),
                        4 * sizeof(int64_t));
    assert_memory_equal(sides->dictionary->buffers[2],
                        "left\xef\xbf\xbd"
                        "7",
                        8);
    schema.release(&schema);
    batch.release(&batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(schema_names_each_type),
        cmocka_unit_test(a_column_outlives_its_batch_and_trace),
        cmocka_unit_test(a_column_of_nulls_has_all_its_buffers),
        cmocka_unit_test(batches_cover_a_long_table),
        cmocka_unit_test(batches_are_the_same_in_new_and_reused_memory),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(texts_that_repeat_come_as_a_dictionary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
