/* The module, and what its functions share: handles and errors. */
#include "native.h"

static const char *const capsule_names[] = {
    [HANDLE_PARSER] = "tracetab.parser", [HANDLE_TRACE] = "tracetab.trace",
    [HANDLE_TABLE] = "tracetab.table",   [HANDLE_METRICS] = "tracetab.metrics",
    [HANDLE_GATE] = "tracetab.gate",
};

handle *retain(handle *held)
{
    if (held)
        held->users++;
    return held;
}

void release(handle *held)
{
    if (!held || --held->users)
        return;
    if (held->free_object)
        held->free_object(held->object);
    release(held->owner);
    free(held);
}

static void release_capsule(PyObject *capsule)
{
    release(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

PyObject *wrap(handle_kind kind, const void *object, void (*free_object)(void *), handle *owner)
{
    handle *held = malloc(sizeof *held);
    if (!held) {
        if (free_object)
            free_object((void *)object);
        return PyErr_NoMemory();
    }
    *held = (handle){1, (void *)object, free_object, retain(owner)};
    PyObject *capsule = PyCapsule_New(held, capsule_names[kind], release_capsule);
    if (!capsule)
        release(held);
    return capsule;
}

static int unwrap(PyObject *capsule, handle_kind kind, handle **out)
{
    *out = PyCapsule_GetPointer(capsule, capsule_names[kind]);
    return *out != NULL;
}

int as_parser(PyObject *capsule, void *out)
{
    return unwrap(capsule, HANDLE_PARSER, out);
}

int as_trace(PyObject *capsule, void *out)
{
    return unwrap(capsule, HANDLE_TRACE, out);
}

int as_table(PyObject *capsule, void *out)
{
    return unwrap(capsule, HANDLE_TABLE, out);
}

int as_metrics(PyObject *capsule, void *out)
{
    return unwrap(capsule, HANDLE_METRICS, out);
}

int as_gate(PyObject *capsule, void *out)
{
    return unwrap(capsule, HANDLE_GATE, out);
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
