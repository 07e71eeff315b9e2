/* Inference, and its cache. */
#include "fields/infer/infer.h"
#include "support/support.h"

static const tt_allocator c_library;
static tt_store store;
static tt_arena arena;
static tt_fields fields;

static int set_up(void **state)
{
    (void)state;
    tt_store_init(&store, &c_library);
    arena = (tt_arena){.store = &store};
    fields.arena = &arena;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    tt_store_free(&store);
    return 0;
}

/* The fields as "a=1;b=x", which empties them. With kinds, each value's follows it. */
static char *take_fields(bool with_kinds)
{
    blob text = {0};
    append(&text, "%s", "");
    for (size_t i = 0; i < fields.count; i++) {
        const tt_field *field = &fields.items[i];
        tt_number_text scratch;
        size_t len = 0;
        const char *value = tt_value_text(field->value, &scratch, &len);
        append(&text, "%s%.*s", i ? ";" : "", (int)field->name.len, field->name.ptr);
        if (field->element != TT_SCALAR)
            append(&text, "%d", field->element);
        append(&text, "=%.*s", (int)len, value);
        if (with_kinds)
            append(&text, "<%d>", field->value.kind);
    }
    fields.count = 0;
    return text.data;
}

static char *inferred(const char *payload)
{
    tt_infer(tt_str_of(payload), &fields);
    return take_fields(false);
}

typedef struct {
    const char *payload;
    const char *fields;
} example;

static void check_examples(const example *examples)
{
    for (const example *e = examples; e->payload; e++) {
        const char *found = inferred(e->payload);
        if (strcmp(found, e->fields) != 0)
            fail_msg("\"%s\" gives \"%s\", not \"%s\"", e->payload, found, e->fields);
    }
}

static void keys_have_many_spellings(void **state)
{
    (void)state;
    check_examples((const example[]){
        {"", ""},
        {"a=1 b=two", "a=1;b=two"},
        {"a=1,b=2; c=3|d=4", "a=1;b=2;c=3;d=4"},
        {"x = 5, y = hello there, file offset = 7", "x=5;y=hello there;file_offset=7"},
        {"cpu: 0000 target:   0 mode: fast", "cpu=0000;target=0;mode=fast"},
        {"ino:4, name:with space, err:-2", "ino=4;name=with space;err=-2"},
        {"card index: 1", "card_index=1"},
        {"dev 8,0 ino 12 pos 0", "dev=8,0;ino=12;pos=0"},
        {"dev 8:0 fork data old lsn 0x10", "dev=8:0;fork=data;old_lsn=0x10"},
        {"ino 5 flags  len 1 mode ", "ino=5;flags=;len=1;mode="},
        {"ino 5 name a=b c.txt namelen 9", "ino=5;name=a=b c.txt;namelen=9"},
        {"ino 5 ops ext4_ops [ext4] caller f+0x1/0x2 [xfs]",
         "ino=5;ops=ext4_ops [ext4];caller=f+0x1/0x2 [xfs]"},
        {"CPU 3 IRQ 5", "CPU=3;IRQ=5"},
        {"total-vm=1 rq->nr=2 load[0]=3 added1=4", "total_vm=1;rq_nr=2;load_0=3;added1=4"},
        {"vec=9 [action=RCU]", "vec=9;action=RCU"},
        {"cmd=(READ lba=8 raw=28 00 ff) res=(host=OK)",
         "cmd=READ;cmd_lba=8;cmd_raw=28 00 ff;res_host=OK"},
        {"ino 5 partial [lblk 0 state 2] left 3", "ino=5;partial_lblk=0;partial_state=2;left=3"},
        {"state=S ==> next=3", "state=S;next=3"},
        {0},
    });
}

static void text_values_stay_whole(void **state)
{
    (void)state;
    check_examples((const example[]){
        {"comm=io pool 2 pid=9", "comm=io pool 2;pid=9"},
        {"comm=2 a: b, c pid=9", "comm=2 a: b, c;pid=9"},
        {"comm=(sd-pam) path=1/2 pid=9", "comm=(sd-pam);path=1/2;pid=9"},
        {"comm=a (b pid=3 x=c)", "comm=a (b;pid=3;x=c)"},
        {"a={) b=1", "a={);b=1"},
        {"comm= pid=3", "comm=;pid=3"},
        {"reason=no such file ret=-2", "reason=no such file;ret=-2"},
        {"a=1 b=x=y file=/Zm9v==/run", "a=1;b=x=y;file=/Zm9v==/run"},
        {"url=http://a/b?c=d&e=f n=1", "url=http://a/b?c=d&e=f;n=1"},
        {"path=\"/a b=c\" bad=\"\"", "path=/a b=c;bad="},
        {"path=\"say \"hi\"\" n=1 comm=\"a\"", "path=say \"hi\";n=1;comm=a"},
        {"x=ARRAY[00, 7d] y=ARRAY[ff, 00] n=1", "x=ARRAY[00, 7d];y=ARRAY[ff, 00];n=1"},
        {"cpus=00000000,0000000f list=0-3,5", "cpus=00000000,0000000f;list=0-3,5"},
        {"at=2024-01-02 03:04:05 ip=10.0.0.1:80", "at=2024-01-02 03:04:05;ip=10.0.0.1:80"},
        {"dev lo addr aa:bb:cc:dd:ee:ff vid 3", "dev=lo;addr=aa:bb:cc:dd:ee:ff;vid=3"},
        {0},
    });
}

static void numbers_come_apart_from_what_joins_them(void **state)
{
    (void)state;
    check_examples((const example[]){
        {"delay=12 [ns]", "delay=12"},
        {"lat=12us size=4 kB pct=5%", "lat=12;lat_unit=us;size=4;size_unit=kB;pct=5;pct_unit=%"},
        {"offset 0 bytes 512", "offset=0;bytes=512"},
        {"load={5 6} x={0x5,0x6} none={} one={7}", "load0=5;load1=6;x0=0x5;x1=0x6;one0=7"},
        {"key=[268,108,0] dev=(254,16)", "key0=268;key1=108;key2=0;dev=254,16"},
        {"ino 8 es [0/8320) p90 8/4", "ino=8;es0=0;es1=8320;p90_0=8;p90_1=4"},
        {"iova=0x10 - 0x20 range=1-5 use=3->4",
         "iova=0x10;iova_end=0x20;range=1;range_end=5;use=3;use_to=4"},
        {"root=5(FS_TREE) step=2 (boot)", "root=5;root_name=FS_TREE;step=2;step_name=boot"},
        {"vcpu 0 reason EXIT_IO (2)", "vcpu=0;reason=EXIT_IO;reason_code=2"},
        {"pid=0xa1 (161) s=0xffffffff (-1) t=0x10 (5)", "pid=161;s=-1;t=0x10;t_2=5"},
        {0},
    });
}

static void values_with_no_key_get_a_name(void **state)
{
    (void)state;
    check_examples((const example[]){
        {"195", "value=195"},
        {"nvme0: qid=1", "label=nvme0;qid=1"},
        {"pll1 min 5 max 9", "label=pll1;min=5;max=9"},
        {"my app (44), adj 900", "label=my app;label_code=44;adj=900"},
        {"kettle [44] adj=900", "label=kettle;label_code=44;adj=900"},
        {"kettle:44 start 1.5", "label=kettle:44;start=1.5"},
        {"Binder:4_2 pid=4", "label=Binder:4_2;pid=4"},
        {"org.mail:sync pid=4", "label=org.mail:sync;pid=4"},
        {"cpu:3 util=5", "cpu=3;util=5"},
        {"lane:3 rate:4 n=5", "lane=3;rate=4;n=5"},
        {"pll1 800000", "label=pll1;value=800000"},
        {"could not grow the pool, size: 4096", "string=could not grow the pool;size=4096"},
        {"8,0 sector=1", "dev=8,0;sector=1"},
        {"f4826f8a-06d0-11f2-87a9-f937df4d9a5e: n=0",
         "uuid=f4826f8a-06d0-11f2-87a9-f937df4d9a5e;n=0"},
        {"c0010010, value 0", "arg=c0010010;value=0"},
        {"(f+0x0/0x90) a=1", "ip=f+0x0/0x90;a=1"},
        {"(g+0x8/0x40 [m] <- f) ret=3", "ret_ip=g+0x8/0x40 [m];func=f;ret=3"},
        {"(0x20 <- 0x10)", "ret_ip=0x20;func=0x10"},
        {"(ffffff10 <- ffffff20)", "func=ffffff10;ret_ip=ffffff20"},
        {"failed to open file, err=-2", "string=failed to open file;err=-2"},
        {"saw 3 errors in the last 5 runs, err=2", "string=saw 3 errors in the last 5 runs;err=2"},
        {0},
    });
}

static void prose_stays_whole(void **state)
{
    static const char *const sentences[] = {
        "garbage",
        "hello world!",
        "doing iow boost",
        "Processing item 5",
        "retry 3 failed",
        "note: 3 items were dropped",
        "valve 7 went open after 35 us",
        "took 5 ms to finish",
        "read 5 bytes from 3 files",
        "saw 3 errors in the last 5 seconds",
        "Warning: disk is full",
        "Error: could not find device 5",
        "EXT4-fs (vda): unmounting filesystem.",
        "xHCI doesn't need link TRB QUIRK",
        "see http://example.org/a for more",
        "if a == b then stop",
        "(Rescheduling interrupts)",
        "---",
    };
    (void)state;
    for (size_t i = 0; i < sizeof sentences / sizeof *sentences; i++)
        assert_string_equal(inferred(sentences[i]), formatted("string=%s", sentences[i]));
}

static void payloads_past_the_limits_stay_whole(void **state)
{
    static const char *const parts[] = {"a=1 ", "(", "x (a=1 ", "1,", "a: ", "\"a "};
    (void)state;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        blob payload = {0};
        while (payload.len < 40000)
            append(&payload, "%s", parts[i]);
        append(&payload, "end");
        tt_infer((tt_str){payload.data, payload.len}, &fields);
        assert_int_equal(fields.count, 1);
        assert_int_equal(fields.items[0].value.len, payload.len);
        fields.count = 0;
    }
}

/* Returns the cache's place for the payload. */
static void **assert_cache_agrees(tt_learned **learned, const char *payload)
{
    tt_infer(tt_str_of(payload), &fields);
    const char *plain = take_fields(true);
    void **place = tt_infer_cached(learned, &arena, tt_str_of(payload), &fields);
    const char *cached = take_fields(true);
    if (strcmp(plain, cached) != 0)
        fail_msg("\"%s\" gives \"%s\" from the cache, not \"%s\"", payload, cached, plain);
    return place;
}

static void a_learned_layout_swallows_nothing(void **state)
{
    static const char *const alike[] = {"a=-7 b=y", "a=0x1f b=other", "a=1.5 b=z "};
    static const char *const unlike[] = {"a=1 b=x c=2", "a=1 b=x y", "a=1 b=",  "a=1us b=x",
                                         "a=1/2 b=x",   "a=1 c=x",   "a=x b=x", "a=0x1 (1) b=x"};
    (void)state;
    tt_learned *learned = NULL;
    void **place = assert_cache_agrees(&learned, "a=1 b=x");
    assert_non_null(place);
    for (size_t i = 0; i < sizeof unlike / sizeof *unlike; i++)
        assert_ptr_not_equal(assert_cache_agrees(&learned, unlike[i]), place);
    for (size_t i = 0; i < sizeof alike / sizeof *alike; i++)
        assert_ptr_equal(assert_cache_agrees(&learned, alike[i]), place);
}

static void a_sentence_is_learned_whatever_its_numbers(void **state)
{
    (void)state;
    tt_learned *learned = NULL;
    void **place = assert_cache_agrees(&learned, "saw 3 errors in the last run");
    assert_non_null(place);
    assert_ptr_equal(assert_cache_agrees(&learned, "saw 41 errors in the last run"), place);
    assert_ptr_not_equal(assert_cache_agrees(&learned, "saw 3 errors in the last run=1"), place);
}

static char *next_captured_payload(char **lines)
{
    for (char *line; (line = strsep(lines, "\n"));) {
        char *event = line[0] == '#' ? NULL : strstr(line, ": ");
        if (event && strstr(event + 1, ": "))
            return strstr(event + 1, ": ") + 2;
    }
    return NULL;
}

static void the_cache_agrees_on_captured_payloads_and_their_neighbours(void **state)
{
    static const char replacements[] = "09afxzK_-./ =,:(";
    (void)state;
    uint64_t seed = 1;
    size_t payloads = 0;
    size_t hits = 0;
    char *lines = read_file("testdata/captured/many-events.txt").data;
    for (char *payload; (payload = next_captured_payload(&lines)); payloads++) {
        tt_learned *learned = NULL;
        void **place = assert_cache_agrees(&learned, payload);
        for (unsigned i = 0; i < 12 && *payload; i++) {
            char *changed = &payload[random_below(&seed, strlen(payload))];
            const char original = *changed;
            *changed = replacements[random_below(&seed, sizeof replacements - 1)];
            hits += assert_cache_agrees(&learned, payload) == place && place;
            *changed = original;
        }
    }
    assert_true(payloads > 400 && hits > payloads);
}

static void the_cache_agrees_on_random_payloads(void **state)
{
    static const char *const parts[] = {
        " ",  " ",   " ",    "  ",   "=",     "=",   ": ",  ", ",  "(",   ")",   "[",      "]",
        "{",  "}",   "\"",   "/",    "-",     "->",  "1",   "-2",  "007", "0x1", " (1)",   "5us",
        "ab", "len", "comm", "name", "flags", "the", "CPU", "A|B", "ns",  "1.5", "f822e6", "\x01",
    };
    (void)state;
    uint64_t seed = 2;
    for (unsigned round = 0; round < 2000; round++) {
        const char *chosen[10];
        const size_t count = 2 + random_below(&seed, 9);
        for (size_t i = 0; i < count; i++)
            chosen[i] = parts[random_below(&seed, sizeof parts / sizeof *parts)];
        tt_learned *learned = NULL;
        for (unsigned change = 0; change < 8; change++) {
            blob payload = {0};
            for (size_t i = 0; i < sizeof chosen / sizeof *chosen; i++)
                append(&payload, "%s", i < count ? chosen[i] : "");
            assert_cache_agrees(&learned, payload.data);
            const size_t place = random_below(&seed, count);
            chosen[place] = parts[random_below(&seed, sizeof parts / sizeof *parts)];
        }
    }
}

static void no_word_of_a_captured_payload_is_lost(void **state)
{
    (void)state;
    char *lines = read_file("testdata/captured/many-events.txt").data;
    for (const char *payload; (payload = next_captured_payload(&lines));) {
        const char *found = inferred(payload);
        for (tt_str rest = tt_str_of(payload); rest.len;) {
            tt_str word = tt_str_take_while(&rest, tt_is_digit);
            word = word.len ? word : tt_str_take_while(&rest, tt_is_letter);
            if (!word.len)
                rest = tt_str_from(rest, 1);
            else if (!tt_str_is(word, "ns") && !memmem(found, strlen(found), word.ptr, word.len))
                fail_msg("\"%s\" lost \"%.*s\"", payload, (int)word.len, word.ptr);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_have_many_spellings),
        cmocka_unit_test(text_values_stay_whole),
        cmocka_unit_test(numbers_come_apart_from_what_joins_them),
        cmocka_unit_test(values_with_no_key_get_a_name),
        cmocka_unit_test(prose_stays_whole),
        cmocka_unit_test(payloads_past_the_limits_stay_whole),
        cmocka_unit_test(a_learned_layout_swallows_nothing),
        cmocka_unit_test(the_cache_agrees_on_captured_payloads_and_their_neighbours),
        cmocka_unit_test(a_sentence_is_learned_whatever_its_numbers),
        cmocka_unit_test(the_cache_agrees_on_random_payloads),
        cmocka_unit_test(no_word_of_a_captured_payload_is_lost),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
