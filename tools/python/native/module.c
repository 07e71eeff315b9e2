/* The module, and what its functions share: capsules and errors. */
#include "native.h"

static const char *const capsule_names[] = {
    [HOLDS_PARSER] = "tracetab.parser", [HOLDS_TRACE] = "tracetab.trace",
    [HOLDS_TABLE] = "tracetab.table",   [HOLDS_METRICS] = "tracetab.metrics",
    [HOLDS_GATE] = "tracetab.gate",
};

static void free_object(capsule_kind kind, void *object)
{
    switch (kind) {
    case HOLDS_PARSER:
        tt_parser_free(object);
        break;
    case HOLDS_TRACE:
        tt_trace_free(object);
        break;
    case HOLDS_TABLE:
        tt_query_free(object);
        break;
    case HOLDS_METRICS:
        tt_metrics_free(object);
        break;
    case HOLDS_GATE:
        tt_gate_free(object);
        break;
    }
}

static void free_capsule(PyObject *capsule)
{
    capsule_kind kind = 0;
    while (!PyCapsule_IsValid(capsule, capsule_names[kind]))
        kind++;
    PyObject *owner = PyCapsule_GetContext(capsule);
    if (owner)
        Py_DECREF(owner);
    else
        free_object(kind, PyCapsule_GetPointer(capsule, capsule_names[kind]));
}

PyObject *wrap(capsule_kind kind, const void *object, PyObject *owner)
{
    PyObject *capsule = PyCapsule_New((void *)object, capsule_names[kind], free_capsule);
    if (capsule)
        PyCapsule_SetContext(capsule, Py_XNewRef(owner));
    else if (!owner)
        free_object(kind, (void *)object);
    return capsule;
}

static int unwrap(PyObject *capsule, capsule_kind kind, void *out)
{
    void *object = PyCapsule_GetPointer(capsule, capsule_names[kind]);
    memcpy(out, &object, sizeof object);
    return object != NULL;
}

int as_parser(PyObject *capsule, void *out)
{
    return unwrap(capsule, HOLDS_PARSER, out);
}

int as_trace(PyObject *capsule, void *out)
{
    return unwrap(capsule, HOLDS_TRACE, out);
}

int as_table(PyObject *capsule, void *out)
{
    return unwrap(capsule, HOLDS_TABLE, out);
}

int as_metrics(PyObject *capsule, void *out)
{
    return unwrap(capsule, HOLDS_METRICS, out);
}

int as_gate(PyObject *capsule, void *out)
{
    return unwrap(capsule, HOLDS_GATE, out);
}

PyObject *text_of(const char *text, size_t len)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)len, "replace");
}

bool append_new(PyObject *list, PyObject *item)
{
    const bool added = list && item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return added;
}

static const char *exception_name(const tt_error *err)
{
    switch (err->status) {
    case TT_ERR_IO:
        return err->system_error == ENOENT ? "MissingFileError" : "FileError";
    case TT_ERR_FORMAT:
    case TT_ERR_DAMAGED:
        return "FormatError";
    case TT_ERR_ARGUMENT:
        return "ArgumentError";
    case TT_ERR_NOT_FOUND:
        return "NotFoundError";
    default:
        return "Error";
    }
}

PyObject *raise_error(const tt_error *err)
{
    if (err->status == TT_ERR_NOMEM)
        return PyErr_NoMemory();
    PyObject *errors = PyImport_ImportModule("tracetab._errors");
    PyObject *type = errors ? PyObject_GetAttrString(errors, exception_name(err)) : NULL;
    PyObject *message = type ? text_of(err->message, strlen(err->message)) : NULL;
    PyObject *arguments = message ? Py_BuildValue("(iO)", err->system_error, message) : NULL;
    if (arguments)
        PyErr_SetObject(type, err->status == TT_ERR_IO ? arguments : message);
    Py_XDECREF(arguments);
    Py_XDECREF(message);
    Py_XDECREF(type);
    Py_XDECREF(errors);
    return NULL;
}

PyObject *none_or_error(tt_status status, const tt_error *err)
{
    return status == TT_OK ? Py_NewRef(Py_None) : raise_error(err);
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(bugprone-reserved-identifier): Python looks for it */

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tracetab._native",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddFunctions(module, trace_functions) != 0 ||
                   PyModule_AddFunctions(module, table_functions) != 0 ||
                   PyModule_AddFunctions(module, gate_functions) != 0 ||
                   PyModule_AddStringConstant(module, "version", tt_version()) != 0 ||
                   PyModule_AddIntMacro(module, TT_FAULT_LOST) != 0))
        Py_CLEAR(module);
    return module;
}
