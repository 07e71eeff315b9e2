/* Loading a trace, and looking into it. Every call that may take long lets go of the GIL. */
#include "native.h"

/* From a pair of nanoseconds, each of which may be None. */
static int as_window(PyObject *pair, void *out)
{
    PyObject *start = NULL;
    PyObject *end = NULL;
    if (!PyArg_ParseTuple(pair, "OO", &start, &end))
        return 0;
    *(tt_window *)out = (tt_window){start != Py_None, end != Py_None,
                                    start == Py_None ? 0 : PyLong_AsLongLong(start),
                                    end == Py_None ? 0 : PyLong_AsLongLong(end)};
    return !PyErr_Occurred();
}

static PyObject *new_parser(PyObject *module, PyObject *args)
{
    (void)module;
    tt_options options = {.size = sizeof options, .drops_payloads = 1};
    int normalize_time = 0;
    Py_ssize_t memory = 0;
    if (!PyArg_ParseTuple(args, "O&O&zzpdzzIn", as_window, &options.window, as_window,
                          &options.abs_window, &options.start_marker, &options.stop_marker,
                          &normalize_time, &options.clock_hz, &options.clusters, &options.process,
                          &options.threads, &memory))
        return NULL;
    options.normalize_time = normalize_time;
    options.memory_budget = (size_t)memory;
    tt_error err;
    tt_parser *parser = NULL;
    if (tt_parser_new(&options, &parser, &err) != TT_OK)
        return raise_error(&err);
    return wrap(HOLDS_PARSER, parser, NULL);
}

/* For the library's calls that take a parser and one name or path. */
static PyObject *call_with_name(PyObject *args,
                                tt_status (*call)(tt_parser *, const char *, tt_error *))
{
    tt_parser *parser = NULL;
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "O&y", as_parser, &parser, &name))
        return NULL;
    tt_error err;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = call(parser, name, &err);
    PyEval_RestoreThread(thread);
    return none_or_error(status, &err);
}

static PyObject *load_classes(PyObject *module, PyObject *args)
{
    (void)module;
    return call_with_name(args, tt_parser_load_classes);
}

static PyObject *load_formats(PyObject *module, PyObject *args)
{
    (void)module;
    return call_with_name(args, tt_parser_load_formats);
}

static PyObject *select_table(PyObject *module, PyObject *args)
{
    (void)module;
    return call_with_name(args, tt_parser_select);
}

static PyObject *read_path(PyObject *module, PyObject *args)
{
    (void)module;
    return call_with_name(args, tt_parser_read_path);
}

static PyObject *select_scope(PyObject *module, PyObject *args)
{
    (void)module;
    tt_parser *parser = NULL;
    int is_thermal = 0;
    if (!PyArg_ParseTuple(args, "O&p", as_parser, &parser, &is_thermal))
        return NULL;
    tt_error err;
    return none_or_error(
        tt_parser_select_scope(parser, is_thermal ? TT_SCOPE_THERMAL : TT_SCOPE_SCHED, &err), &err);
}

static PyObject *add_class(PyObject *module, PyObject *args)
{
    (void)module;
    tt_parser *parser = NULL;
    PyObject *layouts = NULL;
    tt_class_spec spec = {.size = sizeof spec};
    if (!PyArg_ParseTuple(args, "O&szO!z", as_parser, &parser, &spec.name, &spec.word,
                          &PyTuple_Type, &layouts, &spec.pattern))
        return NULL;
    spec.layout_count = (size_t)PyTuple_Size(layouts);
    const char **texts = PyMem_New(const char *, spec.layout_count);
    if (!texts)
        return PyErr_NoMemory();
    bool valid = true;
    for (size_t i = 0; i < spec.layout_count && valid; i++)
        valid = PyArg_Parse(PyTuple_GetItem(layouts, (Py_ssize_t)i), "s", &texts[i]);
    spec.layouts = texts;
    tt_error err;
    PyObject *result = valid ? none_or_error(tt_parser_add_class(parser, &spec, &err), &err) : NULL;
    PyMem_Free(texts);
    return result;
}

static PyObject *feed(PyObject *module, PyObject *args)
{
    (void)module;
    tt_parser *parser = NULL;
    const char *data = NULL;
    Py_ssize_t len = 0;
    if (!PyArg_ParseTuple(args, "O&y#", as_parser, &parser, &data, &len))
        return NULL;
    tt_error err;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = tt_parser_feed(parser, data, (size_t)len, &err);
    PyEval_RestoreThread(thread);
    return none_or_error(status, &err);
}

static PyObject *finish(PyObject *module, PyObject *capsule)
{
    (void)module;
    tt_parser *parser = NULL;
    if (!as_parser(capsule, &parser))
        return NULL;
    tt_error err;
    tt_trace *trace = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = tt_parser_finish(parser, &trace, &err);
    PyEval_RestoreThread(thread);
    return status == TT_OK ? wrap(HOLDS_TRACE, trace, NULL) : raise_error(&err);
}

static PyObject *take_window(PyObject *module, PyObject *args)
{
    (void)module;
    tt_trace *trace = NULL;
    tt_window window;
    tt_window abs_window;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_trace, &trace, as_window, &window, as_window,
                          &abs_window))
        return NULL;
    tt_error err;
    tt_trace *part = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = tt_trace_window(trace, &window, &abs_window, &part, &err);
    PyEval_RestoreThread(thread);
    return status == TT_OK ? wrap(HOLDS_TRACE, part, NULL) : raise_error(&err);
}

static PyObject *derived_tables(PyObject *module, PyObject *unused)
{
    (void)module;
    (void)unused;
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && tt_derived_table_name(i); i++)
        if (!append_new(names, PyUnicode_FromString(tt_derived_table_name(i))))
            Py_CLEAR(names);
    return names;
}

static bool append_bytes(void *pieces, const void *data, size_t len)
{
    return append_new(pieces, PyBytes_FromStringAndSize(data, (Py_ssize_t)len));
}

static PyObject *info(PyObject *module, PyObject *capsule)
{
    (void)module;
    tt_trace *trace = NULL;
    PyObject *pieces = as_trace(capsule, &trace) ? PyList_New(0) : NULL;
    tt_error err;
    if (!pieces || tt_write_info_to(trace, &(tt_sink){append_bytes, pieces}, &err) == TT_OK)
        return pieces;
    Py_DECREF(pieces);
    return PyErr_Occurred() ? NULL : raise_error(&err);
}

static void append_fault(void *list, tt_fault_kind kind, const char *text)
{
    if (!PyErr_Occurred())
        append_new(list, Py_BuildValue("(is)", (int)kind, text));
}

static PyObject *faults(PyObject *module, PyObject *capsule)
{
    (void)module;
    tt_trace *trace = NULL;
    PyObject *list = as_trace(capsule, &trace) ? PyList_New(0) : NULL;
    if (list)
        tt_trace_faults(trace, append_fault, list);
    if (PyErr_Occurred())
        Py_CLEAR(list);
    return list;
}

static PyObject *find_table(PyObject *module, PyObject *args)
{
    (void)module;
    tt_trace *trace = NULL;
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "O&s", as_trace, &trace, &name))
        return NULL;
    tt_error err;
    const tt_table *table = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = tt_trace_table(trace, name, &table, &err);
    PyEval_RestoreThread(thread);
    return status == TT_OK ? wrap(HOLDS_TABLE, table, PyTuple_GetItem(args, 0)) : raise_error(&err);
}

/* Text stays in the object's own buffer. */
static int as_value(PyObject *object, void *out)
{
    tt_value *value = out;
    Py_ssize_t len = 0;
    int overflow = 0;
    if (object == Py_None) {
        *value = (tt_value){.kind = TT_NULL};
    } else if (PyFloat_Check(object)) {
        *value = (tt_value){.real = PyFloat_AsDouble(object), .kind = TT_REAL};
    } else if (PyUnicode_Check(object)) {
        *value = (tt_value){.text = PyUnicode_AsUTF8AndSize(object, &len), .kind = TT_TEXT};
        value->len = (uint32_t)len;
    } else {
        *value = (tt_value){.i = PyLong_AsLongLongAndOverflow(object, &overflow), .kind = TT_INT};
        if (overflow)
            *value = (tt_value){.u = PyLong_AsUnsignedLongLong(object), .kind = TT_UINT};
    }
    if (len > INT32_MAX)
        PyErr_SetString(PyExc_OverflowError, "a parameter is longer than 2 GiB");
    return !PyErr_Occurred();
}

static PyObject *run_query(tt_trace *trace, const char *sql, const tt_query_options *options)
{
    tt_error err;
    const tt_table *result = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = tt_query_run(trace, sql, options, &result, NULL, &err);
    PyEval_RestoreThread(thread);
    return status == TT_OK ? wrap(HOLDS_TABLE, result, NULL) : raise_error(&err);
}

static PyObject *query(PyObject *module, PyObject *args)
{
    (void)module;
    tt_trace *trace = NULL;
    const char *sql = NULL;
    PyObject *pairs = NULL;
    if (!PyArg_ParseTuple(args, "O&sO!", as_trace, &trace, &sql, &PyTuple_Type, &pairs))
        return NULL;
    const size_t count = (size_t)PyTuple_Size(pairs);
    tt_query_parameter *parameters = PyMem_New(tt_query_parameter, count);
    if (!parameters)
        return PyErr_NoMemory();
    bool valid = true;
    for (size_t i = 0; i < count && valid; i++)
        valid = PyArg_ParseTuple(PyTuple_GetItem(pairs, (Py_ssize_t)i), "zO&", &parameters[i].name,
                                 as_value, &parameters[i].value);
    const tt_query_options options = {sizeof options, parameters, count};
    PyObject *result = valid ? run_query(trace, sql, &options) : NULL;
    PyMem_Free(parameters);
    return result;
}

PyMethodDef trace_functions[] = {
    {"new_parser", new_parser, METH_VARARGS},
    {"add_class", add_class, METH_VARARGS},
    {"load_classes", load_classes, METH_VARARGS},
    {"load_formats", load_formats, METH_VARARGS},
    {"select_table", select_table, METH_VARARGS},
    {"select_scope", select_scope, METH_VARARGS},
    {"read_path", read_path, METH_VARARGS},
    {"feed", feed, METH_VARARGS},
    {"finish", finish, METH_O},
    {"take_window", take_window, METH_VARARGS},
    {"derived_tables", derived_tables, METH_NOARGS},
    {"info", info, METH_O},
    {"faults", faults, METH_O},
    {"find_table", find_table, METH_VARARGS},
    {"query", query, METH_VARARGS},
    {NULL},
};
