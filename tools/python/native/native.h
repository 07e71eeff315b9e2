/*
 * tracetab._native: one function for each library call that the package needs. The classes are
 * written in Python, and tracetab/_native.pyi gives the signatures.
 */
#ifndef TT_PYTHON_NATIVE_H
#define TT_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <tracetab/tracetab.h>

/* Python holds the library's objects in capsules. */
typedef enum {
    HOLDS_PARSER,
    HOLDS_TRACE,
    HOLDS_TABLE,
    HOLDS_METRICS,
    HOLDS_GATE,
} capsule_kind;

/*
 * A capsule that frees the object, as a failure here does too. A table that belongs to a trace or
 * to metrics keeps their capsule, owner, alive instead. Otherwise owner is NULL.
 */
PyObject *wrap(capsule_kind kind, const void *object, PyObject *owner);

/* Converters for "O&", from a capsule to the library's pointer. */
int as_parser(PyObject *capsule, void *out);
int as_trace(PyObject *capsule, void *out);
int as_table(PyObject *capsule, void *out);
int as_metrics(PyObject *capsule, void *out);
int as_gate(PyObject *capsule, void *out);

/* Raises the exception for a failed call, and returns NULL. */
PyObject *raise_error(const tt_error *err);
PyObject *none_or_error(tt_status status, const tt_error *err);

/* Trace text as a str, with U+FFFD for invalid UTF-8. */
PyObject *text_of(const char *text, size_t len);

/* Appends item and gives up the reference to it. False if either is NULL or the append fails. */
bool append_new(PyObject *list, PyObject *item);

extern PyMethodDef trace_functions[];
extern PyMethodDef table_functions[];
extern PyMethodDef gate_functions[];

#endif
