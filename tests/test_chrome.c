#include "support/proto.h"

#include <json-c/json.h>
#include <string.h>
#include <tracetab/chrome.h>

#define THREAD "10:1 13:1 60{1:1 4{1:5 2:6 5'main'}} 59{11{11:1}}\n"

/* Frees the trace. The result is strictly valid JSON, with ' for ". */
static char *exported(tt_trace *trace)
{
    tt_error err;
    const int fd = capture_fd();
    assert_ok(tt_write_chrome(trace, fd, &err), &err);
    tt_trace_free(trace);
    const blob json = captured(fd);

    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *root = json_tokener_parse_ex(tokener, json.data, (int)json.len);
    assert_true(json_object_is_type(json_object_object_get(root, "traceEvents"), json_type_array));
    json_object_put(root);
    json_tokener_free(tokener);
    for (char *quote = json.data; (quote = strchr(quote, '"'));)
        *quote = '\'';
    return json.data;
}

static void each_row_has_its_event(void **state)
{
    static const struct {
        const char *packets;
        const char *events;
    } cases[] = {
        {THREAD, "{'ph':'M','ts':0,'pid':5,'tid':6,'cat':'__metadata','name':'thread_name','args':{"
                 "'name':'main'}}"},
        {"10:1 60{1:1 3{1:5 6'app'}}",
         "'pid':5,'tid':5,'cat':'__metadata','name':'process_name','args':{'name':'app'}}"},
        {THREAD "8:1001 10:1 11{9:1 23'a' 22'c' 17:7}\n8:1101 10:1 11{9:2 17:9}",
         "{'ph':'X','ts':1.001,'pid':5,'tid':6,'name':'a','cat':'c','dur':0.100,'tts':7,'tdur':2}"},
        {THREAD "8:1000 10:1 11{9:1 23'a' 17:7}",
         "{'ph':'B','ts':1,'pid':5,'tid':6,'name':'a','cat':'','tts':7}"},
        {THREAD "8:1000 10:1 11{9:3 23'a'}",
         "{'ph':'I','ts':1,'pid':5,'tid':6,'name':'a','cat':'','s':'t'}"},
        {"10:1 60{1:1 3{1:5}}\n8:1000 10:1 11{9:3 11:1 23'a'}", "'name':'a','cat':'','s':'p'}"},
        {"8:1000 10:1 11{9:3}", "{'ph':'n','ts':1,'pid':4194304,'tid':4194304,'name':'Default "
                                "Track','cat':'Default Track','id2':{'local':'0x0'}}"},
        {THREAD "8:1 10:1 11{9:3 23'\"\n\xff' 4{10'n' 4:-1} 4{10'p' 7:255} 4{10'big' 5:1.0e999} "
                "4{10'none'}}",
         "'name':'\\'\\n\xef\xbf\xbd','cat':'','s':'t','args':{'n':-1,'p':'0xff','big':'Infinity','"
         "none':null}}"},
        {"10:1 60{1:1 2'n' 8{}}\n10:1 60{1:2 2'n' 8{}}\n8:1000 10:1 11{9:4 11:1 30:3}\n8:1000 10:1 "
         "11{9:4 11:2 44:0.5}",
         "'name':'n','args':{'value':3}},\n{'ph':'C','ts':1,'pid':4194304,'tid':4194304,'cat':'','"
         "name':'n','id':'1','args':{'value':0.5}}"},
        {"10:1 1{1:1 2{1:1000 4{2:0 5'app' 6:7 7:120}} 2{1:3000 4{1'app' 2:7 4:1 5'idle' 6:0}}}",
         "{'ph':'X','ts':1,'pid':4194305,'tid':4194307,'dur':2,'cat':'sched','name':'app','args':{'"
         "tid':7,'prio':120,'end_state':'S'}}\n]}"},
        {"10:1 1{1:1 2{1:1000 4{5'app' 6:7}}}",
         "'tid':4194307,'cat':'__metadata','name':'thread_name','args':{'name':'CPU 1'}}"},
        {"10:1 60{1:1 3{1:5000000}}", "'pid':5000001,'tid':5000001,'cat':'__metadata','name':'"
                                      "process_name','args':{'name':'Global'}}"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(exported(load_packets(cases[i].packets)), cases[i].events);
}

static void async_events_that_tie_are_in_nesting_order(void **state)
{
    (void)state;
    const char *json = exported(load_packets(
        "8:1000 10:1 11{9:1 23'outer'}\n8:2000 10:1 11{9:1 23'inner'}\n8:3000 10:1 11{9:2}\n"
        "8:3000 10:1 11{9:2}\n8:3000 10:1 11{9:1 23'next'}"));
    static const char *const order[][2] = {{"e", "inner"}, {"e", "outer"}, {"b", "next"}};
    for (size_t i = 0; i < 3; i++) {
        json = strstr(json, formatted("{'ph':'%s','ts':3,'pid':4194304,'tid':4194304,'name':'%s'",
                                      order[i][0], order[i][1]));
        assert_non_null(json);
    }
}

static void later_slices_do_not_nest_in_one_whose_end_was_lost(void **state)
{
    (void)state;
    const char *json = exported(load_text(formatted(
        "%s%sCPU:0 [LOST 5 EVENTS]\n%s%s%s", event_line("1.0", 0, "print: B|1|cut"),
        event_line("2.0", 0, "print: B|1|cut inside"), event_line("3.0", 0, "print: B|1|open"),
        event_line("4.0", 0, "print: B|1|whole"), event_line("5.0", 0, "print: E|1"))));
    assert_contains(json, "{'ph':'I','ts':1000000,");
    assert_contains(json, "{'ph':'I','ts':2000000,");
    assert_contains(json, "{'ph':'B','ts':3000000,");
    assert_contains(json, "{'ph':'X','ts':4000000,");
}

static void signals_are_counters(void **state)
{
    (void)state;
    const char *json = exported(
        load_text(formatted("%s%s%s", event_line("1.0", 0, "cpu_frequency: state=903000 cpu_id=4"),
                            event_line("2.0", 0, "sched_overutilized: overutilized=1"),
                            event_line("3.0", 0, "e: a=1"))));
    assert_contains(json, "{'ph':'C','ts':1000000,'pid':4194304,'tid':4194304,'cat':'signal',"
                          "'name':'cpu_frequency[4]','args':{'value':903000}}");
    assert_contains(json, "'name':'overutilized','args':{'value':1}}");
}

static bool collect(void *bytes, const void *data, size_t len)
{
    append_bytes(bytes, data, len);
    return true;
}

static void a_sink_gets_the_same_bytes(void **state)
{
    (void)state;
    tt_trace *trace = load_path("testdata/generated/phone.pftrace");
    tt_error err;
    blob bytes = {0};
    const int fd = capture_fd();
    assert_ok(tt_write_chrome(trace, fd, &err), &err);
    assert_ok(tt_write_chrome_to(trace, &(tt_sink){collect, &bytes}, &err), &err);
    assert_string_equal(bytes.data, captured(fd).data);
    assert_int_equal(tt_write_chrome_to(trace, NULL, NULL), TT_ERR_ARGUMENT);
    assert_int_equal(tt_write_chrome(NULL, 1, NULL), TT_ERR_ARGUMENT);
    assert_int_equal(tt_write_chrome_path(trace, NULL, NULL), TT_ERR_ARGUMENT);
    tt_trace_free(trace);
}

static void threads_change_nothing(void **state)
{
    (void)state;
    blob text = {0};
    for (int i = 0; i < 12000; i++)
        append(&text, "app-7 [000] 1.%06d: tracing_mark_write: %c|7|frame\n", i, "BE"[i % 2]);
    const tt_options one = {.size = sizeof one, .threads = 1};
    const tt_options many = {.size = sizeof many, .threads = 4};
    const char *json = exported(load_bytes(text.data, text.len, &one));
    assert_contains(json, "'ts':1011998,");
    assert_string_equal(exported(load_bytes(text.data, text.len, &many)), json);
}

static void the_command_exports_whole_or_not_at_all(void **state)
{
    (void)state;
    const char *export = "tracetab export testdata/generated/phone.pftrace --to chrome";
    assert_contains(run("%s --normalize-time -o -", export).out, "{\"ph\":\"X\",\"ts\":4,");
    write_text("out.json", "earlier");
    assert_int_equal(run("trap '' XFSZ; ulimit -f 1; %s -o out.json", export).status, 2);
    assert_string_equal(read_file("out.json").data, "earlier");
    assert_int_equal(run("%s -o out.json", export).status, 0);
    assert_contains(read_file("out.json").data, "\"name\":\"worker 0\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_has_its_event),
        cmocka_unit_test(async_events_that_tie_are_in_nesting_order),
        cmocka_unit_test(later_slices_do_not_nest_in_one_whose_end_was_lost),
        cmocka_unit_test(signals_are_counters),
        cmocka_unit_test(a_sink_gets_the_same_bytes),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(the_command_exports_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
