/* Reading a table: its shape, a row, an Arrow stream, or CSV. */
#include "native.h"

static const char stream_capsule_name[] = "arrow_array_stream"; /* fixed by Arrow's interface */

static PyObject *describe(PyObject *module, PyObject *capsule)
{
    (void)module;
    const tt_table *table = NULL;
    PyObject *columns = as_table(capsule, &table) ? PyList_New(0) : NULL;
    if (!columns)
        return NULL;
    for (size_t i = 0; columns && i < tt_table_columns(table); i++) {
        const char *name = tt_table_column_name(table, i);
        if (!append_new(columns, text_of(name, strlen(name))))
            Py_CLEAR(columns);
    }
    const char *name = tt_table_name(table);
    return columns ? Py_BuildValue("(NnN)", text_of(name, strlen(name)),
                                   (Py_ssize_t)tt_table_rows(table), columns)
                   : NULL;
}

/* A cell in its column's type, as Arrow has it. */
static PyObject *cell_object(tt_value cell, tt_type type)
{
    tt_number_text scratch;
    size_t len = 0;
    tt_value number;
    if (type == TT_TYPE_INT && tt_value_int(cell, &number.i))
        return PyLong_FromLongLong(number.i);
    if (type == TT_TYPE_UINT && tt_value_uint(cell, &number.u))
        return PyLong_FromUnsignedLongLong(number.u);
    if (type == TT_TYPE_REAL && tt_value_real(cell, &number.real))
        return PyFloat_FromDouble(number.real);
    const char *text = tt_value_text(cell, &scratch, &len);
    return text ? text_of(text, len) : Py_NewRef(Py_None);
}

static PyObject *read_row(PyObject *module, PyObject *args)
{
    (void)module;
    const tt_table *table = NULL;
    Py_ssize_t row = 0;
    if (!PyArg_ParseTuple(args, "O&n", as_table, &table, &row))
        return NULL;
    if ((size_t)row >= tt_table_rows(table))
        return PyErr_Format(PyExc_IndexError, "no row %zd", row);
    PyObject *cells = PyList_New(0);
    for (size_t i = 0; cells && i < tt_table_columns(table); i++)
        if (!append_new(cells, cell_object(tt_table_cell(table, (size_t)row, i),
                                           tt_table_column_type(table, i))))
            Py_CLEAR(cells);
    return cells;
}

static PyObject *printable(PyObject *module, PyObject *args)
{
    (void)module;
    const char *text = NULL;
    Py_ssize_t len = 0;
    if (!PyArg_ParseTuple(args, "s#", &text, &len))
        return NULL;
    char safe[1024];
    tt_printable(text, (size_t)len, safe, sizeof safe);
    return PyUnicode_FromString(safe);
}

static PyObject *write_csv(PyObject *module, PyObject *args)
{
    (void)module;
    const tt_table *table = NULL;
    int fd = -1;
    if (!PyArg_ParseTuple(args, "O&i", as_table, &table, &fd))
        return NULL;
    tt_error err;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = tt_write_csv(table, NULL, fd, &err);
    PyEval_RestoreThread(thread);
    return none_or_error(status, &err);
}

/* A consumer that took the stream has cleared its `release`. */
static void free_stream(struct ArrowArrayStream *stream)
{
    if (stream->release)
        stream->release(stream);
    free(stream);
}

static void free_stream_capsule(PyObject *capsule)
{
    free_stream(PyCapsule_GetPointer(capsule, stream_capsule_name));
}

/* The stream keeps the table's memory alive by itself. */
static PyObject *arrow_stream(PyObject *module, PyObject *args)
{
    (void)module;
    const tt_table *table = NULL;
    int dictionaries = 0;
    if (!PyArg_ParseTuple(args, "O&p", as_table, &table, &dictionaries))
        return NULL;
    struct ArrowArrayStream *stream = malloc(sizeof *stream);
    if (!stream)
        return PyErr_NoMemory();
    tt_error err;
    if ((dictionaries ? tt_table_to_arrow_dictionaries : tt_table_to_arrow)(table, stream, &err) !=
        TT_OK) {
        free(stream);
        return raise_error(&err);
    }
    PyObject *result = PyCapsule_New(stream, stream_capsule_name, free_stream_capsule);
    if (!result)
        free_stream(stream);
    return result;
}

PyMethodDef table_functions[] = {
    {"describe", describe, METH_O},
    {"read_row", read_row, METH_VARARGS},
    {"printable", printable, METH_VARARGS},
    {"write_csv", write_csv, METH_VARARGS},
    {"arrow_stream", arrow_stream, METH_VARARGS},
    {NULL},
};
