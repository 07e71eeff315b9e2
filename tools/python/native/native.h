/*
 * tracetab._native: one function for each library call that the package needs. The classes are
 * written in Python, and tracetab/_native.pyi gives the signatures.
 */
#ifndef TT_PYTHON_NATIVE_H
#define TT_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdatomic.h>
#include <tracetab/tracetab.h>

typedef enum {
    HANDLE_PARSER,
    HANDLE_TRACE,
    HANDLE_TABLE,
    HANDLE_METRICS,
    HANDLE_GATE,
} handle_kind;

/*
 * A library object with a count of its users. The count is not Python's, as an Arrow consumer may
 * release its stream on a thread that cannot take the GIL.
 */
typedef struct handle {
    atomic_size_t users;
    void *object;
    void (*free_object)(void *object); /* NULL if the owner frees it */
    struct handle *owner;              /* kept alive by this one; may be NULL */
} handle;

/* A capsule with a new handle. After a failure the object is freed. */
PyObject *wrap(handle_kind kind, const void *object, void (*free_object)(void *), handle *owner);

/* Converters for "O&", to a handle *. */
int as_parser(PyObject *capsule, void *out);
int as_trace(PyObject *capsule, void *out);
int as_table(PyObject *capsule, void *out);
int as_metrics(PyObject *capsule, void *out);
int as_gate(PyObject *capsule, void *out);

handle *retain(handle *held);
void release(handle *held);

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
